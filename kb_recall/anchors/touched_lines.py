"""The lines of a file that a read or an edit is about."""

from __future__ import annotations

from kb_recall.store.file_parts import LinesWith, Replacement, Slices

MOST_PLACES = 200  # a text that stands in more says nothing of where the work is
MOST_TRIED_LINES = 20


def in_slices(slices: Slices, line_count: int) -> list[int]:
    numbers = list(range(1, line_count + 1))
    for step in slices.steps:
        numbers = sorted({number for chosen in step for number in numbers[chosen]})
    return numbers


def with_sought(sought: LinesWith, text: str) -> list[int]:
    lower_case = text.lower()
    return [number for each in sought.texts for number in _lines_holding(each.lower(), lower_case)]


def replaced(edit: Replacement, text: str) -> list[int]:
    """Hosts forgive a model its spacing and small slips, so in the end a single line will do. Empty if none does."""
    old = edit.old.replace("\r\n", "\n").strip("\n")
    new = edit.new.replace("\r\n", "\n").strip("\n")
    if edit.below and (start := text.find(edit.below)) >= 0:
        return _first_below(old, new, text, start)
    if found := _lines_holding(old, text) or _lines_holding(new, text):
        return found
    longest_first = sorted((line.strip() for line in old.split("\n")), key=len, reverse=True)
    for line in longest_first[:MOST_TRIED_LINES]:
        if line and text.count(line) == 1:
            return _lines_holding(line, text)
    return []


def _first_below(old: str, new: str, text: str, start: int) -> list[int]:
    """Failing that, the line at `start` itself."""
    places = [(text.find(each, start), each) for each in (old, new) if each.strip()]
    offset, found = min((place for place in places if place[0] >= 0), default=(start, ""))
    return _lines_at(offset, found, text)


def _lines_holding(sought: str, text: str) -> list[int]:
    if not sought.strip() or text.count(sought) > MOST_PLACES:
        return []
    numbers = []
    offset = text.find(sought)
    while offset >= 0:
        numbers += _lines_at(offset, sought, text)
        offset = text.find(sought, offset + len(sought))
    return numbers


def _lines_at(offset: int, found: str, text: str) -> list[int]:
    first = text.count("\n", 0, offset) + 1
    return list(range(first, first + found.count("\n") + 1))
