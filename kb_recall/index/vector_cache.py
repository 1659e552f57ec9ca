"""A file of vectors, by the digest of each text, so that they outlive a rebuilt index."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import apsw

from kb_recall.index.connection import DAMAGED, MANY, UNWRITABLE, delete_database, many, use_write_ahead_log

BUSY_MILLISECONDS = 10_000


class VectorCache:
    """It is kept in memory if its file cannot be written."""

    def __init__(self, path: str) -> None:
        self._path = path
        try:
            self._db = _open(path)
        except DAMAGED:
            self._db = _open_afresh(path)
        except (OSError, *UNWRITABLE):
            self._db = _open(":memory:")

    @property
    def on_disk(self) -> bool:
        return bool(self._db.filename)

    def get(self, digests: Iterable[str]) -> dict[str, bytes]:
        return dict(self._query(f"SELECT digest, vector FROM vectors WHERE digest IN {MANY}", many(digests)))

    def put(self, digest: str, vector: bytes) -> None:
        self._query("REPLACE INTO vectors VALUES (?, ?)", digest, vector)

    def keep_only(self, digests: Iterable[str]) -> None:
        self._query(f"DELETE FROM vectors WHERE digest NOT IN {MANY}", many(digests))

    def _query(self, sql: str, *values: Any) -> list[Any]:
        try:
            return self._db.execute(sql, values).fetchall()
        except (*DAMAGED, *UNWRITABLE):
            self._db.close()
            self._db = _open_afresh(self._path)
            return self._db.execute(sql, values).fetchall()


def _open_afresh(path: str) -> apsw.Connection:
    try:
        delete_database(path)
        return _open(path)
    except (OSError, *DAMAGED, *UNWRITABLE):
        return _open(":memory:")


def _open(path: str) -> apsw.Connection:
    db = apsw.Connection(path)
    db.set_busy_timeout(BUSY_MILLISECONDS)
    use_write_ahead_log(db)
    db.pragma("synchronous", "normal")
    db.pragma("secure_delete", "on")  # a purged note leaves no trace
    db.execute("CREATE TABLE IF NOT EXISTS vectors (digest TEXT PRIMARY KEY, vector BLOB)")
    return db
