"""The index's SQLite file: opened cheaply, replaced when it is damaged, and kept in memory if it cannot be written."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, NamedTuple

import apsw

from kb_recall.index import schema
from kb_recall.store.checkout import file_stamp

DAMAGED = (apsw.CorruptError, apsw.NotADBError)
# The last comes from a network file system that lacks the locks of a write-ahead log.
UNWRITABLE = (
    apsw.CantOpenError,
    apsw.ReadOnlyError,
    apsw.FullError,
    apsw.IOError,
    apsw.PermissionsError,
    apsw.ProtocolError,
)
MANY = "(SELECT value FROM json_each(?))"
THIS_CHECKOUT = "this_checkout()"  # the root of the one that is asking
THIS_BRANCH = "this_branch()"  # what that has checked out


def _as_text(name: str) -> str:
    return name.encode(errors="backslashreplace").decode()


def many(values: Iterable[object]) -> bytes:
    """Any number of values as the one parameter of `IN {MANY}`."""
    return apsw.jsonb_encode(list(values))


class Connection:
    tables = schema.TABLES
    version = schema.VERSION

    def __init__(
        self,
        path: str,
        busy_milliseconds: int,
        rebuild: Callable[[], None],
        checkout: Callable[[], str] = lambda: "",
        branch: Callable[[], str] = lambda: "",
    ) -> None:
        """`rebuild` is called when a query meets damage, and the query is then tried again.

        `checkout` and `branch` give `THIS_CHECKOUT` and `THIS_BRANCH`. An open index serves one checkout after another.
        """
        self.path = path
        self.on_disk = True
        self._busy_milliseconds = busy_milliseconds
        self._rebuild = rebuild
        self._checkout = checkout
        self._branch = branch
        self._connect()

    def _connect(self) -> None:
        try:
            self._make_folder()
            try:
                self._open(self.path)
            except DAMAGED:
                self._discard()
                self._open(self.path)
        except (OSError, *UNWRITABLE):
            self.move_to_memory()

    def _make_folder(self) -> None:
        os.makedirs(os.path.dirname(self.path), exist_ok=True)

    def _open(self, path: str) -> None:
        self.db = apsw.Connection(path)
        self.db.set_busy_timeout(self._busy_milliseconds)
        self.db.create_scalar_function("this_checkout", lambda *_: _as_text(self._checkout()), 0, deterministic=True)
        self.db.create_scalar_function("this_branch", lambda *_: _as_text(self._branch()), 0, deterministic=True)
        self.db.create_scalar_function("file_stamp", self._file_stamp, 1)
        version = self.db.pragma("user_version")
        self.db.pragma("synchronous", "normal")
        if version == 0:
            self._create_tables()
        elif version != self.version or self.db.readonly("main"):
            raise apsw.CorruptError("another release's cache, or one that we cannot write")

    def _file_stamp(self, *path_from_root: object) -> str:
        return file_stamp(os.path.join(self._checkout(), *map(str, path_from_root)))

    def _create_tables(self) -> None:
        use_write_ahead_log(self.db)
        with self.transaction():
            if self.db.pragma("user_version") == 0:  # another process may have been first
                self.db.execute(f"{self.tables}; PRAGMA user_version = {self.version}")

    def move_to_memory(self) -> None:
        """The cache cannot be written. Everything still works, from the files, only more slowly."""
        self.on_disk = False
        self._open(":memory:")

    def close(self) -> None:
        self.db.close()

    def start_afresh(self) -> None:
        self._discard()
        self._connect()

    def _discard(self) -> None:
        self.close()
        delete_database(self.path)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock at once, so that what is read inside stays true."""
        self.db.execute("BEGIN IMMEDIATE")
        try:
            yield
        except BaseException:
            if self.db.in_transaction:
                self.db.execute("ROLLBACK")
            raise
        if self.db.in_transaction:
            self.db.execute("COMMIT")

    def query(self, sql: str, *values: Any) -> list[Any]:
        try:
            return self.db.execute(sql, values).fetchall()
        except DAMAGED:
            if self.db.in_transaction:
                raise
            self._rebuild()
            return self.db.execute(sql, values).fetchall()

    def column(self, sql: str, *values: Any) -> list[Any]:
        """The values of a query that selects one column."""
        return [value for (value,) in self.query(sql, *values)]

    def value(self, sql: str, *values: Any) -> Any:
        """The first value that a query finds, or None."""
        rows = self.query(sql, *values)
        return rows[0][0] if rows else None

    def count(self, sql: str, *values: Any) -> int:
        return int(self.value(sql, *values) or 0)

    def insert(self, table: str, row: NamedTuple, *, replacing: bool = False) -> int:
        """The row's fields name the columns. Returns its number."""
        self.db.execute(_insertion(table, row._fields, replacing), row)
        return self.db.last_insert_rowid()

    def others_writes(self) -> object:
        """A value that changes when another process has written, or the file has been opened anew."""
        return self.db, self.value("PRAGMA data_version")

    def meta(self, name: str) -> Any:
        return self.value("SELECT value FROM meta WHERE name = ?", name)

    def set_meta(self, name: str, value: object) -> None:
        self.query("REPLACE INTO meta VALUES (?, ?)", name, value)


class Queries:
    """The base of each subject's named queries."""

    def __init__(self, connection: Connection) -> None:
        self._sql = connection


@cache
def _insertion(table: str, columns: tuple[str, ...], replacing: bool) -> str:
    verb = "REPLACE" if replacing else "INSERT"
    return f"{verb} INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' for _ in columns)})"


def delete_database(path: str) -> None:
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            os.unlink(path + suffix)


def use_write_ahead_log(db: apsw.Connection) -> None:
    """Readers then never wait for a writer. SQLite does not wait for the lock that the switch takes."""
    for _ in range(100):
        try:
            db.pragma("journal_mode", "wal")
        except apsw.BusyError:
            time.sleep(0.003)
        else:
            return
