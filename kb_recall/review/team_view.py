"""A review is published, so everything in it passes through here, where what is personal is left out."""

from __future__ import annotations

from kb_recall.changes import privacy
from kb_recall.delivery.presenter import Presenter
from kb_recall.index.database import Index
from kb_recall.index.records import Knowledge, Note, ReadmeItem
from kb_recall.store.note import NoteText
from kb_recall.store.project import PRIVATE_KBS


def of(index: Index, entry: Knowledge) -> Knowledge | None:
    """None for what is personal or retired. A promoted note is given as a note, in its README's words."""
    if entry.slug in PRIVATE_KBS or entry.retired:
        return None
    if isinstance(entry, ReadmeItem):
        return _of_item(index, entry)
    item = index.items.at(entry.item_row)
    if item and item.slug not in PRIVATE_KBS:
        return entry._replace(title=item.title, body=item.body)
    if privacy.is_preference(NoteText(entry.tag, entry.title, entry.body)):
        return None  # typed into a shared journal by hand
    return _in_all_versions(index, entry._replace(item_row=None))


def _of_item(index: Index, item: ReadmeItem) -> Knowledge | None:
    if item.note_row and (notes := index.notes.at([item.note_row])):
        return of(index, notes[0])
    return item


def _in_all_versions(index: Index, note: Note) -> Knowledge:
    if not note.rival_row:
        return note
    return Presenter(index).worded_note(note)
