"""One project's index: opened cheaply, compared with the files, and rebuilt when it is damaged."""

from __future__ import annotations

import os

import apsw

from kb_recall.index import schema
from kb_recall.index.records import Entry, Feature
from kb_recall.store.checkout import Checkout, file_stamp
from kb_recall.store.project import GLOBAL_KB, Project, is_kb_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    Stamps = dict[tuple[str, str], str]  # by KB and file name; empty for a file that is gone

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
# Spelled as in the schema, so that SQLite uses its partial indexes.
LISTED = "retired = '' AND hidden = 0"
STANDING = "(always OR guard OR pinned OR golden)"


class Index:
    def __init__(self, project: Project, *, hurried: bool = False) -> None:
        """A `hurried` index, the hook's, takes in only what it has time for and leaves the rest to a background job."""
        project.manifest()
        self.project = project
        self.path = project.cache("index.db")
        self.hurried = hurried
        self.complete = True
        self.on_disk = True
        self._connect()

    def _connect(self) -> None:
        try:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            try:
                self._open(self.path)
            except DAMAGED:
                self.discard()
                self._open(self.path)
        except (OSError, *UNWRITABLE):
            self.move_to_memory()

    def _open(self, path: str) -> None:
        self.db = apsw.Connection(path)
        self.db.set_busy_timeout(150 if self.hurried else 60_000)
        version = self.db.pragma("user_version")
        self.db.pragma("synchronous", "normal")
        if version == 0:
            use_write_ahead_log(self.db)
            with Transaction(self.db):
                if self.db.pragma("user_version") == 0:
                    self.db.execute(f"{schema.TABLES}; PRAGMA user_version = {schema.VERSION}")
        elif version != schema.VERSION or self.db.readonly("main"):
            raise apsw.CorruptError("another release's cache, or one that we cannot write")

    def move_to_memory(self) -> None:
        """The cache cannot be written. Everything still works, from the files, only more slowly."""
        self.on_disk = False
        self._open(":memory:")

    def close(self) -> None:
        """Folds in the write-ahead log, which every later hook would otherwise read."""
        self.db.close()

    def discard(self) -> None:
        self.close()
        for suffix in ("-wal", "-shm", ""):
            try:
                os.unlink(self.path + suffix)
            except FileNotFoundError:
                pass

    def rebuild(self) -> None:
        self.discard()
        self._connect()
        self.refresh()

    def query(self, sql: str, *values: Any) -> list[Any]:
        try:
            return self.db.execute(sql, values).fetchall()
        except DAMAGED:
            if self.db.in_transaction:
                raise
            self.rebuild()
            return self.db.execute(sql, values).fetchall()

    def value(self, sql: str, *values: Any) -> Any:
        rows = self.query(sql, *values)
        return rows[0][0] if rows else None

    def meta(self, name: str) -> Any:
        return self.value("SELECT value FROM meta WHERE name = ?", name)

    def set_meta(self, name: str, value: object) -> None:
        self.query("REPLACE INTO meta VALUES (?, ?)", name, value)

    def last_row(self) -> int:
        """Entries indexed after this call have higher rows."""
        return self.value("SELECT max(row) FROM entries") or 0

    def entries(self, where: str, *values: Any) -> list[Entry]:
        return [Entry(row) for row in self.query(f"SELECT {Entry.columns()} FROM entries WHERE {where}", *values)]

    def entries_at(self, rows: Iterable[int]) -> list[Entry]:
        """The entries with these row numbers, in this order."""
        rows = list(rows)
        found = {entry.row: entry for entry in self.entries(f"row IN {MANY}", many(rows))} if rows else {}
        return [found[row] for row in rows if row in found]

    def features(self, where: str = "true", *values: Any) -> list[Feature]:
        return [Feature(row) for row in self.query(f"SELECT {Feature.columns()} FROM features WHERE {where}", *values)]

    def feature(self, slug: str) -> Feature | None:
        return next(iter(self.features("slug = ?", slug)), None)

    def problems(self, kb: str | None = None) -> list[str]:
        """What is wrong with the files that could not be read in full."""
        rows = self.query("SELECT problem FROM files WHERE problem != '' AND kb = coalesce(?, kb)", kb)
        return [problem for (problem,) in rows]

    def refresh(self, kbs: Iterable[str] | None = None, *, own_write: bool = False) -> bool:
        """Take in what changed in these KBs, or after a commit or pull in all. Returns whether anything had."""
        repository = Checkout.at(self.project.folder)
        git_state = repository.stamp() if repository else "none"
        moved = git_state != self.meta("git")
        changed = self._changed(None if moved or kbs is None else list(dict.fromkeys(kbs)))
        if changed or moved:
            from kb_recall.index import catching_up

            catching_up.update(self, changed, git_state, own_write=own_write)
        return bool(changed)

    def _changed(self, kbs: list[str] | None) -> Stamps:
        project = self.project
        if kbs is None:
            known = self.query("SELECT kb, name, stamp FROM files")
            kbs = [*_kb_folders(project.folder), GLOBAL_KB]
        else:
            known = self.query(f"SELECT kb, name, stamp FROM files WHERE kb IN {MANY}", many(kbs))
            kbs = [kb for kb in kbs if kb == GLOBAL_KB or not os.path.islink(project.kb_folder(kb))]
        before, changed = {(kb, name): stamp for kb, name, stamp in known}, {}
        for kb in kbs:
            folder = project.kb_folder(kb) + os.sep
            try:
                names = os.listdir(folder)
            except OSError:
                continue
            for name in names:
                old = before.pop((kb, name), "")
                if (old or is_kb_file(name)) and (stamp := file_stamp(folder + name)) != old:
                    changed[kb, name] = stamp
        return changed | dict.fromkeys(before, "")


def _kb_folders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as found:
            names = [each.name for each in found if each.is_dir(follow_symlinks=False)]
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [name for name in names if name[0] != "." and name != GLOBAL_KB and name.isprintable()]


def use_write_ahead_log(db: apsw.Connection) -> None:
    """Readers then never wait for a writer. SQLite does not wait for the lock that the switch takes."""
    import time

    for _ in range(100):
        try:
            db.pragma("journal_mode", "wal")
        except apsw.BusyError:
            time.sleep(0.003)
        else:
            return


class Transaction:
    """Takes the write lock at once, so that what is read inside stays true."""

    def __init__(self, db: apsw.Connection) -> None:
        self.db = db

    def __enter__(self) -> None:
        self.db.execute("BEGIN IMMEDIATE")

    def __exit__(self, error: object, *_: object) -> None:
        if self.db.in_transaction:
            self.db.execute("ROLLBACK" if error else "COMMIT")


MANY = "(SELECT value FROM json_each(?))"


def many(values: Iterable[object]) -> bytes:
    """Any number of values as the one parameter of `IN {MANY}`."""
    return apsw.jsonb_encode(list(values))
