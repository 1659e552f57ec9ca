"""Checksums of changed lines, by which an edit in a conversation is known again in a commit. No code is stored."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable
from itertools import pairwise

SHORTEST_LINE = 3  # a lone bracket could be anyone's
LONGEST_FRAGMENT = 1000
_TOKEN = re.compile(r"\w+|\S")
_LEFT_TO_FORMATTERS = b" \t\r'\",;"


def of_change(added: str, removed: str) -> frozenset[int]:
    """One for each line that only one of the two texts has."""
    new = _lines(added)
    old = _lines(removed)
    return frozenset(
        [*(zlib.crc32(b"+" + line) for line in new - old), *(zlib.crc32(b"-" + line) for line in old - new)]
    )


def of_lines(added: str, removed: str = "") -> frozenset[int]:
    """One for each line, even if it has only moved."""
    return of_change(added, "") | of_change("", removed)


def of_fragment(added: str, removed: str) -> frozenset[int]:
    """For an edit that may have replaced only part of a line: one for each token, and each pair of them."""
    if not removed or len(added) + len(removed) > LONGEST_FRAGMENT or "\n" in added.strip() + removed.strip():
        return frozenset()
    return of_tokens([added], [removed])


def of_tokens(added: Iterable[str], removed: Iterable[str]) -> frozenset[int]:
    marks: set[int] = set()
    for sign, lines in (("+", added), ("-", removed)):
        for line in lines:
            tokens = _TOKEN.findall(line)
            parts = [*tokens, *map(" ".join, pairwise(tokens))]
            marks.update(zlib.crc32(f"{sign}{part}".encode(errors="replace")) for part in parts)
    return frozenset(marks)


def _lines(text: str) -> set[bytes]:
    lines = text.encode(errors="replace").translate(None, _LEFT_TO_FORMATTERS).split(b"\n")
    return {line for line in lines if len(line) >= SHORTEST_LINE}
