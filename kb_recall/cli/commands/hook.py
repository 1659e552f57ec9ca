"""`recall hook`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall import hook


def run(
    host: Annotated[str, typer.Argument(help="claude, codex, gemini, copilot or cursor.")],
    event: Annotated[str, typer.Argument(help="For hosts whose payloads do not name it.")] = "",
) -> None:
    """Answer one event of an agent. Its payload is on standard input."""
    hook.run(host, event)
