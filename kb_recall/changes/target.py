"""Which KB or note a change is for. A write never matches a slug loosely."""

from __future__ import annotations

from collections.abc import Sequence

from kb_recall.changes import storable_text
from kb_recall.errors import RefusedError
from kb_recall.index import lookup, which_kb
from kb_recall.index.database import Index
from kb_recall.index.records import Note


def slug_if_any(index: Index, typed: str) -> str:
    """Exactly the slug that was typed, or else that of the branch's KB. Empty if the branch has none yet."""
    if typed.strip():
        storable_text.check(index.project.home, slug=typed)
        slug = lookup.exact_slug(index, typed)
        index.refresh([slug])
        return slug
    if slug := index.refresh_for_branch():
        return slug
    index.refresh()
    return which_kb.current_kb(index)


def existing_slug(index: Index, typed: str) -> str:
    slug = slug_if_any(index, typed)
    if not slug:
        raise RefusedError("This branch has no KB yet. Name one by its slug, or create it with init_feature.")
    return slug


def feature_to_finish(index: Index, typed: str) -> str:
    """On the branch of a feature that has ended, it is that feature, until new work there has a KB."""
    ended = "" if typed.strip() else which_kb.current_work(index).ended
    return ended or existing_slug(index, typed)


def current_note(index: Index, typed_id: str) -> Note:
    return current_notes(index, [typed_id])[0]


def current_notes(index: Index, typed_ids: Sequence[str]) -> list[Note]:
    """Each once, however often it is named."""
    index.refresh()
    notes = [_unless_retired(lookup.note(index, typed_id)) for typed_id in typed_ids]
    return list({note.row: note for note in notes}.values())


def _unless_retired(note: Note) -> Note:
    if note.retired:
        raise RefusedError(f"{note.id} is retired ({note.retired}). Use the note that replaced it, or save a new one.")
    return note
