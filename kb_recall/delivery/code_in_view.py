"""The lines of one file that an event is about, and how near to them a note's code is."""

from __future__ import annotations

import os
from bisect import bisect_left, bisect_right
from functools import cached_property

from kb_recall.anchors import layout_cache, touched_lines
from kb_recall.anchors.layout import Layout, SavedAnchor, Whereabouts
from kb_recall.index.records import Note
from kb_recall.search.triggers import Match
from kb_recall.store.anchor import Anchor, LineRange
from kb_recall.store.file_parts import LinesWith, Locator, Replacement, Slices
from kb_recall.store.project import Project

MAX_FILE_BYTES = 2_000_000
MOST_LOCATORS = 100


class CodeInView:
    """Nothing is read or parsed until it is asked for."""

    def __init__(self, project: Project, file: str, locators: list[Locator], matches: list[Match]) -> None:
        """`matches` are all that the file triggers, seen or not, so that one layout serves every event."""
        self._project = project
        self._file = os.path.realpath(file)
        self._locators = locators[:MOST_LOCATORS]
        self._anchored = sorted({_key(match): match for match in matches if match.is_on_a_part}.items())

    @cached_property
    def lines(self) -> list[int]:
        """In order. Empty if they cannot be told."""
        return sorted({number for locator in self._locators for number in self._lines_of(locator)})

    def _lines_of(self, locator: Locator) -> list[int]:
        if not self._text:
            return []
        if isinstance(locator, Slices):
            return touched_lines.in_slices(locator, self._text.removesuffix("\n").count("\n") + 1)
        if isinstance(locator, Replacement):
            return touched_lines.replaced(locator, self._text)
        if isinstance(locator, LinesWith):
            return touched_lines.with_sought(locator, self._text)
        ending = "." + locator.symbol.replace("::", ".")
        spans = [span for name, span in self._layout.symbols if f".{name}".endswith(ending)]
        return [number for span in spans for number in range(span.first, span.last + 1)]

    @property
    def is_known(self) -> bool:
        """A search that finds nothing, or a read past the end, is known to show no code at all."""
        is_exact = all(isinstance(locator, Slices | LinesWith) for locator in self._locators)
        return bool(self.lines) or (is_exact and bool(self._text))

    def whereabouts(self, match: Match) -> Whereabouts:
        return self._whereabouts[_key(match)]

    def overlap(self, spans: list[LineRange]) -> float:
        """From 0 to 1, which is for the very same lines. So a method that is read comes before its class."""
        shared = sum(map(self._count_in, spans))
        if not shared:
            return 0
        own = sum(span.last - span.first + 1 for span in spans)
        return shared / (own + len(self.lines) - shared)

    @cached_property
    def names(self) -> set[str]:
        """Of the innermost symbols that the lines are in. Every note on a class's file may name the class."""
        shown = [name for name, span in self._layout.symbols if self._count_in(span)]
        scopes = {name.rpartition(".")[0] for name in shown}
        return {name.rpartition(".")[2] for name in shown if name not in scopes}

    def _count_in(self, span: LineRange) -> int:
        return max(bisect_right(self.lines, span.last) - bisect_left(self.lines, span.first), 0)

    @cached_property
    def _text(self) -> str:
        try:
            if not os.path.isfile(self._file) or os.path.getsize(self._file) > MAX_FILE_BYTES:
                return ""
            with open(self._file, encoding="utf-8", errors="replace") as file:
                return file.read()
        except OSError:
            return ""

    @cached_property
    def _layout(self) -> Layout:
        return layout_cache.layout_of(self._project, self._file, [_code_of(match) for _, match in self._anchored])

    @cached_property
    def _whereabouts(self) -> dict[tuple[str, str], Whereabouts]:
        return dict(zip((key for key, _ in self._anchored), self._layout.anchored, strict=True))


def _key(match: Match) -> tuple[str, str]:
    return match.cause, match.entry.key


def _code_of(match: Match) -> SavedAnchor:
    """A symbol is found by its name, and a passage by its fingerprint."""
    if isinstance(match.entry, Note) and Anchor.parse(match.cause).lines:
        return SavedAnchor(match.cause, match.entry.details.fingerprints.get(match.cause, {}))
    return SavedAnchor(match.cause, {})
