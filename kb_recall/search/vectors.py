"""One project's vectors: cached by the digest of each text, so that they outlive a rebuilt index."""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Iterable

import numpy
from numpy.typing import NDArray

from kb_recall.index.database import Index
from kb_recall.index.vector_cache import VectorCache
from kb_recall.search.embedding import Model, Vector
from kb_recall.store import background

FEW = 40  # a search embeds this many new notes itself, in about a third of a second
FEW_CHARS = 20_000  # unless they are longer than this together
JOB_SECONDS = 60  # between the background jobs that one process starts

_kept: dict[str, Vectors] = {}


def kept_for(index: Index, model: Model) -> Vectors:
    """A server reads the vectors once, and afterwards only those of new entries."""
    vectors = _kept.get(index.path)
    if not vectors or not vectors.is_for(index, model):
        vectors = _kept[index.path] = Vectors(index, model)
    return vectors


class Cosines:
    """How near in meaning each row is to one query."""

    def __init__(self, rows: NDArray[numpy.int64], values: Vector) -> None:
        self._rows = rows
        self._values = values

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
        self._index = index
        self._model = model
        self._epoch = index.epoch()
        model_hash = zlib.crc32(os.fsencode(model.identity))
        self._cache = VectorCache(index.project.cache(f"vectors-{model_hash:08x}.db"))
        self._rows = numpy.empty(0, numpy.int64)
        self._matrix = numpy.empty((0, model.width), numpy.float32)  # a line for each of `_rows`, then spare ones
        self._last_row = 0
        self._waiting: dict[int, str] = {}  # rows with no vector yet, and their digests
        self._next_job = 0.0
        self._cache.keep_only(index.entries.digests())

    def is_for(self, index: Index, model: Model) -> bool:
        return self._index is index and self._model is model and self._epoch == index.epoch()

    def missing(self) -> list[int]:
        """Takes in the vectors that are ready. Returns the rows that still have none, newest first."""
        self._waiting |= self._index.entries.digests_after(self._last_row)
        self._last_row = max([self._last_row, *self._waiting])
        ready = self._cache.get(self._waiting.values())
        rows = [row for row, digest in self._waiting.items() if digest in ready]
        self._append(rows, b"".join(ready[self._waiting[row]] for row in rows))
        still_waiting = self._waiting.keys() - set(rows)
        self._waiting = self._index.entries.digests_at(still_waiting)  # without those that have gone since
        return sorted(self._waiting, reverse=True)

    def _append(self, rows: list[int], data: bytes) -> None:
        start = len(self._rows)
        end = start + len(rows)
        if end > len(self._matrix):
            grown = numpy.empty((end + end // 8, self._model.width), numpy.float32)
            grown[:start] = self._matrix[:start]
            self._matrix = grown
        self._matrix[start:end] = numpy.frombuffer(data, numpy.float16).reshape(-1, self._model.width)
        self._rows = numpy.append(self._rows, numpy.array(rows, numpy.int64))

    def embed(self, rows: Iterable[int]) -> None:
        for row in rows:
            for entry in self._index.entries.at([row]):
                vector = self._model.embed_note(f"{entry.title}\n{entry.body}")
                self._cache.put(entry.digest, vector.astype(numpy.float16).tobytes())

    def catch_up(self) -> None:
        """Embed a few new notes now, and leave many to a job. Until then those are found by their words."""
        missing = self.missing()
        if missing and self._is_little(missing):
            self.embed(missing)
            self.missing()
        elif missing and self._cache.on_disk and time.monotonic() >= self._next_job:
            self._next_job = time.monotonic() + JOB_SECONDS
            background.start(self._index.project, "embed")

    def _is_little(self, rows: list[int]) -> bool:
        if len(rows) > FEW:
            return False
        lengths = [len(entry.title) + len(entry.body) for entry in self._index.entries.at(rows)]
        return len(rows) == 1 or sum(lengths) <= FEW_CHARS

    def cosines(self, query: Vector) -> Cosines:
        return Cosines(self._rows, self._matrix[: len(self._rows)] @ query)
