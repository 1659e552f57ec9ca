"""One project's history, opened for one command or tool call."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

import apsw

from kb_recall.index import schema as note_schema
from kb_recall.index.connection import Connection
from kb_recall.index.history import schema
from kb_recall.index.history.commits import CommitQueries
from kb_recall.index.history.deeds import DeedQueries
from kb_recall.index.history.passages import PassageQueries
from kb_recall.index.history.transcripts import TranscriptQueries
from kb_recall.store import history_files
from kb_recall.store.project import Project

BUSY_MILLISECONDS = 5000
CACHE_KILOBYTES = 30_000


class _PrivateConnection(Connection):
    tables = schema.TABLES
    version = schema.VERSION * 1000 + note_schema.VERSION  # text becomes terms as it does for notes

    def __init__(self, project: Project) -> None:
        self._project = project
        super().__init__(history_files.index_path(project), BUSY_MILLISECONDS, self.start_afresh)

    def _make_folder(self) -> None:
        history_files.make_folder(self._project)

    def _open(self, path: str) -> None:
        if path == self.path and not os.path.exists(path):  # SQLite's other files take this one's permissions
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        super()._open(path)
        self.db.pragma("foreign_keys", True)
        self.db.pragma("secure_delete", True)  # a deleted row is overwritten
        self.db.pragma("temp_store", "memory")
        self.db.pragma("cache_size", -CACHE_KILOBYTES)


class HistoryIndex:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.connection: Connection = _PrivateConnection(project)
        self.passages = PassageQueries(self.connection)
        self.transcripts = TranscriptQueries(self.connection)
        self.deeds = DeedQueries(self.connection)
        self.commits = CommitQueries(self.connection)

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def forgetting(self) -> Iterator[None]:
        """A transaction after which no file holds what it deleted."""
        with self.connection.transaction():
            yield
        self.connection.db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
