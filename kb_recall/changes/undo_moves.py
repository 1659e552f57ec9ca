"""Taking a move back. It is a move of its own, so that it also prevails in clones that have seen the first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from kb_recall.changes import move_notes
from kb_recall.changes.plans import Edit, MovedNote
from kb_recall.changes.relocation import Relocation
from kb_recall.index.database import Index
from kb_recall.index.records import Note


def moved_back(index: Index, moves: Sequence[MovedNote]) -> tuple[Sequence[Edit], list[Note]]:
    """The edits of journals, and the notes that return. One that someone has moved on since stays where it is."""
    sources = {(move.id, move.destination): move.source for move in moves}
    by_source = defaultdict(list)
    for note in index.notes.with_ids({move.id for move in moves}):
        if source := sources.get((note.id, note.slug)):
            by_source[source].append(note)
    relocation = Relocation(index)
    move_notes.carry_notes(index, relocation, by_source)
    return relocation.plan().edits, [note for notes in by_source.values() for note in notes]
