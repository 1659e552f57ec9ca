"""What earlier imports left in the KBs, and what people have since done with it."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kb_recall.importers.places import Places, SourceFile
from kb_recall.index.database import Index
from kb_recall.index.note_details import FLAGS, TRIGGER_LISTS, StoredDetails
from kb_recall.index.provenance import Provenance, is_as_imported
from kb_recall.index.queries.amendments import Amended
from kb_recall.index.records import Note


class Imprint(NamedTuple):
    """A version of a source that someone imported."""

    provenance: Provenance
    author: str


class EarlierNote(NamedTuple):
    note: Note
    source: SourceFile
    provenance: Provenance  # of a note of release 1.0, only the digest is known
    amendments: list[Amended]
    is_outranked: bool  # by a later version of its record, though no journal says so yet

    @property
    def is_retired(self) -> bool:
        return bool(self.note.retired) and not self.is_outranked

    @property
    def text(self) -> str:
        return f"{self.note.title} {self.note.body}"

    @property
    def stored(self) -> StoredDetails:
        details: StoredDetails = json.loads(self.note.details_json)
        return details

    @property
    def is_curated(self) -> bool:
        """A person has reworded it, or put it in a README, and so its words are no longer the source's to change."""
        return self.note.digest != self.provenance.digest or bool(self.note.item_row)

    @property
    def was_retired_by_import(self) -> bool:
        forgettings = [each for each in self.amendments if each.kind == "forget"]
        return bool(forgettings) and all(Provenance.of(each.details) for each in forgettings)

    def reach_set_by_a_person(self) -> dict[str, object]:
        """The triggers and flags, as a journal stores them."""
        edits = [each for each in self.amendments if each.kind in ("edit", "extend")]
        names = {name for edit in edits if not Provenance.of(edit.details) for name in edit.details}
        return {name: self.stored.get(name) for name in (*TRIGGER_LISTS, *FLAGS) if name in names}


class EarlierNotes:
    def __init__(self, index: Index, places: Places) -> None:
        self._places = places
        self._outranked_rows = index.imported.outranked_rows()
        self.by_source: dict[SourceFile, list[EarlierNote]] = defaultdict(list)
        self.by_digest: dict[str, list[EarlierNote]] = defaultdict(list)  # of the words that were imported
        self.imprints: dict[SourceFile, set[Imprint]] = defaultdict(set)
        amendments = defaultdict(list)
        for amendment in index.amendments.of_imported_notes():
            amendments[amendment.slug, amendment.target].append(amendment)
            self._take_imprint(amendment.details, amendment.author)
        for earlier in self._each_once(index.imported.notes(), amendments):
            self.by_source[earlier.source].append(earlier)
            self.by_digest[earlier.provenance.digest].append(earlier)

    def _each_once(self, notes: list[Note], amendments: dict[tuple[str, str], list[Amended]]) -> Iterator[EarlierNote]:
        """Two teammates may each have a copy of a note."""
        by_id: dict[tuple[str, str], EarlierNote] = {}
        for note in notes:
            stored = json.loads(note.details_json)
            history = amendments[note.slug, note.id]
            if not any(Provenance.of(each.details) for each in history if each.kind == "edit"):
                self._take_imprint(stored, note.author)
            name = str(stored["source"])
            is_outranked = note.row in self._outranked_rows
            if provenance := Provenance.of(stored):
                earlier = EarlierNote(note, SourceFile(name, provenance.root), provenance, history, is_outranked)
            elif is_as_imported(note.id, note.slug, note.digest, stored):
                source = self._places.source_of_unmarked(name, note.slug)
                earlier = EarlierNote(note, source, Provenance(digest=note.digest), history, is_outranked)
            else:
                continue
            if (note.slug, note.id) not in by_id or earlier.is_curated:
                by_id[note.slug, note.id] = earlier
        return iter(by_id.values())

    def _take_imprint(self, stored: StoredDetails, author: str) -> None:
        if provenance := Provenance.of(stored):
            source = SourceFile(str(stored.get("source")), provenance.root)
            self.imprints[source].add(Imprint(provenance._replace(record="", digest="", first=""), author))
