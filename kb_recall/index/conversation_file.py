"""The cache file of one conversation: a text for each of its contexts. It is locked for as long as it is open."""

import os

import apsw

from kb_recall.index.connection import DAMAGED

BUSY_MILLISECONDS = 700
DRAFT = "(draft)"  # in place of an agent's id


class ConversationFile:
    """Every method may raise OSError or one of `connection.UNWRITABLE`."""

    def __init__(self, path: str, agent: str) -> None:
        self._agent = agent
        try:
            self._open(path)
        except DAMAGED:
            self.close()
            os.unlink(path)
            self._open(path)

    def _open(self, path: str) -> None:
        self._db = apsw.Connection(path)
        self._db.set_busy_timeout(BUSY_MILLISECONDS)
        self._db.execute(
            "PRAGMA synchronous = off; PRAGMA journal_mode = memory; BEGIN IMMEDIATE;"
            "PRAGMA locking_mode = exclusive;"  # the lock then outlasts a commit
            "CREATE TABLE IF NOT EXISTS contexts (agent TEXT PRIMARY KEY, state TEXT)"
        ).fetchall()
        self.text: str = self._db.execute("SELECT state FROM contexts WHERE agent = ?", (self._agent,)).get or ""

    def write_draft(self, text: str) -> None:
        self._db.execute("REPLACE INTO contexts VALUES (?, ?); COMMIT", (DRAFT, text))

    def keep_draft(self) -> None:
        self._db.execute("UPDATE OR REPLACE contexts SET agent = ? WHERE agent = ?", (self._agent, DRAFT))

    def close(self) -> None:
        self._db.close()
