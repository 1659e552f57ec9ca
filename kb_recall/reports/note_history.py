"""What other notes say of one note, and how it has served. The records' fields are keys of `recall show --json`."""

from __future__ import annotations

from typing import NamedTuple

from kb_recall.index import note_states
from kb_recall.index.database import Index
from kb_recall.index.records import Note

# Each kind of link, as seen from its target.
_INVERSE = {
    "supersedes": "superseded by",
    "resolved": "resolved by",
    "contradicts": "contradicted by",
    "relates": "related",
}


class RelatedNote(NamedTuple):
    relation: str
    id: str
    title: str


class RecordedOutcome(NamedTuple):
    time: str
    author: str
    success: bool
    detail: str
    confidence: float  # after it


def related_notes(index: Index, note: Note) -> list[RelatedNote]:
    """Those that it names, then those that name it."""
    related = []
    for link in index.links.outgoing(note.row):
        if link.target_row is None:
            related.append(RelatedNote(link.kind, link.target, "(not found)"))
        else:
            related += _related_at(index, link.target_row, link.kind)
    for link in index.links.incoming(note.row):
        related += _related_at(index, link.row, _INVERSE[link.kind])
    return related


def related_rows(index: Index, note: Note) -> list[tuple[str, int]]:
    """The relation and the row of each of those that exists."""
    named = [(link.kind, link.target_row) for link in index.links.outgoing(note.row) if link.target_row]
    return named + [(_INVERSE[link.kind], link.row) for link in index.links.incoming(note.row)]


def _related_at(index: Index, row: int, relation: str) -> list[RelatedNote]:
    return [RelatedNote(relation, other.id, other.title) for other in index.notes.at([row])]


def outcomes(index: Index, note: Note) -> list[RecordedOutcome]:
    return [
        RecordedOutcome(
            time=amendment.time,
            author=amendment.author,
            success=amendment.details.get("success") is True,
            detail=str(amendment.details.get("detail", "")),
            confidence=confidence / 100,
        )
        for amendment, confidence in note_states.outcome_history(index, note)
    ]
