"""`index.stale_marks`: what the last check found. Each checkout has its own code, and so its own marks."""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kb_recall.index.connection import MANY, THIS_BRANCH, THIS_CHECKOUT, Queries, many

# A moved file needs no pattern, so that column says in which checkout the move was seen.
# It triggers its note in all of them: one that has no such file never asks for it, and a new one is not yet checked.
_MOVED_FILE = "kind = 'moved file'"


class StaleMark(NamedTuple):
    remark: str  # what delivery says beside the entry
    path: str  # of the file that it is about


class StaleMarkQueries(Queries):
    def replace(self, marks: Mapping[int, StaleMark], moves: Iterable[tuple[str, int, str]]) -> None:
        """`marks` are by row. A move is a new path in lower case, the row of its note, and the new anchor."""
        with self._sql.transaction():
            outdated = many([self._sql.value(f"SELECT {THIS_CHECKOUT}"), *self._removed_checkouts()])
            self._sql.query(f"DELETE FROM stale_marks WHERE checkout IN {MANY}", outdated)
            self._sql.query(f"DELETE FROM triggers WHERE {_MOVED_FILE} AND pattern IN {MANY}", outdated)
            self._sql.db.executemany(
                f"INSERT INTO stale_marks VALUES (?1, {THIS_CHECKOUT}, ?2, {THIS_BRANCH}, ?3, file_stamp(?3))",
                [(row, mark.remark, mark.path) for row, mark in marks.items()],
            )
            self._sql.db.executemany(
                "INSERT OR IGNORE INTO triggers (kind, key, entry, pattern, spelling)"
                f" VALUES ('moved file', ?, ?, {THIS_CHECKOUT}, ?)",
                list(moves),
            )

    def _removed_checkouts(self) -> list[str]:
        roots = self._sql.column(
            f"SELECT checkout FROM stale_marks UNION SELECT pattern FROM triggers WHERE {_MOVED_FILE}"
        )
        return [root for root in roots if not os.path.isdir(root)]

    def clear(self, note_row: int) -> None:
        """In every checkout."""
        self._sql.query("DELETE FROM stale_marks WHERE entry = ?", note_row)
