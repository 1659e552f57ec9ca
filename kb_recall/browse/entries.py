"""Notes and README items, as the page's script reads them. Only the fields that end in `Html` hold markup."""

from __future__ import annotations

from kb_recall.browse import markup
from kb_recall.browse.audience import PageAudience
from kb_recall.browse.code_places import CodePlaces
from kb_recall.index.database import Index
from kb_recall.index.queries.filtering import EntryFilter
from kb_recall.index.records import Knowledge, Note, ReadmeItem
from kb_recall.reports import note_history
from kb_recall.safe_text import clipped
from kb_recall.store import readme

MOST_ITEM_TITLE_CHARS = 200

PageRecord = dict[str, object]


class PageEntries:
    """Entries name each other by key, and only those that the audience may see have one."""

    def __init__(self, index: Index, audience: PageAudience, places: CodePlaces) -> None:
        self._index = index
        self._audience = audience
        self._places = places
        notes = index.notes.log(EntryFilter(), None, only_stale=False, with_retired=True)
        items = [item for slug in index.features.slugs() for item in index.items.in_readme(slug, with_abandoned=True)]
        self._notes = list(filter(audience.may_see, notes))
        self._items = list(filter(audience.may_see, items))
        self.keys = _keys_by_row([*reversed(self._notes), *self._items])
        self._linking_rows = index.links.rows_linked()

    def records(self) -> list[PageRecord]:
        """Notes, newest first, then each README in its order."""
        records = [*map(self._of_note, self._notes), *map(self._of_item, self._items)]
        return [{name: value for name, value in record.items() if value} for record in records]

    def _shared_fields(self, entry: Knowledge) -> PageRecord:
        return {
            "key": self.keys[entry.row],
            "feature": entry.slug,
            "tag": entry.tag,
            "author": entry.author,
            "date": entry.date,
            "retired": self._retirement_cause(entry),
            "stale": self._audience.path_as_shown(entry.stale) if entry.stale else "",
            "paths": self._places.paths_of(entry),
            "stalePaths": self._places.stale_paths_of(entry),
        }

    def _of_note(self, note: Note) -> PageRecord:
        details = note.details
        triggers = {
            name: list(map(self._audience.path_as_shown, listed))
            for name, listed in details.triggers.as_stored().items()
            if listed
        }
        record = {
            **self._shared_fields(note),
            "id": note.id,
            "editor": details.editor,
            "titleHtml": markup.title_html(note.title),
            "bodyHtml": markup.body_html(note.body),
            "triggers": triggers,
            **note.flags.as_stored(),
            "golden": note.golden,
            "promotedTo": self.keys.get(note.item_row or 0),
            "replacedBy": self._successor_key(note),
            "relations": self._relations(note),
        }
        if self._audience.is_personal:
            record["source"] = details.source  # it may name a conversation, or a file on this machine
        return record

    def _of_item(self, item: ReadmeItem) -> PageRecord:
        return {
            **self._shared_fields(item),
            "section": readme.heading_for(item.section),
            "isHeading": bool(readme.heading_level(item.source)),
            "titleHtml": markup.title_html(clipped(item.title, MOST_ITEM_TITLE_CHARS)),
            "bodyHtml": markup.body_html(item.source),
            "promotedFrom": self.keys.get(item.note_row or 0),
        }

    def _retirement_cause(self, entry: Knowledge) -> str:
        """What only a personal note has replaced is still current for the team."""
        successor = self._successor(entry)
        if not entry.retired or (successor and not self._audience.may_see_kb(successor.slug)):
            return ""
        return entry.retired.cause

    def _successor(self, entry: Knowledge) -> Note | None:
        if not (entry.retired and entry.retired.successor_id):
            return None
        return self._index.notes.successor(entry.retired.successor_id, entry.slug)

    def _successor_key(self, note: Note) -> str | None:
        successor = self._successor(note)
        return self.keys.get(successor.row) if successor else None

    def _relations(self, note: Note) -> list[tuple[str, str]]:
        relations = []
        if note.row in self._linking_rows:
            relations += note_history.related_rows(self._index, note)
        if note.rival_row:
            relations.append(("another version", note.rival_row))
        return [(relation, self.keys[row]) for relation, row in relations if row in self.keys]


def _keys_by_row(entries: list[Knowledge]) -> dict[int, str]:
    """A key is the same on every page, so that links last. Of two notes with one id, the first has it."""
    keys = {}
    taken = set()
    for entry in entries:
        long_key = f"{entry.slug}/{entry.digest}"
        key = entry.id if isinstance(entry, Note) else long_key
        if key in taken:
            key = long_key
        while key in taken:
            key += "-"
        taken.add(key)
        keys[entry.row] = key
    return keys
