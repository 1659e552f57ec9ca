"""Where a KB went, as recorded on the remote that it left. The record is among the details of a pinned note."""

from __future__ import annotations

import hashlib
import os
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.code_remote import CodeRemote
from kb_recall.sharing.driver import lenient_text
from kb_recall.store import journal
from kb_recall.store.code_repository import CodeRepository, address_of
from kb_recall.store.home import read_small
from kb_recall.store.project import PROJECT_KB, Project
from kb_recall.store.route import Route

JOURNAL_NAME = "memories-recall-moves.md"  # it has these notes and their retirements, and nothing else
JOURNAL = f"{PROJECT_KB}/{JOURNAL_NAME}"
LEFT_BEHIND = "The team does not get what is sent to this remote."
_DETAILS = ("moved_to", "moved_to_url", "moved_to_branch", "moved_at")  # a note's names for the fields of a KbMove


class KbMove(NamedTuple):
    """It never gives the code's URL: release 1.0 would advise --force for that, and then commit on the code."""

    digest: str  # of the new route
    url: str  # of a repository of the KB's own
    branch: str  # or else of the code's repository
    last_commit: str  # the newest of the old remote's that the move took account of

    @classmethod
    def to(cls, new: Route, last_commit: str) -> KbMove:
        if new.branch:
            return cls(_digest(new), "", new.branch, last_commit)
        return cls(_digest(new), new.url, "", last_commit)

    def as_details(self) -> dict[str, str]:
        return {name: value for name, value in zip(_DETAILS, self, strict=True) if value}

    @property
    def destination(self) -> str:
        return self.url or f"the branch {self.branch} of the code's repository"

    def leads_to(self, route: Route) -> bool:
        return self.digest == _digest(route)

    def among_code_remotes(self, folder: str) -> Route | None:
        code = CodeRepository(folder)
        routes = (CodeRemote(code, name).route(self.branch) for name in code.urls)
        return next((route for route in routes if route.branch and self.leads_to(route)), None)

    @property
    def advice(self) -> str:
        command = Route(self.url, self.branch).command("join")
        return f"The team's KB has moved to {self.destination}. To follow it with your notes, run: {command}"


class MovedError(RefusedError):
    def __init__(self, move: KbMove) -> None:
        super().__init__(f"Nothing was changed. {move.advice}")
        self.move = move


def is_a_move(old: Route, new: Route) -> bool:
    return _digest(old) != _digest(new)


def in_journal(text: str) -> dict[str, KbMove]:
    """Those that still stand, by the id of their note. The newest comes first."""
    records = [journal.parse(entry) for entry in journal.split(text)[1]]
    notes = [record for record in records if isinstance(record, journal.NoteRecord)]
    retired = {journal.subject(record) for record in records if not isinstance(record, journal.NoteRecord)}
    moves = {note.id: KbMove(*(_as_argument(note.details.get(name)) for name in _DETAILS)) for note in notes}
    return {note_id: move for note_id, move in moves.items() if note_id not in retired and (move.url or move.branch)}


def here(project: Project) -> dict[str, KbMove]:
    return in_journal(read_small(os.path.join(project.folder, JOURNAL)))


def at(clone: Clone, commit: str) -> dict[str, KbMove]:
    return in_journal(lenient_text(clone.files_at(commit, [JOURNAL]).get(JOURNAL, b"")))


def away_from(route: Route, moves: dict[str, KbMove]) -> KbMove | None:
    """Teammates bring the note along to the new remote, where it is no longer true."""
    return next((move for move in moves.values() if not move.leads_to(route)), None)


def refuse_if_left(clone: Clone, route: Route, tip: str) -> None:
    if move := away_from(route, at(clone, tip)):
        raise MovedError(move)


def _as_argument(detail: object) -> str:
    """Anyone who can push may have written it, and it goes into commands."""
    if isinstance(detail, str) and detail.isprintable() and not detail.startswith("-"):
        return detail
    return ""


def _digest(route: Route) -> str:
    return hashlib.sha256(f"{address_of(route.url)} {route.branch}".encode()).hexdigest()[:8]
