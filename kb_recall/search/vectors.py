"""One project's vectors: cached by the digest of each text, so that they outlive a rebuilt index."""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy

from kb_recall.index.database import Index
from kb_recall.index.vector_cache import VectorCache
from kb_recall.store import background

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from kb_recall.search.embedding import Model, Vector

FEW = 40  # a search embeds this many new notes itself, in about a third of a second
JOB_SECONDS = 60  # between the background jobs that one process starts

_kept: dict[str, Vectors] = {}


def kept_for(index: Index, model: Model) -> Vectors:
    """A server reads the vectors once, and afterwards only those of new entries."""
    vectors = _kept.get(index.path)
    if not (vectors and vectors.index is index and vectors.model is model and vectors.epoch == index.epoch()):
        vectors = _kept[index.path] = Vectors(index, model)
    return vectors


class Cosines:
    """How near in meaning each row is to one query."""

    def __init__(self, rows: NDArray[numpy.int64], values: Vector) -> None:
        self._rows, self._values = rows, values

    def at_least(self, floor: float) -> list[int]:
        """Nearest first."""
        near = numpy.flatnonzero(self._values >= floor)
        rows: list[int] = self._rows[near[numpy.argsort(-self._values[near])]].tolist()
        return rows

    def of(self, rows: Iterable[int]) -> dict[int, float]:
        wanted = numpy.isin(self._rows, list(rows))
        return dict(zip(self._rows[wanted].tolist(), self._values[wanted].tolist(), strict=True))


class Vectors:
    def __init__(self, index: Index, model: Model) -> None:
        self.index, self.model, self.epoch = index, model, index.epoch()
        self.path = index.project.cache(f"vectors-{zlib.crc32(os.fsencode(model.identity)):08x}.db")
        self._cache = VectorCache(self.path)
        self._rows = numpy.empty(0, numpy.int64)
        self._matrix = numpy.empty((0, model.width), numpy.float32)  # a line for each of `_rows`, then spare ones
        self._last_row = 0
        self._waiting: dict[int, str] = {}  # rows with no vector yet, and their digests
        self._next_job = 0.0
        self._cache.keep_only(index.entries.digests())

    def missing(self) -> list[int]:
        """Takes in the vectors that are ready. Returns the rows that still have none, newest first."""
        self._waiting |= self.index.entries.digests_after(self._last_row)
        self._last_row = max([self._last_row, *self._waiting])
        ready = self._cache.get(self._waiting.values())
        rows = [row for row, digest in self._waiting.items() if digest in ready]
        self._append(rows, b"".join(ready[self._waiting.pop(row)] for row in rows))
        self._waiting = self.index.entries.digests_at(self._waiting)
        return sorted(self._waiting, reverse=True)

    def _append(self, rows: list[int], data: bytes) -> None:
        start, end = len(self._rows), len(self._rows) + len(rows)
        if end > len(self._matrix):
            grown = numpy.empty((end + end // 8, self.model.width), numpy.float32)
            grown[:start] = self._matrix[:start]
            self._matrix = grown
        self._matrix[start:end] = numpy.frombuffer(data, numpy.float16).reshape(-1, self.model.width)
        self._rows = numpy.append(self._rows, numpy.array(rows, numpy.int64))

    def embed(self, rows: Iterable[int]) -> None:
        for row in rows:
            for entry in self.index.entries.at([row]):
                vector = self.model.embed(f"{entry.title}\n{entry.body}")
                self._cache.put(entry.digest, vector.astype(numpy.float16).tobytes())

    def catch_up(self) -> None:
        """Embed a few new notes now, and leave many to a job. Until then those are found by their words."""
        missing = self.missing()
        if 0 < len(missing) <= FEW:
            self.embed(missing)
            self.missing()
        elif missing and self._cache.on_disk and time.monotonic() >= self._next_job:
            self._next_job = time.monotonic() + JOB_SECONDS
            background.start(self.index.project, "embed")

    def cosines(self, query: Vector) -> Cosines:
        return Cosines(self._rows, self._matrix[: len(self._rows)] @ query)
