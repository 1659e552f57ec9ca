"""After an upgrade, the one status line that comes before any conversation is read."""

import os
from contextlib import suppress

from kb_recall.history import consent
from kb_recall.hosts import HOSTS
from kb_recall.hosts.event import Event
from kb_recall.store import ci, unattended
from kb_recall.store.home import Home


class HistoryNotice:
    def __init__(self, home: Home, event: Event) -> None:
        self._home = home
        self.lines = []
        if not event.agent and _is_due(home):
            self.lines.append(consent.NOTICE)

    def record_as_told(self) -> None:
        if self.lines and _is_someone_watching():
            with suppress(OSError):
                consent.mark_told(self._home)


def _is_someone_watching() -> bool:
    return unattended.is_claude_attended(os.environ) and not unattended.is_unattended(ci.variables_in(os.environ))


def _is_due(home: Home) -> bool:
    if consent.has_been_told(home) or not home.setting("history"):
        return False
    return any(os.path.isdir(host.folder(os.environ)) for host in HOSTS.values())
