"""Clearing what deleted rows leave in the cache's files. It is done in place, since a server may have them open."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path

import apsw

from kb_recall.index.connection import DAMAGED, MANY, delete_database, many
from kb_recall.index.database import Index
from kb_recall.index.vector_cache import BUSY_MILLISECONDS


def scrub(index: Index) -> None:
    """Afterwards the index and the vectors hold nothing that is not in a KB. Raises OSError or apsw.Error."""
    index.refresh()
    if index.on_disk:
        _scrub_words(index)
    else:
        delete_database(index.path)  # it could not be kept up to date
    digests = many(index.entries.digests())
    for path in Path(index.project.cache()).glob("vectors-*.db"):
        try:
            _scrub_vectors(path, digests)
        except DAMAGED:
            delete_database(str(path))


def _scrub_words(index: Index) -> None:
    with index.connection.transaction():
        index.connection.query("DELETE FROM terms WHERE entries <= 0")
        # The full-text table only marks a row as deleted, and keeps its words.
        index.connection.query("INSERT INTO texts (texts) VALUES ('delete-all')")
        index.connection.query("INSERT INTO texts (rowid, terms) SELECT row, terms FROM entries")
    _drop_old_pages(index.connection.db)


def _scrub_vectors(path: Path, kept_digests: bytes) -> None:
    with closing(apsw.Connection(str(path))) as db:
        db.set_busy_timeout(BUSY_MILLISECONDS)
        db.execute(f"DELETE FROM vectors WHERE digest NOT IN {MANY}", (kept_digests,))
        _drop_old_pages(db)


def _drop_old_pages(db: apsw.Connection) -> None:
    db.execute("VACUUM")
    db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
