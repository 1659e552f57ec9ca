"""What follows a purge, whether it was made here or arrived from a teammate: its copies go, and so do its traces."""

from __future__ import annotations

from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from kb_recall import git
from kb_recall.changes import applying, known_purges, promote_note, purge_note, purge_traces, reword_note
from kb_recall.changes.purged import DIGEST_MARKS, Purged
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.store import marks
from kb_recall.store.project import GLOBAL_KB, PRIVATE_KBS
from kb_recall.store.registry import all_projects


class InHistory(Enum):
    """Whether the commits of the KB's repository hold a text."""

    NO = auto()
    ONLY_HERE = auto()
    SENT = auto()


class Leftovers(NamedTuple):
    """What a purge leaves for the person to deal with."""

    same_words: list[Note]
    earlier_wordings: list[Note]
    heirs: list[Note]  # they replaced the purged note, and have triggers that it had
    history: InHistory


def clear_this_machine(index: Index, notes: list[Note]) -> None:
    purged = Purged({note.id for note in notes}, {note.digest for note in notes})
    indexes = [index]
    if any(note.slug == GLOBAL_KB for note in notes):  # every project has indexed it, and may have promoted it
        others = [project for project in all_projects(index.project.home) if project.name != index.project.name]
        indexes += map(Index, others)
    with applying.write_lock(index.project):
        for each in indexes:
            each.refresh()
            for digest in purged.digests:
                marks.add(each.project, DIGEST_MARKS, digest)
            applying.apply(each, purge_note.plan_removal_of_copies(each, Purged(purged.ids)))
            purge_traces.clear(each, purged, map(promote_note.text_of, notes))
        known_purges.remember(index)


def remove_purged_copies(index: Index) -> None:
    """After a pull or an import, which may have brought a purge, a copy of what was purged, or an older history."""
    purged = Purged(known_purges.ids(index))
    if not purged.ids:
        return
    with suppress(RefusedError), applying.write_lock(index.project):
        index.refresh()
        applying.apply(index, known_purges.plan_lost_records(index))
        plan = purge_note.plan_removal_of_copies(index, purged)
        applying.apply(index, plan)
        known_purges.remember(index)
        if plan.edits or purged.ids - marks.read(index.project, purge_traces.CLEARED_MARKS):
            purge_traces.clear(index, purged)


def leftovers(index: Index, note: Note) -> Leftovers:
    return Leftovers(
        same_words=index.notes.with_digest(note.digest),
        earlier_wordings=reword_note.earlier_wordings(index, note),
        heirs=_heirs(index, note),
        history=_in_history(index, note),
    )


def _heirs(index: Index, note: Note) -> list[Note]:
    if not (note.retired and note.retired.successor_id):
        return []
    triggers = set().union(*note.triggers)
    successors = index.notes.with_ids([note.retired.successor_id])
    return [each for each in successors if triggers & set().union(*each.triggers)]


def _in_history(index: Index, note: Note) -> InHistory:
    def is_held_by(refs: str) -> bool:
        return bool(git.ask(index.project.folder, "log", refs, "-1", "--format=%h", "-F", f"-S{note.title}"))

    if note.slug in PRIVATE_KBS or not is_held_by("--all"):
        return InHistory.NO
    return InHistory.SENT if is_held_by("--remotes") else InHistory.ONLY_HERE
