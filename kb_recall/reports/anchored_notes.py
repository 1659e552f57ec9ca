"""What a search adds to the score of each note that is anchored to a path in its query."""

from __future__ import annotations

import os
import re
from enum import IntEnum, auto
from functools import cached_property

from kb_recall.anchors.source import Source
from kb_recall.errors import RefusedError
from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.queries.triggers import Trigger
from kb_recall.index.records import MatchKind
from kb_recall.reports import notes_on_code
from kb_recall.search import triggers
from kb_recall.search.note_search import Sought
from kb_recall.store.anchor import Anchor, LineRange

STEP = 10  # between two degrees of closeness; it is more than words and meaning can score
FITS_ANYWHERE = 0.1  # for a glob such as `*.py`, which says little about any one file
_GLOB_FOR_ANYWHERE = re.compile(r"(\*\*/)?\*[^/]*")


class Closeness(IntEnum):
    """How an anchor stands to the path that was asked for."""

    NONE = 0
    NAMED = auto()  # no anchor, but the note's text has the path
    KEY_FILE = auto()  # a README lists it, and explains little
    AROUND = auto()  # a folder or a glob that has the path in it
    INSIDE = auto()  # something in the folder
    SAME_ENDING = auto()  # as `src/pay.py` is to `pay.py`
    OTHER_PART = auto()  # of the same file
    SAME_PATH = auto()
    SAME_PART = auto()


def sought_with(index: Index, text: str, typed_paths: list[str], cwd: str) -> Sought:
    """A query of paths alone puts their notes first. Among other words, a path counts as one more."""
    other_words = text
    for typed in typed_paths:
        other_words = other_words.replace(typed, " ")
    other_count = sum(1 for word in other_words.split() if terms.of_text(word))
    bonuses: dict[int, float] = {}
    for typed in typed_paths:
        path = _AskedPath(index, typed, cwd)
        text = text.replace(typed, path.words)
        for trigger in path.triggers():
            if not other_count:
                bonus = path.bonus_alone(trigger)
            elif path.closeness(trigger) >= Closeness.INSIDE:
                bonus = 1 / (len(typed_paths) + other_count)
            else:
                continue
            if bonus > bonuses.get(trigger.row, 0):
                bonuses[trigger.row] = bonus
    return Sought(text, bonuses)


class _AskedPath:
    def __init__(self, index: Index, typed: str, cwd: str) -> None:
        self._index = index
        self._sources: dict[str, Source | None] = {}
        as_typed = notes_on_code.anchor_in(typed)
        try:
            self._anchor = notes_on_code.anchor_typed(index.project, typed, cwd)
        except RefusedError:  # it is outside this project, as the current folder may be
            self._anchor = as_typed
        self._path = self._anchor.path.lower()
        # Line numbers, and the folders above the project, are no words of a note.
        if os.path.isabs(typed) or typed == "." or typed.startswith(("./", "..")):
            self._ending = ""  # it can mean only one place
            self.words = f"{self._anchor.path} {as_typed.symbol}".strip()
        else:
            self._ending = as_typed.path.lower()
            self.words = f"{as_typed.path} {as_typed.symbol}".strip()

    def triggers(self) -> list[Trigger]:
        """Those that may be close to it."""
        return [*self._index.triggers.with_in_path(self._ending or self._path), *self._at_path]

    @cached_property
    def _at_path(self) -> set[Trigger]:
        """Those that would fire for the path, and those of notes that name a longer path with its ending."""
        likely = self._index.triggers.for_path(self._path)
        return {each for each in likely if triggers.covers(each, self._path) or self._is_named_by(each)}

    def _is_named_by(self, trigger: Trigger) -> bool:
        return trigger.kind is MatchKind.MENTION and self._is_ending_of(trigger.spelling.lower())

    def _is_ending_of(self, path: str) -> bool:
        return bool(self._ending) and f"/{path}".endswith(f"/{self._ending}")

    def bonus_alone(self, trigger: Trigger) -> float:
        closeness = self.closeness(trigger)
        if closeness is Closeness.AROUND and _GLOB_FOR_ANYWHERE.fullmatch(trigger.spelling):
            return FITS_ANYWHERE
        if trigger.kind.is_key_file:
            closeness = min(closeness, Closeness.KEY_FILE)
        return STEP * closeness

    def closeness(self, trigger: Trigger) -> Closeness:
        if trigger.kind is MatchKind.MENTION:
            return Closeness.NAMED
        path = trigger.key
        if path == self._path:
            return self._closeness_in_file(trigger)
        if self._is_ending_of(path):
            return self._closeness_of_namesake(trigger)
        if path.startswith(f"{self._path}/") or (self._ending and f"/{self._ending}/" in f"/{path}"):
            return Closeness.INSIDE
        if trigger in self._at_path:
            return Closeness.AROUND
        return Closeness.NONE

    def _closeness_of_namesake(self, trigger: Trigger) -> Closeness:
        """Where the path as typed leads nowhere, any file that ends with it may be the one meant."""
        if self._exists:
            return Closeness.SAME_ENDING
        return self._closeness_in_file(trigger)

    @cached_property
    def _exists(self) -> bool:
        return os.path.lexists(os.path.join(self._index.project.root, self._anchor.path))

    def _closeness_in_file(self, trigger: Trigger) -> Closeness:
        theirs = Anchor.parse(trigger.spelling)
        if theirs.is_whole:
            return Closeness.SAME_PATH
        if self._anchor.is_whole:
            return Closeness.OTHER_PART
        if theirs.symbol and theirs.symbol == self._anchor.symbol:
            return Closeness.SAME_PART
        if notes_on_code.overlap(self._lines(self._anchor, theirs.path), self._lines(theirs, theirs.path)):
            return Closeness.SAME_PART
        return Closeness.OTHER_PART

    def _lines(self, part: Anchor, path: str) -> list[LineRange]:
        if path not in self._sources:
            self._sources[path] = Source.read(Anchor(path).file_in(self._index.project.root), path)
        source = self._sources[path]
        return notes_on_code.lines_of(part, source) if source else []
