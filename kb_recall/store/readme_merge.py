"""Merging two versions of a README by front matter key, heading and item.

Nothing new is dropped, a removal stays removed, and where there is doubt both versions stay, marked.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from itertools import groupby, pairwise
from typing import NamedTuple

from kb_recall.store import front_matter_merge, item_merge, markdown, readme
from kb_recall.store.item_text import gist
from kb_recall.store.item_tracing import Lists, Place
from kb_recall.store.readme import Readme

_TOP: Place = ()  # the title, and what stands above the first section
_SECTION_LEVEL = 2


class _Division(NamedTuple):
    """A heading, and what stands under it before the next one."""

    heading: str
    items: list[str]
    source: str  # all of it, as typed


_Divisions = dict[Place, _Division]


def merge(base: str, ours: str, theirs: str) -> str:
    if base == ours or not ours.strip():
        return theirs
    if theirs in (base, ours) or not theirs.strip():
        return ours
    old_readme = readme.parse(base)
    our_readme = readme.parse(ours)
    their_readme = readme.parse(theirs)

    body = _BodyMerge(old_readme, our_readme, their_readme).text_of(_TOP) + "\n"
    matter = front_matter_merge.merge(old_readme, our_readme, their_readme, body)
    text = _with_front_matter(matter.lines, body, spaced_like=our_readme)
    disputes = [item for name, values in matter.disputes for item in _dispute_items(name, values)]
    if disputes:
        return readme.with_items_added(text, "overview", disputes)
    return text


def _with_front_matter(fields: list[str], body: str, spaced_like: Readme) -> str:
    if not fields:
        return body
    lines = ["---", *fields, "---"]
    body_lines = spaced_like.lines[spaced_like.matter.end :]
    if body_lines[:1] == [""]:
        lines.append("")
    return "\n".join([*lines, body])


def _dispute_items(name: str, values: list[str]) -> list[str]:
    return readme.marked_conflict([f"- {name}: {' '.join(value.split())}" for value in values])


class _BodyMerge:
    def __init__(self, old: Readme, ours: Readme, theirs: Readme) -> None:
        self._old = _divisions(old)
        self._ours = _under_old_names(self._old, _divisions(ours))
        self._theirs = _under_old_names(self._old, _divisions(theirs))
        self._items = item_merge.merge(_lists(self._old), _lists(self._ours), _lists(self._theirs))
        self._children: dict[Place, list[Place]] = defaultdict(list)
        for place in item_merge.union(list(self._old), list(self._ours), list(self._theirs)):
            if place != _TOP:
                self._children[place[:-1]].append(place)
        self._order_new_sections()

    def _order_new_sections(self) -> None:
        """Where each side added a section at one spot, neither says which is first, so the usual order does."""
        added_by_one = (self._ours.keys() ^ self._theirs.keys()) - self._old.keys()
        sections: list[Place] = []
        for is_added, neighbours in groupby(self._children[_TOP], key=added_by_one.__contains__):
            run = list(neighbours)
            if is_added:
                ours = [place for place in run if place in self._ours]
                theirs = [place for place in run if place in self._theirs]
                run = list(heapq.merge(ours, theirs, key=lambda place: readme.usual_position(place[0])))
            sections += run
        self._children[_TOP] = sections

    def text_of(self, place: Place) -> str:
        """The merged heading, its items, and the headings below it."""
        below = markdown.paragraphs(*(self.text_of(child) for child in self._children[place]))
        sides = [side[place] for side in (self._ours, self._theirs) if place in side]
        items = self._items[place]
        one_side_removed_it = place in self._old and len(sides) == 1
        if one_side_removed_it and not items and not below:
            return ""
        return markdown.paragraphs(_merge_division(self._old.get(place), sides, items), below)


def _lists(divisions: _Divisions) -> Lists:
    return {place: division.items for place, division in divisions.items()}


def _merge_division(old: _Division | None, sides: list[_Division], items: list[str]) -> str:
    """`items` are merged already."""
    old_heading = old.heading if old else ""
    new_headings = [side.heading for side in sides if side.heading != old_heading]
    heading = old_heading
    if new_headings:
        heading = new_headings[0] or new_headings[-1]  # a new title outlives the other side's removal of the old one
    if old_heading:
        items = _heading_dispute(new_headings) + items
    if side := _side_with(heading, items, old, sides):
        return side.source  # with its writer's spacing
    return markdown.paragraphs(heading, readme.joined(items))


def _heading_dispute(new_headings: list[str]) -> list[str]:
    """The items that show both names, if each side chose its own."""
    names = [heading.partition("\n")[0].strip("# ") for heading in new_headings if heading]
    if len(set(names)) < 2:
        return []
    return _dispute_items("heading", names)


def _side_with(heading: str, items: list[str], old: _Division | None, sides: list[_Division]) -> _Division | None:
    """A side that has just this heading and these items. Of two, one that changed the spacing."""
    matching = [side for side in sides if side.heading == heading and side.items == items]
    if not matching:
        return None
    respaced = [side for side in matching if side != old]
    return (respaced or matching)[0]


def _divisions(document: Readme) -> _Divisions:
    """By the headings that lead to each."""
    divider = _Divider(document)
    for item in document.sections[0].items:
        divider.add(item)
    for above, section in pairwise(document.sections):
        heading = "\n".join(document.lines[above.end : section.start])
        divider.open_section(section.key, heading, above.end)
        for item in section.items:
            divider.add(item)
    return divider.divisions()


class _Divider:
    """Sorts a README's items under their headings, from the top down."""

    def __init__(self, document: Readme) -> None:
        self._document = document
        self._starts = {_TOP: document.matter.end}
        self._headings = {_TOP: f"# {document.title}" if document.title else ""}
        self._items: dict[Place, list[str]] = {_TOP: []}
        self._open = {_SECTION_LEVEL: _TOP}  # the place at each level of heading that we are under

    def open_section(self, key: str, heading: str, line: int) -> None:
        self._open = {_SECTION_LEVEL: self._begin(_TOP, key, heading, line)}

    def add(self, item: readme.Item) -> None:
        source = self._document.source(item)
        level = readme.heading_level(item.text)
        if not level:
            self._items[self._innermost()].append(source)
            return
        self._open = {outer: place for outer, place in self._open.items() if outer < level}
        key = f"#{readme.section_key(item.text)}"
        self._open[level] = self._begin(self._innermost(), key, source, item.start)

    def divisions(self) -> _Divisions:
        lines = self._document.lines
        ends = [*list(self._starts.values())[1:], len(lines)]
        divisions = {}
        for (place, start), end in zip(self._starts.items(), ends, strict=True):
            source = "\n".join(lines[start:end]).strip("\n")
            divisions[place] = _Division(self._headings[place], self._items[place], source)
        return divisions

    def _innermost(self) -> Place:
        return self._open[max(self._open)]

    def _begin(self, parent: Place, key: str, heading: str, line: int) -> Place:
        while (*parent, key) in self._starts:  # the same heading again
            key += "#"
        place = (*parent, key)
        self._starts[place] = line
        self._headings[place] = heading
        self._items[place] = []
        return place


def _under_old_names(old: _Divisions, side: _Divisions) -> _Divisions:
    """A new heading over most of what stood under a vanished one is that heading, renamed."""
    old_names = {_TOP: _TOP}
    for place in side:
        if place != _TOP:
            old_names[place] = _old_name(place, old, side, old_names)
    return {old_names[place]: division for place, division in side.items()}


def _old_name(place: Place, old: _Divisions, side: _Divisions, old_names: dict[Place, Place]) -> Place:
    """`old_names` are those of the side's places before this one."""
    parent = old_names[place[:-1]]
    same_name = (*parent, place[-1])
    if same_name in old:
        return same_name
    old_siblings = [each for each in old if each != _TOP and each[:-1] == parent]
    for sibling in old_siblings:
        is_still_there = (*place[:-1], sibling[-1]) in side
        if is_still_there or not _has_most_of(_content(side, place), _content(old, sibling)):
            continue
        if sibling not in old_names.values():
            return sibling
    return same_name


def _content(divisions: _Divisions, top: Place) -> set[str]:
    """The gists of the items under a heading, however deep."""
    below = [division for place, division in divisions.items() if place[: len(top)] == top]
    return {gist(item) for division in below for item in division.items}


def _has_most_of(content: set[str], old_content: set[str]) -> bool:
    return bool(old_content) and 2 * len(content & old_content) >= len(old_content)
