"""`index.imported`: the notes that came from other tools' files."""

from typing import NamedTuple

from kb_recall.index import entry_table
from kb_recall.index.connection import Queries
from kb_recall.index.records import Note


class SourceInKb(NamedTuple):
    name: str
    root: str  # as in `Provenance`
    slug: str


class ImportedQueries(Queries):
    def sources(self) -> list[SourceInKb]:
        rows = self._sql.query("SELECT DISTINCT source, root, slug FROM imported WHERE source != ''")
        return list(map(SourceInKb._make, rows))

    def sources_of(self, row: int) -> list[SourceInKb]:
        """Empty unless the note has the very words that were imported."""
        rows = self._sql.query("SELECT source, root, slug FROM imported WHERE entry = ? AND source != ''", row)
        return list(map(SourceInKb._make, rows))

    def is_on_request(self, row: int) -> bool:
        return bool(self._sql.value("SELECT on_request FROM imported WHERE entry = ?", row))

    def ids_from(self, source: SourceInKb) -> list[str]:
        """Without those that were promoted."""
        return self._sql.column(
            "SELECT imported.id FROM imported JOIN entries ON row = entry"
            " WHERE imported.source = ? AND root = ? AND imported.slug = ? AND NOT twin",
            *source,
        )

    def notes_from(self, source: SourceInKb) -> list[Note]:
        """Without those that were promoted."""
        rows = "SELECT entry FROM imported WHERE imported.source = ? AND root = ? AND imported.slug = ?"
        return entry_table.notes(self._sql, f"row IN ({rows}) AND NOT twin", *source)

    def ids_on_request(self) -> list[str]:
        """Without those that were promoted."""
        return self._sql.column(
            "SELECT imported.id FROM imported CROSS JOIN entries ON row = entry WHERE on_request AND NOT twin"
        )

    def outranked_rows(self) -> set[int]:
        """Of the notes that no journal retires, but a later version of their record does."""
        return set(self._sql.column("SELECT entry FROM imported WHERE is_outranked"))

    def notes(self) -> list[Note]:
        """All that name a source, retired ones and copies too. Oldest first."""
        return entry_table.notes(self._sql, "row IN (SELECT entry FROM imported) ORDER BY time, row")
