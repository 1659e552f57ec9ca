"""A run of a file's tokens, described so that it can be found again wherever it has drifted to."""

from __future__ import annotations

import zlib
from itertools import accumulate
from typing import NamedTuple

from kb_recall.anchors.tokens import CLOSE, OPEN, digest
from kb_recall.store.anchor import LineRange

_CHECKSUM_MASK = 0xFFFF


class LocatedWord(NamedTuple):
    word: str
    lines: LineRange


class Passage(NamedTuple):
    length: int  # in tokens
    checksum: int  # a sum, so that every place in a file can be tried in one pass
    digest: str


class Passages:
    """All that one file holds."""

    def __init__(self, located: list[LocatedWord]) -> None:
        self._located = located
        self._words = [each.word for each in located]
        checksums = (zlib.crc32(word.encode(errors="surrogatepass")) for word in self._words)
        self._sums_before = list(accumulate(checksums, initial=0))

    def on(self, lines: LineRange) -> Passage | None:
        """None if the lines have no token."""
        inside = [
            at
            for at, (word, own) in enumerate(self._located)
            if own.first <= lines.last and own.last >= lines.first and word not in (OPEN, CLOSE)
        ]
        if not inside:
            return None
        start = inside[0]
        end = inside[-1] + 1
        return Passage(end - start, self._checksum(start, end), digest(self._words[start:end]))

    def find(self, passage: Passage) -> list[LineRange]:
        places = []
        for start in range(len(self._words) - passage.length + 1):
            end = start + passage.length
            if self._checksum(start, end) == passage.checksum and digest(self._words[start:end]) == passage.digest:
                places.append(LineRange(self._located[start].lines.first, self._located[end - 1].lines.last))
        return places

    def _checksum(self, start: int, end: int) -> int:
        return (self._sums_before[end] - self._sums_before[start]) & _CHECKSUM_MASK
