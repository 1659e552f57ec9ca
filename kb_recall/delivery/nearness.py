"""Notes on the code that is being read or edited come first. Those on other code in its file wait for their turn."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from kb_recall.delivery.code_in_view import CodeInView
from kb_recall.delivery.focus import Focus
from kb_recall.index.records import Entry
from kb_recall.search.triggers import Match
from kb_recall.store.file_parts import FilePart
from kb_recall.store.project import Project

MOST_FILES = 3  # each may have to be parsed


class Nearness(IntEnum):
    ANCHORED_HERE = auto()
    NAMES_THIS_CODE = auto()  # in its text, though its trigger is the whole file
    GENERAL = auto()  # about the whole file, or triggered by something else
    CODE_NOT_FOUND = auto()
    ANCHORED_ELSEWHERE = auto()


class Placed(NamedTuple):
    match: Match
    nearness: Nearness
    overlap: float = 0

    @property
    def order(self) -> tuple[int, float]:
        return self.nearness, -self.overlap

    @property
    def may_be_elsewhere(self) -> bool:
        is_here = self.nearness is Nearness.ANCHORED_HERE
        return self.match.is_on_a_part and not is_here and not self.match.entry.flags.guard


class Views:
    """What an event shows of each file that has notes."""

    def __init__(self, project: Project, focus: Focus, matches: list[Match]) -> None:
        self._words = set(re.findall(r"\w+", focus.words))
        self._by_entry: dict[str, list[Match]] = defaultdict(list)
        for match in matches:
            self._by_entry[match.entry.key].append(match)
        self._views = _views(project, focus.parts, matches)

    def sorted_out(
        self, ranked: list[Match], hints: list[Match], *, is_sparing: bool
    ) -> tuple[list[Match], list[Match]]:
        """Those to send, the nearest first, and those on other code.

        A hint is sent only if its code is in view. With `is_sparing`, so is any note on a part of a file but a guard.
        """
        placed = [self._nearest(match, has_rivals=len(ranked) > 1) for match in ranked]
        for hint in hints:
            each = self._placed(hint, has_rivals=False)
            if each.nearness is Nearness.ANCHORED_HERE:
                placed.append(each)
        placed.sort(key=lambda each: each.order)
        nearest = []
        elsewhere = []
        for each in placed:
            if each.nearness is Nearness.ANCHORED_ELSEWHERE or (is_sparing and each.may_be_elsewhere):
                elsewhere.append(each.match)
            else:
                nearest.append(each.match)
        return nearest, elsewhere

    def names_for(self, match: Match) -> list[str]:
        """Of the symbols in view in the file that triggered it."""
        view = self._view_of(match)
        return sorted(view.names) if view else []

    def _view_of(self, match: Match) -> CodeInView | None:
        view = self._views.get(match.path)
        return view if view and view.is_known else None

    def _nearest(self, best: Match, has_rivals: bool) -> Placed:
        own = [best, *self._by_entry[best.entry.key]]
        placed = [self._placed(match, has_rivals) for match in own]
        return min(placed, key=lambda each: (each.order, each.may_be_elsewhere))

    def _placed(self, match: Match, has_rivals: bool) -> Placed:
        is_anchored = match.is_on_a_part
        view = self._view_of(match) if is_anchored or has_rivals else None
        if is_anchored and not view and _own_name(match) in self._words:
            return Placed(match, Nearness.ANCHORED_HERE)
        if not view:
            return Placed(match, Nearness.GENERAL)
        if not is_anchored:
            is_named = _names_any(match.entry, view.names)
            return Placed(match, Nearness.NAMES_THIS_CODE if is_named else Nearness.GENERAL)
        code = view.whereabouts(match)
        if overlap := view.overlap(code.spans):
            return Placed(match, Nearness.ANCHORED_HERE, overlap)
        if not code.is_certain or match.entry.flags.guard:  # a guard holds for all of its file
            return Placed(match, Nearness.CODE_NOT_FOUND)
        return Placed(match, Nearness.ANCHORED_ELSEWHERE)


def _views(project: Project, parts: Sequence[FilePart], matches: list[Match]) -> dict[str, CodeInView]:
    """By path from the project's root. A file that is also meant as a whole has none."""
    by_file: dict[str, list[FilePart]] = defaultdict(list)
    for part in parts:
        by_file[os.path.normpath(part.path)].append(part)
    views: dict[str, CodeInView] = {}
    for file, own_parts in by_file.items():
        locators = [part.locator for part in own_parts if part.locator]
        path = project.relative(file, project.root)
        own_matches = [match for match in matches if match.path == path]
        if path and own_matches and len(locators) == len(own_parts) and len(views) < MOST_FILES:
            views[path] = CodeInView(project, file, locators, own_matches)
    return views


def _own_name(match: Match) -> str:
    """Of the symbol that it is anchored to, without its class. Empty for a passage."""
    return re.split(r"[.:#]", match.cause.partition("::")[2])[-1]


def _names_any(entry: Entry, names: set[str]) -> bool:
    """A name such as `run` counts only where it is written as code."""
    text = f"{entry.title}\n{entry.body}"
    for name in names:
        if name not in text:
            continue
        is_plain_word = name.isalpha() and name[1:] == name[1:].lower()
        word = re.escape(name)
        pattern = rf"[`.:]{word}\b|\b{word}[`(]" if is_plain_word else rf"\b{word}\b"
        if re.search(pattern, text):
            return True
    return False
