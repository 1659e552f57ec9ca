"""`index.amendments`: the records that change a note after it is saved."""

import json
from collections import defaultdict
from typing import NamedTuple

from kb_recall.index.connection import Queries
from kb_recall.index.note_details import StoredDetails, texts

# Kinds of amendment.
MOVE = "move"
FOLD = "fold"  # of a whole KB, whose slug gives the target


class Amended(NamedTuple):
    id: str
    slug: str
    target: str
    kind: str
    details: StoredDetails
    author: str
    time: str


class PlacedPurge(NamedTuple):
    slug: str
    journal_name: str
    target: str


class PlacedMove(NamedTuple):
    id: str
    slug: str  # where the record stands
    target: str
    time: str
    details: StoredDetails

    @property
    def source(self) -> str:
        return str(self.details.get("from", ""))

    @property
    def destination(self) -> str:
        return str(self.details.get("to", ""))

    def listed(self, name: str) -> list[str]:
        return texts(self.details.get(name))


class AmendmentQueries(Queries):
    def _where(self, where: str, *values: object, each: str = "id") -> list[Amended]:
        """In the order in which they apply. Rows that agree in the columns `each` are copies, and count once."""
        rows = self._sql.query(
            f"SELECT id, slug, target, kind, details, author, time FROM amendments WHERE {where}"
            f" GROUP BY {each} ORDER BY time, id",
            *values,
        )
        return [
            Amended(record_id, slug, target, kind, json.loads(details), author, time)
            for record_id, slug, target, kind, details, author, time in rows
        ]

    def of_note(self, note_id: str) -> list[Amended]:
        """In any KB."""
        return self._where("target = ?", note_id)

    def of_note_in(self, note_id: str, slug: str) -> list[Amended]:
        return self._where("target = ? AND +slug = ?", note_id, slug)

    def of_ids_starting(self, prefix: str) -> list[Amended]:
        """One that several KBs hold comes once for each."""
        return self._where("target BETWEEN ? AND ?", prefix, prefix + "z", each="id, slug")

    def of_imported_notes(self) -> list[Amended]:
        return self._where("target IN (SELECT id FROM imported)")

    def ids_of_edits(self, note_id: str, slug: str) -> set[str]:
        sql = "SELECT id FROM amendments WHERE target = ? AND +slug = ? AND kind IN ('edit', 'extend')"
        return set(self._sql.column(sql, note_id, slug))

    def trigger_edits_of_superseded(self) -> list[Amended]:
        """Those that people made, and no import."""
        superseded = "SELECT target FROM links WHERE kind = 'supersedes'"
        edits = self._where(f"target IN ({superseded}) AND kind IN ('edit', 'extend')")
        return [edit for edit in edits if "imported" not in edit.details]

    def merges(self) -> list[Amended]:
        """Those that people made, and no import."""
        forgettings = self._where("kind = 'forget'")
        return [each for each in forgettings if texts(each.details.get("into")) and "imported" not in each.details]

    def standing_in_for_links(self) -> list[Amended]:
        """The forgettings that keep a note retired while the one that replaced it has other readers."""
        return [each for each in self._where("kind = 'forget'") if "replaced_by" in each.details]

    def places_of(self, amendment: Amended) -> list[tuple[str, str]]:
        """The slug and journal name of each copy."""
        sql = "SELECT DISTINCT slug, file FROM amendments WHERE target = ? AND id = ? ORDER BY slug, file"
        return [(slug, name) for slug, name in self._sql.query(sql, amendment.target, amendment.id)]

    def moves(self, kind: str) -> list[PlacedMove]:
        """Oldest first, with every copy of each. `kind` is MOVE or FOLD."""
        return self._moves("kind = ?", kind)

    def moves_of_ids_starting(self, prefix: str) -> list[PlacedMove]:
        return self._moves("target BETWEEN ? AND ? AND kind = ?", prefix, prefix + "z", MOVE)

    def _moves(self, where: str, *values: object) -> list[PlacedMove]:
        sql = f"SELECT id, slug, target, time, details FROM amendments WHERE {where} ORDER BY time, id, slug"
        rows = self._sql.query(sql, *values)
        return [PlacedMove(id_, slug, target, time, json.loads(details)) for id_, slug, target, time, details in rows]

    def ids_of_forgettings_by_imports(self, note_id: str, slug: str) -> set[str]:
        sql = "SELECT id, details FROM amendments WHERE target = ? AND +slug = ? AND kind = 'forget'"
        rows = self._sql.query(sql, note_id, slug)
        return {amendment_id for amendment_id, details in rows if "imported" in json.loads(details)}

    def purges(self) -> list[Amended]:
        return self._where("kind = 'purge'")

    def purged_ids(self) -> set[str]:
        return set(self._sql.column("SELECT target FROM amendments WHERE kind = 'purge'"))

    def placed_purges(self) -> set[PlacedPurge]:
        rows = self._sql.query("SELECT slug, file, target FROM amendments WHERE kind = 'purge'")
        return {PlacedPurge(*row) for row in rows}

    def purging_slugs(self) -> list[str]:
        return self._sql.column("SELECT DISTINCT slug FROM amendments WHERE kind = 'purge'")

    def ids_retriggered_outside(self, journal_name: str) -> set[str]:
        """Of the notes whose triggers were changed in a journal of another name."""
        sql = "SELECT target FROM amendments WHERE kind IN ('edit', 'extend') AND file != ?"
        return set(self._sql.column(sql, journal_name))

    def remains_of_purged(self) -> dict[tuple[str, str], set[str]]:
        """By slug and journal name, the purged ids that it should no longer hold.

        A note goes if its own journal purges it. Its amendments go once it has, whoever wrote them,
        also from a KB that it has been moved out of.
        """
        rows = self._sql.query(
            """WITH purge AS (SELECT slug, file, target FROM amendments WHERE kind = 'purge'),
            note AS NOT MATERIALIZED (SELECT slug, file, id AS target FROM entries WHERE id != '' AND section = '')
            SELECT slug, file, target FROM purge JOIN note USING (slug, file, target)
            UNION SELECT amendments.slug, amendments.file, target FROM purge JOIN amendments USING (target)
            WHERE kind != 'purge' AND NOT EXISTS (
                SELECT 1 FROM note WHERE note.slug = amendments.slug AND note.target = purge.target
                AND (note.slug, note.file) != (purge.slug, purge.file)
            )"""
        )
        ids_by_journal = defaultdict(set)
        for slug, name, note_id in rows:
            ids_by_journal[slug, name].add(note_id)
        return ids_by_journal
