"""A note or README item as `--json` gives it."""

from __future__ import annotations

from kb_recall.index.note_details import NoteDetails
from kb_recall.index.records import Entry, Note, ReadmeItem


def note_json(entry: Entry) -> dict[str, object]:
    details = entry.details if isinstance(entry, Note) else NoteDetails.of({})
    return {
        "id": note_id_of(entry),
        "feature": entry.slug,
        "author": entry.author or None,
        "edited_by": details.editor or None,
        "date": entry.date or None,
        "tag": entry.tag or None,
        "title": entry.title,
        "body": entry.body,
        "section": section_of(entry),
        "retired": str(entry.retired) if entry.retired else None,
        "promoted": _is_promoted(entry),
        "confidence": entry.confidence / 100,
        "stale": entry.stale or None,
        "source": details.source or None,
        **details.triggers.as_stored(),
        **entry.flags.as_stored(),
        "golden": entry.golden,
    }


def note_id_of(entry: Entry) -> str | None:
    """README text has none, even if it was promoted from a note."""
    return entry.id if isinstance(entry, Note) else None


def section_of(entry: Entry) -> str | None:
    return None if isinstance(entry, Note) else entry.section


def _is_promoted(entry: Entry) -> bool:
    if isinstance(entry, Note):
        return entry.item_row is not None
    return isinstance(entry, ReadmeItem) and entry.note_row is not None
