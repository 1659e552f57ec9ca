"""The marker lines that git leaves around a conflict, and the two sides between them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

CONFLICT_ADVICE = "{} has git conflict markers. Run `recall sync`, which keeps both sides."

_OPENING = "<<<<<<<"
_DIVIDER = "======="
_CLOSING = ">>>>>>>"
_CONFLICT = re.compile(r"^<{7}(?: .*)?$(?s:.*?)(?:^>{7}(?: .*)?$\n?|\Z)", re.MULTILINE)
_MARKER = re.compile(r"^(?:[<>|]{7,9}(?: .*)?|={7})$", re.MULTILINE)  # a conflict within a conflict has longer ones
_ANCESTOR_MARKER = re.compile(r"\|{7}(?: .*)?")
# What git writes after the closing marker: a ref, a commit and its subject, or a stash. A quotation has other words.
_CLOSING_AS_GIT_WRITES_IT = re.compile(r">{7} (?:\S+|(?:parent of )?[0-9a-f]{7,}\b.*|Stashed changes)")
_HEADING_OR_RULE = re.compile(r"#{1,6} .*|---")
_FENCE = re.compile(r"```|~~~")
_MOST_LINES_SEARCHED = 50  # for the start of a side whose opening marker is gone
_COMPARED_CHARS = 200
_ALIKE = 0.6


class Sides(NamedTuple):
    ours: str
    theirs: str


def has_conflict(text: str) -> bool:
    text = with_openings_restored(text)
    return _OPENING in text and bool(_CONFLICT.search(text))


def blanked(text: str) -> str:
    """Both sides of any conflict, with the marker lines emptied so that line numbers hold."""
    if not has_conflict(text):
        return text
    lines = text.split("\n")
    for unopened in list(_unopened_conflicts(lines)):
        for at in range(unopened.ours_end, unopened.end):
            lines[at] = _MARKER.sub("", lines[at])
    return _CONFLICT.sub(lambda conflict: _MARKER.sub("", conflict[0]), "\n".join(lines))


def sides(text: str) -> Sides:
    """The whole text as each side of its conflicts has it."""
    text = with_openings_restored(text)
    ours = _CONFLICT.sub(lambda conflict: _sides_of_one(conflict[0]).ours, text)
    theirs = _CONFLICT.sub(lambda conflict: _sides_of_one(conflict[0]).theirs, text)
    return Sides(ours, theirs)


def _sides_of_one(conflict: str) -> Sides:
    ours: list[str] = []
    ancestor: list[str] = []  # git's diff3 style puts it between the sides
    theirs: list[str] = []
    side = ours
    for line in conflict.removesuffix("\n").split("\n"):
        if not _MARKER.fullmatch(line):
            side.append(line + "\n")
        elif line == _DIVIDER:
            side = theirs
        elif line.startswith("|") and side is ours:
            side = ancestor
    return Sides("".join(ours), "".join(theirs))


class _Unopened(NamedTuple):
    """The lines of a conflict whose opening marker was deleted by hand."""

    earliest_start: int  # after the conflict above
    ours_end: int
    divider: int
    end: int


def with_openings_restored(text: str) -> str:
    """`text` with an opening marker, at a guess, in each conflict that has lost its own."""
    if _CLOSING not in text:
        return text
    lines = text.split("\n")
    for conflict in list(_unopened_conflicts(lines)):
        start = _likely_start(lines, conflict)
        lines[start] = f"{_OPENING}\n{lines[start]}"
    return "\n".join(lines)


def _unopened_conflicts(lines: list[str]) -> Iterator[_Unopened]:
    """A divider alone is a heading's underline. It takes a closing marker too, and both outside a code block."""
    after_last_conflict = 0
    divider = None
    is_opened = is_in_code = False
    for at, line in enumerate(lines):
        if line.startswith(_OPENING):
            is_opened = True
        elif is_opened:
            if line.startswith(_CLOSING):
                is_opened = False
                divider = None
                after_last_conflict = at + 1
        elif _FENCE.match(line):
            is_in_code = not is_in_code
        elif is_in_code:
            continue
        elif line == _DIVIDER:
            divider = at
        elif divider is not None and _is_closing_marker(lines, at):
            ours_end = _end_of_ours(lines, after_last_conflict, divider)
            yield _Unopened(after_last_conflict, ours_end, divider, at + 1)
            divider = None
            after_last_conflict = at + 1


def _is_closing_marker(lines: list[str], at: int) -> bool:
    if not _CLOSING_AS_GIT_WRITES_IT.fullmatch(lines[at]):
        return False
    neighbours = [lines[at - 1], *lines[at + 1 : at + 2]]
    is_in_deep_quotation = any(line.startswith(">>") for line in neighbours)
    return not is_in_deep_quotation


def _end_of_ours(lines: list[str], earliest: int, divider: int) -> int:
    for at in reversed(range(earliest, divider)):
        if _ANCESTOR_MARKER.fullmatch(lines[at]):
            return at
    return divider


def _likely_start(lines: list[str], conflict: _Unopened) -> int:
    """Our side starts at the line most like the first of theirs, or else is as long as theirs.

    A wrong guess marks too much or too little as conflicting. It never drops a line, since our side has them all.
    """
    theirs = [line for line in lines[conflict.divider + 1 : conflict.end - 1] if line.strip()]
    if not theirs:
        return conflict.ours_end
    candidates = _lines_above(lines, conflict, past_headings=bool(_HEADING_OR_RULE.fullmatch(theirs[0])))
    if not candidates:
        return conflict.ours_end
    likeness = {at: _likeness(lines[at], theirs[0]) for at in candidates}
    most_alike = max(candidates, key=lambda at: likeness[at])
    if likeness[most_alike] >= _ALIKE:
        return most_alike
    return candidates[: len(theirs)][-1]


def _lines_above(lines: list[str], conflict: _Unopened, *, past_headings: bool) -> list[int]:
    """Those with text that may belong to our side, the nearest first."""
    earliest = max(conflict.earliest_start, conflict.ours_end - _MOST_LINES_SEARCHED)
    found = []
    for at in reversed(range(earliest, conflict.ours_end)):
        if _HEADING_OR_RULE.fullmatch(lines[at]) and not past_headings:
            break
        if lines[at].strip():
            found.append(at)
    return found


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one[:_COMPARED_CHARS], other[:_COMPARED_CHARS]).ratio()
