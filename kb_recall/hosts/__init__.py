"""One module for each agent: its payloads, its replies and its installation."""

from __future__ import annotations

import sys
from collections.abc import Mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kb_recall.hosts.protocol import Host

NAMES = ("claude", "codex", "gemini", "copilot", "cursor")
TRIAL = "recall_trial"  # a key in the payloads of `recall doctor`


def named(name: str) -> Host:
    """Imports only that host, since a hook pays for every module."""
    module = f"{__name__}.{name}"
    __import__(module)
    host: Host = sys.modules[module].HOST
    return host


def sender(name: str, payload: dict[str, object]) -> Host | None:
    """The host behind a payload, or None if another of our hooks answers it: Cursor runs Claude Code's hooks too."""
    if name == "claude" and "cursor_version" in payload:
        from kb_recall.hosts import cursor

        return None if cursor.has_own_hooks() else cursor.THROUGH_CLAUDE
    if name == "copilot":
        from kb_recall.hosts import vscode

        if vscode.is_sender(payload):
            return vscode.HOST
    return named(name)


def are_hooks_disabled(environment: Mapping[str, str]) -> bool:
    return environment.get("RECALL_DISABLE", "").lower() not in ("", "0", "false")
