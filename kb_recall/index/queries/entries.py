"""`index.entries`: notes and README items together."""

from collections.abc import Iterable

from kb_recall.index import entry_table
from kb_recall.index.connection import MANY, Queries, many
from kb_recall.index.entry_table import CURRENT, CURRENT_OR_ABANDONED, LISTED
from kb_recall.index.records import Entry, Knowledge, Tier

_README_THEN_NEWEST = "ORDER BY section = '', position, time DESC, row DESC"


class EntryQueries(Queries):
    def _where(self, where: str, *values: object) -> list[Knowledge]:
        return entry_table.knowledge(self._sql, where, *values)

    def at(self, rows: Iterable[int]) -> list[Entry]:
        """In this order, without those that are gone."""
        return [entry_table.as_entry(row) for row in entry_table.rows_at(self._sql, rows)]

    def last_row(self) -> int:
        """Entries indexed after this call have higher rows."""
        return self._sql.count("SELECT max(row) FROM entries")

    def arrived_after(self, row: int, slugs: Iterable[str], most: int) -> list[Knowledge]:
        """The current ones that came by a pull or an edit by hand, newest first."""
        where = f"row > ? AND arrived AND +slug IN {MANY} AND {CURRENT} ORDER BY row DESC LIMIT ?"
        return self._where(where, row, many(slugs), most)

    def current_in(self, slug: str) -> list[Knowledge]:
        """The README in its order, then the notes, newest first. A promoted note is there in both forms."""
        return self._where(f"slug = ? AND {CURRENT} {_README_THEN_NEWEST}", slug)

    def listed_in(self, slug: str) -> list[Knowledge]:
        """As `current_in`, with each thing once."""
        return self._where(f"slug = ? AND {LISTED} {_README_THEN_NEWEST}", slug)

    def warnings_in(self, slug: str, most: int) -> list[Knowledge]:
        """A KB's guards, then its warnings and rules: the README's in their order, then the newest notes."""
        where = f"slug = ? AND {LISTED} AND (guard OR tier <= {Tier.WARNING})"
        return self._where(f"{where} ORDER BY guard DESC, tier, position, time DESC LIMIT ?", slug, most)

    def listed_or_abandoned_in(self, slug: str) -> list[Knowledge]:
        """Oldest first."""
        return self._where(f"slug = ? AND hidden = 0 AND {CURRENT_OR_ABANDONED} ORDER BY time, position", slug)

    def listed_with_ids(self, ids: Iterable[str], slugs: Iterable[str]) -> list[Knowledge]:
        return self._where(f"id != '' AND id IN {MANY} AND +slug IN {MANY} AND {LISTED}", many(ids), many(slugs))

    def notes_worded(self, digest: str, slug: str, tag: str) -> list[int]:
        """The rows of a KB's current notes that have these words, in the journal or as the README has them.

        The journal's wording comes first, and then the note with this tag.
        """
        return self._sql.column(
            "SELECT iif(section = '', row, twin) FROM entries"
            f" WHERE digest = ? AND +slug = ? AND id != '' AND {CURRENT} ORDER BY section, tag != ?",
            digest,
            slug,
            tag,
        )

    def anchored_outside(self, slug: str) -> list[Knowledge]:
        """The current ones that name code, in every KB but this."""
        anchored = "SELECT entry FROM triggers WHERE kind IN ('file', 'key file')"
        return self._where(f"row IN ({anchored}) AND {CURRENT} AND slug != ? ORDER BY slug, row", slug)

    def slugs_with_id(self, note_id: str) -> list[str]:
        return self._sql.column("SELECT DISTINCT slug FROM entries WHERE id != '' AND id = ?", note_id)

    def slugs_with_digest(self, digest: str) -> list[str]:
        return self._sql.column("SELECT DISTINCT slug FROM entries WHERE digest = ?", digest)

    def ids(self) -> set[str]:
        return set(self._sql.column("SELECT id FROM entries WHERE id != ''"))

    def retired_ids(self, slug: str) -> set[str]:
        """Without those that were only set aside with their feature."""
        return set(self._sql.column(f"SELECT id FROM entries WHERE slug = ? AND NOT {CURRENT_OR_ABANDONED}", slug))

    def digests(self) -> list[str]:
        return self._sql.column("SELECT digest FROM entries")

    def listed_digests(self, slugs: Iterable[str]) -> set[str]:
        return set(self._sql.column(f"SELECT digest FROM entries WHERE slug IN {MANY} AND {LISTED}", many(slugs)))

    def digests_with_slugs(self) -> set[tuple[str, str]]:
        return set(self._sql.query("SELECT digest, slug FROM entries"))

    def digests_after(self, row: int) -> dict[int, str]:
        return dict(self._sql.query("SELECT row, digest FROM entries WHERE row > ?", row))

    def digests_at(self, rows: Iterable[int]) -> dict[int, str]:
        return dict(self._sql.query(f"SELECT row, digest FROM entries WHERE row IN {MANY}", many(rows)))

    def authors(self) -> list[str]:
        return self._sql.column("SELECT DISTINCT author FROM entries WHERE author != ''")

    def newest_time(self) -> str:
        return str(self._sql.value("SELECT max(time) FROM entries") or "")
