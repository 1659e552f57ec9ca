"""Recognising what is left of purged notes, and taking it out of a README or a journal."""

from __future__ import annotations

from collections.abc import Set
from typing import NamedTuple

from kb_recall.index.database import Index
from kb_recall.store import journal, marks, readme
from kb_recall.store.note import NoteText

# Kept on this machine alone: a short secret could be guessed from its digest.
DIGEST_MARKS = "purged-digests"
_MOST_SCOPES = 10


class Purged(NamedTuple):
    ids: Set[str]
    digests: Set[str] = frozenset()  # to know the same words where they stand without an id

    @classmethod
    def ever_in(cls, index: Index) -> Purged:
        return cls(index.amendments.purged_ids(), marks.read(index.project, DIGEST_MARKS))

    def covers_record(self, record: journal.Record) -> bool:
        """True of a purged note and of its amendments, except the one that keeps it purged."""
        return journal.subject(record) in self.ids and not journal.is_purge(record)

    def covers_item(self, item: readme.Item) -> bool:
        if item.origin:
            return item.origin in self.ids
        if item.via:
            return self.covers_text(item.note)
        return item.note.digest in self.digests

    def covers_text(self, text: NoteText) -> bool:
        """Whatever headings have been put before its title."""
        return any(each.digest in self.digests for each in _without_each_scope(text))

    def out_of_readme(self, text: str) -> str:
        text = readme.without_promoted(text, set(self.ids))
        if not self.digests:
            return text
        return readme.without_items(text, filter(self.covers_item, readme.items_of(text)))

    def out_of_journal(self, text: str) -> str:
        preamble, entries = journal.split(text)
        kept = [entry for entry in entries if not self.covers_record(journal.parse(entry))]
        return preamble + "".join(kept)


def _without_each_scope(text: NoteText) -> list[NoteText]:
    """Finishing puts an item's subheadings before its title, as in `Refunds: For EU cards: MUST ...`."""
    parts = text.title.split(": ", _MOST_SCOPES)
    return [text._replace(title=": ".join(parts[start:])) for start in range(len(parts))]
