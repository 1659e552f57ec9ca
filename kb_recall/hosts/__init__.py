"""One module for each agent: its payloads, its replies and its installation."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kb_recall.hosts.protocol import Host

NAMES = ("claude", "codex", "gemini", "copilot", "cursor")


def named(name: str) -> Host:
    """Imports only that host, since a hook pays for every module."""
    module = f"{__name__}.{name}"
    __import__(module)
    host: Host = sys.modules[module].HOST
    return host
