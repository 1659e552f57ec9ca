"""`recall prompt`."""

from __future__ import annotations

from kb_recall.cli.commands import hook


def run() -> None:
    """Answer Claude Code's prompt event."""
    hook.run("claude", "UserPromptSubmit")
