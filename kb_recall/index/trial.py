"""Seeing what the index would make of new text, without writing anything."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from kb_recall.index.file_indexer import FileIndexer
from kb_recall.index.queries.files import KbFile
from kb_recall.index.reader import IndexReader


@contextmanager
def as_if_written(index: IndexReader, texts: Mapping[tuple[str, str], str]) -> Iterator[None]:
    """Inside it, this index answers as if the files, named by slug and file name, had these texts."""
    with index.connection.transaction():
        indexer = FileIndexer(index, own_write=True)
        for (slug, name), text in texts.items():
            indexer.take_text(KbFile(slug, name), text)
        indexer.finish()
        yield
        index.connection.db.execute("ROLLBACK")
