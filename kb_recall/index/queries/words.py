"""`index.words`: search terms, and the rows of the entries that have them."""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from kb_recall.index.connection import MANY, Queries, many
from kb_recall.index.entry_table import CURRENT, CURRENT_NOTE, CURRENT_OR_ABANDONED, IS_KNOWLEDGE, NOT_A_COPY
from kb_recall.index.queries.filtering import EntryFilter

_AFTER_ALL = "\U0010ffff"
_EVERYTHING = EntryFilter()


class Among(Enum):
    """Which entries a search may take."""

    ALL = "true"
    IN_FORCE = CURRENT_OR_ABANDONED  # an abandoned feature's notes are still found, and marked
    RETIRED = f"NOT {CURRENT_OR_ABANDONED}"
    REPLACED = "retired NOT IN ('', 'abandoned', 'forgotten', 'source')"
    # These sections name things, and explain nothing.
    DELIVERABLE = f"{CURRENT} AND {IS_KNOWLEDGE} AND section NOT IN ('key_files', 'checklist', 'related_tickets')"


class NoteTerms(NamedTuple):
    row: int
    slug: str
    terms: str


class WordQueries(Queries):
    def entry_count(self) -> int:
        return int(self._sql.meta("entries"))

    def total_length(self) -> int:
        """Of all entries, in terms."""
        return int(self._sql.meta("terms"))

    def counts(self, terms: Iterable[str]) -> dict[str, int]:
        """How many entries have each of these terms, for those that any has."""
        sql = f"SELECT term, entries FROM terms WHERE term IN {MANY} AND entries > 0"
        return dict(self._sql.query(sql, many(terms)))

    def mentions(self, terms: Iterable[str]) -> dict[str, int]:
        """How often each of these terms is used, in all entries together."""
        return dict(self._sql.query(f"SELECT term, mentions FROM terms WHERE term IN {MANY}", many(terms)))

    def shared_by_rarity(self) -> list[str]:
        """Every term that is in two entries or more, rarest first."""
        return self._sql.column("SELECT term FROM terms WHERE entries > 1 ORDER BY entries, term")

    def completions(self, start: str, most: int) -> list[str]:
        """The commonest terms that go on from `start`."""
        sql = "SELECT term FROM terms WHERE term > ? AND term < ? AND entries > 0 ORDER BY entries DESC LIMIT ?"
        return self._sql.column(sql, start, start + _AFTER_ALL, most)

    def starting_with(self, letter: str, shortest: int, longest: int) -> list[str]:
        """Commonest first."""
        return self._sql.column(
            "SELECT term FROM terms WHERE term > ? AND term < ? AND entries > 0 AND length(term) BETWEEN ? AND ?"
            " ORDER BY entries DESC",
            letter,
            letter + _AFTER_ALL,
            shortest,
            longest,
        )

    def rows_with_all(self, terms: list[str], most: int) -> list[int]:
        """Newest first. A negative `most` is no limit."""
        sql = "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rowid DESC LIMIT ?"
        return self._sql.column(sql, " AND ".join(_quoted(terms)), most)

    def rows_with_any(self, terms: list[str], most: int) -> list[int]:
        """Best first, by BM25. A negative `most` is no limit."""
        sql = "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY bm25(texts) LIMIT ?"
        return self._sql.column(sql, " OR ".join(_quoted(terms)), most)

    def rows_with_id_starting(self, prefix: str) -> list[int]:
        """Notes before their README items."""
        sql = "SELECT row FROM entries WHERE id != '' AND id BETWEEN ? AND ? ORDER BY section != ''"
        return self._sql.column(sql, prefix, prefix + "z")

    def texts_containing(self, letters: str, wanted: EntryFilter, most: int) -> dict[int, str]:
        """By row, newest first. It reads every entry."""
        where, values = wanted.condition()
        found = self._sql.query(
            "SELECT row, title || ' ' || body AS text FROM entries"
            f" WHERE instr(lower(text), lower(?)) AND {where} ORDER BY row DESC LIMIT ?",
            letters,
            *values,
            most,
        )
        return dict(found)

    def first_rows(self, rows: list[int], most: int, among: Among, wanted: EntryFilter = _EVERYTHING) -> list[int]:
        """The first of these rows that pass. The rest are never read."""
        where, values = wanted.condition()
        return self._sql.column(
            f"SELECT row FROM {MANY} CROSS JOIN entries ON row = value WHERE {among.value} AND {where} LIMIT ?",
            many(rows),
            *values,
            most,
        )

    def of_rows(self, rows: Iterable[int]) -> dict[int, str]:
        """Each entry's terms, as `terms.of_entry` gave them."""
        return dict(self._sql.query(f"SELECT row, terms FROM entries WHERE row IN {MANY}", many(rows)))

    def of_current_notes(self, *, misses: bool) -> list[NoteTerms]:
        """Oldest first: of the misses, or else of all but misses and handoffs."""
        tagged = "tag = 'MISS'" if misses else "tag NOT IN ('MISS', 'handoff')"
        where = f"{CURRENT_NOTE} AND {NOT_A_COPY} AND {tagged}"
        rows = self._sql.query(f"SELECT row, slug, terms FROM entries WHERE {where} ORDER BY time, row")
        return list(map(NoteTerms._make, rows))


def _quoted(terms: list[str]) -> list[str]:
    return [f'"{term}"' for term in terms]
