"""Retiring a note: forgetting it, or merging it into another. Its text stays in the journal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from kb_recall.changes import journal_records, promote_note, target
from kb_recall.changes.plans import Plan
from kb_recall.changes.reach import NoteReach
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.store import withheld


class Forgetting(NamedTuple):
    plan: Plan
    notes: list[Note]


class NoteMerge(NamedTuple):
    plan: Plan
    retired: Note
    kept: Note


def plan_forget(index: Index, note_ids: Sequence[str], *, force: bool) -> Forgetting:
    """All of them, or none if one is refused."""
    notes = target.current_notes(index, note_ids)
    if not force:
        for note in notes:
            refuse_if_golden(note)
    plan = Plan(
        additions=[journal_records.amending(index, note, "forget", {}) for note in notes],
        diff_of_notes=[line for note in notes for line in _struck_out(note)],
        can_be_undone=True,
        action="forget",
    )
    return Forgetting(plan, notes)


def plan_merge(index: Index, note_id: str, into_id: str) -> NoteMerge:
    note = target.current_note(index, note_id)
    into = target.current_note(index, into_id)
    return NoteMerge(merging(index, note, into)._replace(can_be_undone=True, action="merge"), note, into)


def merging(index: Index, note: Note, into: Note) -> Plan:
    """Retires a duplicate, and gives its triggers to the note that stays."""
    if note.row == into.row:
        raise RefusedError("Those are the same note. Name two different ones.")
    private_slugs = withheld.private_among(index.project, [note.slug, into.slug])
    if (note.slug in private_slugs) != (into.slug in private_slugs):
        raise RefusedError("One is personal and the other is shared. Retire one with `recall forget` instead.")
    if not into.golden:
        refuse_if_golden(note)
    gained = NoteReach.of(note).minus(NoteReach.of(into))
    additions = []
    if not gained.is_empty:
        additions.append(journal_records.amending(index, into, "extend", _with_fingerprints(gained, note)))
    additions.append(journal_records.amending(index, note, "forget", {"into": into.id}))
    diff = [*_struck_out(note), f" {into.slug}: [id:{into.id}] {into.title}"]
    diff += [f"+  {name}: {value}" for name, value in gained.as_stored().items()]
    return Plan(additions=additions, diff_of_notes=diff, built_on=[note, into])


def refuse_if_golden(note: Note) -> None:
    if note.golden:
        raise RefusedError(f"{note.id} is golden: it has helped again and again. `recall forget --force` retires it.")


def _with_fingerprints(gained: NoteReach, source: Note) -> dict[str, object]:
    data = gained.as_stored()
    known = source.details.fingerprints
    if code := {anchor: known[anchor] for anchor in gained.triggers.files if anchor in known}:
        data["code"] = code
    return data


def _struck_out(note: Note) -> list[str]:
    text = f"{note.slug}: [id:{note.id}] {promote_note.text_of(note)}"
    return [f"-{line}" for line in text.split("\n")]
