"""A review is published, so everything in it passes through here, where what is personal is left out."""

from __future__ import annotations

from kb_recall.changes import privacy
from kb_recall.delivery.presenter import Presenter
from kb_recall.index.database import Index
from kb_recall.index.records import Knowledge, Note, ReadmeItem
from kb_recall.store import withheld
from kb_recall.store.note import NoteText
from kb_recall.store.project import PRIVATE_KBS


class TeamView:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._private_slugs = withheld.private_among(index.project, [*PRIVATE_KBS, *index.features.slugs()])

    def has_kb(self, slug: str) -> bool:
        return slug not in self._private_slugs

    def of(self, entry: Knowledge) -> Knowledge | None:
        """None for what is personal or retired. A promoted note is given as a note, in its README's words."""
        if not self.has_kb(entry.slug) or entry.retired:
            return None
        if isinstance(entry, ReadmeItem):
            return self._of_item(entry)
        item = self._index.items.at(entry.item_row)
        if item and self.has_kb(item.slug):
            return entry._replace(title=item.title, body=item.body)
        if privacy.is_preference(NoteText(entry.tag, entry.title, entry.body)):
            return None  # typed into a shared journal by hand
        return self._in_all_versions(entry._replace(item_row=None))

    def _of_item(self, item: ReadmeItem) -> Knowledge | None:
        if item.note_row and (notes := self._index.notes.at([item.note_row])):
            return self.of(notes[0])
        return item

    def _in_all_versions(self, note: Note) -> Knowledge:
        if not note.rival_row:
            return note
        return Presenter(self._index).worded_note(note)
