"""Putting one README's items into another, each under the section and the subheading that it had."""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.store import readme


class PlacedItem(NamedTuple):
    item: readme.Item
    source: str
    section: str
    heading: str  # of its section
    subheading: str  # as written; empty if it stands under none

    @property
    def identity(self) -> tuple[str, ...]:
        """The same words under another subheading may be about something else."""
        return self.section, self.subheading, self.item.origin, " ".join((self.item.text or self.source).split())


def of(text: str) -> list[PlacedItem]:
    """Comments too. What stands above the first section counts as the overview, as it does when it is delivered."""
    document = readme.parse(text)
    found = []
    for section in document.sections:
        subheading = ""
        for item in readme.whole_items(document, section):
            if readme.heading_level(item.text):
                subheading = item.text.strip()
            key = section.key or "overview"
            found.append(PlacedItem(item, document.source(item).rstrip(), key, section.heading, subheading))
    return found


def added(text: str, arriving: list[PlacedItem]) -> str:
    """Without those that `text` has already."""
    present = of(text)
    identities = {each.identity for each in present}
    promoted = {(each.item.origin, each.item.note.digest) for each in present if each.item.origin}
    new = [
        each
        for each in arriving
        if each.identity not in identities
        and (each.item.origin, each.item.note.digest) not in promoted
        and not readme.heading_level(each.item.text)
    ]
    for _, group in groupby(new, key=lambda each: (each.section, each.subheading)):
        text = _with_group(text, list(group))
    if not {each.identity for each in new} <= {each.identity for each in of(text)}:
        raise RefusedError("Nothing was moved: one of the READMEs has an unclosed code fence or comment. Close it.")
    return text


def _with_group(text: str, group: list[PlacedItem]) -> str:
    """They share a section and a subheading."""
    place = group[0]
    sources = [each.source for each in group]
    document = readme.parse(text)
    section = next((each for each in document.sections if each.key == place.section), None)
    subheadings = [item for item in section.items if readme.heading_level(item.text)] if section else []
    names = ["", *(item.text.strip() for item in subheadings)]
    if place.subheading not in names:
        return readme.with_items_added(text, place.section, [place.subheading, *sources], place.heading)
    if following := subheadings[names.index(place.subheading) :]:
        above_it = readme.joined([*sources, document.source(following[0])])
        return readme.with_items_replaced(text, [(following[0], above_it)])
    return readme.with_items_added(text, place.section, sources, place.heading)
