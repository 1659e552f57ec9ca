"""What conversations did to the code: their edits, and the commits that they ran."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from posixpath import basename
from typing import NamedTuple

from kb_recall.index.connection import MANY, Queries, many

ANY_FILE = ""  # as the path of what a shell command wrote


class PastEdit(NamedTuple):
    conversation: str
    time: float
    path: str
    lines: frozenset[int]  # checksums, as are tokens
    tokens: frozenset[int]  # empty unless it may have replaced only part of a line


class CommitRun(NamedTuple):
    conversation: str
    time: float
    printed_hash: str  # empty if git was quiet
    text: str  # masked; it holds the commit's subject


class DeedQueries(Queries):
    def add(self, transcript: int, edits: Iterable[PastEdit], runs: Iterable[CommitRun]) -> None:
        rows = [
            (transcript, basename(edit.path), *edit[:3], _packed(edit.lines), _packed(edit.tokens)) for edit in edits
        ]
        self._sql.db.executemany("INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        self._sql.db.executemany("INSERT INTO commit_runs VALUES (?, ?, ?, ?, ?)", [(transcript, *run) for run in runs])

    def first_edit_time(self) -> float | None:
        time: float | None = self._sql.value("SELECT min(time) FROM edits")
        return time

    def edits(self, paths: Iterable[str], since: float, until: float) -> list[PastEdit]:
        """Of files with the same names as these, in any folder. Oldest first."""
        rows = self._sql.query(
            f"SELECT conversation, time, path, lines, tokens FROM edits WHERE name IN {MANY} AND time BETWEEN ? AND ?"
            " ORDER BY time, rowid",
            many(map(basename, paths)),
            since,
            until,
        )
        return [
            PastEdit(who, time, path, _unpacked(lines), _unpacked(tokens)) for who, time, path, lines, tokens in rows
        ]

    def has_edited(self, conversation: str, since: float, until: float) -> bool:
        where = "conversation = ? AND path != ? AND time BETWEEN ? AND ?"
        return bool(self._sql.value(f"SELECT 1 FROM edits WHERE {where} LIMIT 1", conversation, ANY_FILE, since, until))

    def commit_runs(self, since: float, until: float) -> list[CommitRun]:
        return self._runs("time BETWEEN ? AND ?", since, until)

    def runs_that_printed(self, commit: str) -> list[CommitRun]:
        return self._runs(f"printed_hash IN {MANY}", many(commit[:end] for end in range(1, len(commit) + 1)))

    def _runs(self, where: str, *values: object) -> list[CommitRun]:
        rows = self._sql.query(f"SELECT {', '.join(CommitRun._fields)} FROM commit_runs WHERE {where}", *values)
        return [CommitRun(*row) for row in rows]


def _packed(marks: frozenset[int]) -> bytes:
    return array("I", marks).tobytes()


def _unpacked(data: bytes) -> frozenset[int]:
    return frozenset(array("I", data))
