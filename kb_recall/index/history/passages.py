"""The passages of conversations and commits, and their words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from kb_recall.index import terms
from kb_recall.index.connection import MANY, Queries, many
from kb_recall.index.history.records import HistoryPassage, PassageFilter, RankedPassage

_COLUMNS = ", ".join(HistoryPassage._fields)
_PLACES = ", ".join("?" for _ in HistoryPassage._fields)
_REST_OF_PREFIX = "\U0010ffff"


class PassageQueries(Queries):
    @contextmanager
    def adding(self) -> Iterator[None]:
        """The transaction around `add`. The words go in last, since any other write would make FTS5 flush them."""
        with self._sql.transaction():
            last_row = self._sql.count("SELECT max(row) FROM passages")
            yield
            added = self._sql.db.execute("SELECT row, text FROM passages WHERE row > ?", (last_row,))
            self._sql.db.executemany("INSERT INTO texts (rowid, terms) VALUES (?, ?)", _with_terms(added))

    def add(self, passages: Iterable[HistoryPassage]) -> None:
        """Within `adding`. One whose key is known already is left out."""
        self._sql.db.executemany(f"INSERT OR IGNORE INTO passages ({_COLUMNS}) VALUES ({_PLACES})", passages)

    def remove_of_transcript(self, transcript: int) -> None:
        self._remove("transcript = ?", transcript)

    def remove_of_commits(self, hashes: Iterable[str]) -> None:
        self._remove(f"source IN {MANY} AND +transcript IS NULL", many(hashes))

    def _remove(self, where: str, value: object) -> None:
        """The full-text table keeps no text, so it has to be told which words go."""
        rows = self._sql.query(f"SELECT row, text FROM passages WHERE {where} ORDER BY row", value)
        self._sql.db.executemany("INSERT INTO texts (texts, rowid, terms) VALUES ('delete', ?, ?)", _with_terms(rows))
        self._sql.query(f"DELETE FROM passages WHERE {where}", value)

    def _where(self, where: str, *values: object) -> list[HistoryPassage]:
        rows = self._sql.query(f"SELECT {_COLUMNS} FROM passages WHERE {where}", *values)
        return [HistoryPassage(*row) for row in rows]

    def at(self, row: int) -> HistoryPassage:
        return self._where("row = ?", row)[0]

    def with_key(self, key: int) -> HistoryPassage | None:
        return next(iter(self._where("key = ?", key)), None)

    def sources_starting(self, start: str, most: int) -> list[str]:
        return self._sql.column(
            "SELECT DISTINCT source FROM passages WHERE source >= ? AND source < ? LIMIT ?",
            start,
            start + _REST_OF_PREFIX,
            most,
        )

    def first_of(self, source: str) -> HistoryPassage:
        return self._where("source = ? ORDER BY time, row LIMIT 1", source)[0]

    def typed(self) -> list[HistoryPassage]:
        """The person's own words."""
        return self._where("is_typed")

    def failed_commands(self) -> list[HistoryPassage]:
        """Newest first."""
        return self._where("has_failed ORDER BY time DESC")

    def starts_of_commits(self) -> list[HistoryPassage]:
        return self._where("row IN (SELECT min(row) FROM passages WHERE transcript IS NULL GROUP BY source)")

    def last_requests(self, source: str, until: float, most: int) -> list[HistoryPassage]:
        """The start of each of the person's prompts, newest first."""
        starts = "SELECT min(row) FROM passages WHERE source = ? AND time <= ? AND kind = 'prompt' AND speaker = 'user'"
        return self._where(f"row IN ({starts} GROUP BY time) ORDER BY time DESC LIMIT ?", source, until, most)

    def last_words(self, source: str) -> list[HistoryPassage]:
        """The last prompt or reply, if there is one."""
        return self._where("source = ? AND kind IN ('prompt', 'reply') ORDER BY time DESC, row DESC LIMIT 1", source)

    def latest(self, among: PassageFilter, most: int) -> list[HistoryPassage]:
        """The start of each conversation's last request and of each commit's message, newest first."""
        rows = self._sql.query(
            f"""SELECT min(row) FROM passages WHERE (kind = 'commit' OR (kind = 'prompt' AND speaker = 'user'))
                AND time >= ? AND source != ? AND (? OR branch IN {MANY} OR source IN {MANY})
            GROUP BY source, time ORDER BY time DESC""",
            among.since,
            among.not_from,
            not among.branches,
            many(among.branches),
            many(among.merged_as),
        )
        by_source: dict[str, HistoryPassage] = {}
        for (row,) in rows:
            passage = self.at(row)
            by_source.setdefault(passage.source, passage)
            if len(by_source) == most:
                break
        return list(by_source.values())

    def is_any_on(self, branches: Iterable[str]) -> bool:
        return bool(self._sql.value(f"SELECT 1 FROM passages WHERE branch IN {MANY} LIMIT 1", many(branches)))

    def before(self, passage: HistoryPassage, most: int) -> list[HistoryPassage]:
        """In its own transcript, the nearest first."""
        return self._beside(passage, "row < (SELECT row FROM passages WHERE key = ?) ORDER BY row DESC", most)

    def after(self, passage: HistoryPassage, most: int) -> list[HistoryPassage]:
        return self._beside(passage, "row > (SELECT row FROM passages WHERE key = ?) ORDER BY row", most)

    def _beside(self, passage: HistoryPassage, side: str, most: int) -> list[HistoryPassage]:
        where = f"transcript IS ? AND source = ? AND {side} LIMIT ?"
        return self._where(where, passage.transcript, passage.source, passage.key, most)

    def rough_count(self) -> int:
        """Those that were removed count too."""
        return self._sql.count("SELECT max(row) FROM passages")

    def count_of(self, source: str) -> int:
        return self._sql.count("SELECT count(*) FROM passages WHERE source = ?", source)

    def counts(self, wanted: Iterable[str]) -> dict[str, int]:
        """How many passages have each term. One that none has is left out."""
        return dict(self._sql.query(f"SELECT term, doc FROM vocabulary WHERE term IN {MANY}", many(wanted)))

    def best_with_any(self, rare: list[str], common: list[str], among: PassageFilter, most: int) -> list[RankedPassage]:
        """Of those with a rare term. The common terms add to their scores."""
        if not common:
            return self._best(_any_of(rare), among, most)
        with_both = self._best(f"{_any_of(rare)} AND {_any_of(common)}", among, most)
        return with_both + self._best(f"{_any_of(rare)} NOT {_any_of(common)}", among, most)

    def _best(self, expression: str, among: PassageFilter, most: int) -> list[RankedPassage]:
        conditions, values = _conditions(among)
        rows = self._sql.query(
            f"""SELECT row, source, kind, speaker, length(text), score FROM (
                SELECT rowid AS found, -bm25(texts) AS score FROM texts WHERE texts MATCH ? {conditions}
                ORDER BY score DESC, rowid DESC LIMIT ?
            ) JOIN passages ON row = found""",
            expression,
            *values,
            most,
        )
        return [RankedPassage(*row) for row in rows]

    def is_any_with_all(self, wanted: list[str], among: PassageFilter) -> bool:
        conditions, values = _conditions(among)
        expression = " AND ".join(map(_quoted, wanted))
        return bool(
            self._sql.value(f"SELECT 1 FROM texts WHERE texts MATCH ? {conditions} LIMIT 1", expression, *values)
        )


def _with_terms(rows: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    return ((row, " ".join(terms.of_text(text))) for row, text in rows)


def _conditions(among: PassageFilter) -> tuple[str, list[object]]:
    """The plus keeps SQLite from running the full-text query once for each row."""
    conditions = ""
    values: list[object] = []
    if among.branches:
        conditions += f" AND +rowid IN (SELECT row FROM passages WHERE branch IN {MANY} OR source IN {MANY})"
        values += [many(among.branches), many(among.merged_as)]
    if among.since:
        conditions += " AND (SELECT time FROM passages WHERE row = texts.rowid) >= ?"
        values.append(among.since)
    if among.source:
        conditions += " AND +rowid IN (SELECT row FROM passages WHERE source = ?)"
        values.append(among.source)
    if among.not_from:
        conditions += " AND +rowid NOT IN (SELECT row FROM passages WHERE source = ?)"
        values.append(among.not_from)
    return conditions, values


def _any_of(wanted: list[str]) -> str:
    return f"({' OR '.join(map(_quoted, wanted))})"


def _quoted(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'
