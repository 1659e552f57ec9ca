"""Merging two versions of a README by front matter key, heading and item.

Nothing new is dropped, a removal stays removed, and where there is doubt both versions stay, marked.
"""

from __future__ import annotations

from typing import NamedTuple

from kb_recall.store import front_matter, item_merge, readme
from kb_recall.store.item_merge import Place
from kb_recall.store.readme import Readme

_LISTS = ("branches", "tickets")


class _Part(NamedTuple):
    """A heading, and what stands under it before the next one."""

    source: str
    heading: str
    items: list[str]


_Parts = dict[Place, _Part]


def merge(base: str, ours: str, theirs: str) -> str:
    if base == ours or not ours.strip():
        return theirs
    if theirs in (base, ours) or not theirs.strip():
        return ours
    old, one, other = map(readme.parse, (base, ours, theirs))
    body = _merge_bodies(old, one, other)
    fields, disputes = _merge_front_matter(old, one, other, body)
    gap = "\n" if one.lines[one.matter.end : one.matter.end + 1] == [""] else ""
    text = "\n".join(["---", *fields, "---", gap + body]) if fields else body
    return readme.with_items_added(text, "overview", disputes) if disputes else text


def _merge_bodies(old: Readme, one: Readme, other: Readme) -> str:
    was = _parts(old)
    mine, yours = (_under_old_names(was, _parts(side)) for side in (one, other))
    items = item_merge.merge(*({place: part.items for place, part in parts.items()} for parts in (was, mine, yours)))
    under: dict[Place, list[Place]] = {}
    for place in filter(None, item_merge.union(list(was), list(mine), list(yours))):
        under.setdefault(place[:-1], []).append(place)

    def text_of(place: Place) -> str:
        below = list(filter(None, map(text_of, under.get(place, []))))
        sides = [parts[place] for parts in (mine, yours) if place in parts]
        if place in was and len(sides) == 1 and not items[place] and not below:
            return ""
        return "\n\n".join(filter(None, [_merge_part(was.get(place), sides, items[place]), *below]))

    return text_of(()) + "\n"


def _merge_part(was: _Part | None, sides: list[_Part], items: list[str]) -> str:
    before = was.heading if was else ""
    changed = list(dict.fromkeys(side.heading for side in sides if side.heading != before))
    heading = next(filter(None, changed), "") if changed else before
    names = [each.partition("\n")[0].strip("# ") for each in changed if each]
    if before and len(set(names)) > 1:
        items = [*_dispute("heading", names), *items]
    typed = [side for side in sides if (side.heading, side.items) == (heading, items)]
    if typed:  # with its writer's spacing
        return next((side for side in typed if side != was), typed[0]).source
    return "\n\n".join(filter(None, [heading, readme.joined(items)]))


def _dispute(name: str, values: list[str]) -> list[str]:
    return readme.marked_conflict([f"- {name}: {' '.join(value.split())}" for value in values])


def _parts(document: Readme) -> _Parts:
    """By the headings that lead to each."""
    lines, start = document.lines, document.matter.end
    found: dict[Place, tuple[int, str, list[str]]] = {}

    def begin(above: Place, key: str, line: int, heading: str) -> Place:
        while (*above, key) in found:
            key += "#"
        found[*above, key] = line, heading, []
        return (*above, key)

    found[()] = start, f"# {document.title}" if document.title else "", []
    for section in document.sections:
        place = begin((), section.key, start, "\n".join(lines[start : section.start])) if section.key else ()
        path = [(2, place)]
        for item in section.items:
            if level := readme.heading_level(item.text):
                path = [step for step in path if step[0] < level]
                key = f"#{readme.section_key(item.text)}"
                path.append((level, begin(path[-1][1], key, item.start, document.source(item))))
            else:
                found[path[-1][1]][2].append(document.source(item))
        start = section.end
    ends = [*(line for line, _, _ in found.values()), len(lines)][1:]
    return {
        place: _Part("\n".join(lines[line:end]).strip("\n"), heading, items)
        for (place, (line, heading, items)), end in zip(found.items(), ends, strict=True)
    }


def _under_old_names(old: _Parts, new: _Parts) -> _Parts:
    """A new heading over most of what stood under a vanished one is that heading, renamed."""

    def content(parts: _Parts, top: Place) -> set[str]:
        return {item_merge.gist(item) for place in parts if place[: len(top)] == top for item in parts[place].items}

    places: dict[Place, Place] = {(): ()}
    for place in filter(None, new):
        above = places[place[:-1]]
        places[place] = (*above, place[-1])
        if places[place] not in old:
            for gone in (each for each in old if each and each[:-1] == above and (*place[:-1], each[-1]) not in new):
                was = content(old, gone)
                if was and 2 * len(was & content(new, place)) >= len(was) and gone not in places.values():
                    places[place] = gone
                    break
    return {places[place]: part for place, part in new.items()}


def _merge_front_matter(old: Readme, one: Readme, other: Readme, body: str) -> tuple[list[str], list[str]]:
    """Its lines, and the items that mark the values that both sides changed."""
    was, mine, yours = map(_front_matter_sources, (old, one, other))
    lines, disputes = [], []
    for key in item_merge.union(list(was), list(mine), list(yours)):
        before, ours, theirs = (each.matter.text(key) for each in (old, one, other))
        before = before or ("active" if key == "status" else "")  # how every feature starts
        source = mine.get(key)
        is_outdone = theirs not in (before, ours) and (ours == before or not (ours or key in _LISTS))
        if source == was.get(key) or is_outdone:
            source = yours.get(key)
        elif theirs in (before, ours):
            pass
        elif key in _LISTS or (source and isinstance(one.matter.fields[key].value, list)):
            listed, kept, added = (each.matter.items(key) for each in (old, one, other))
            values = [each for each in dict.fromkeys(kept + added) if each not in listed or each in {*kept} & {*added}]
            source = f"{key}: {front_matter.render(values)}"
        elif theirs and (before or not (key == "name" or (key == "summary" and theirs in body))):
            # Of a feature that was created twice, either name will do, and the overview has both summaries.
            disputes += _dispute(key, [ours, theirs])
        lines += [source] if source else []
    return lines, disputes


def _front_matter_sources(document: Readme) -> dict[str, str]:
    """Each field's lines by its key, and each comment by its own text."""
    lines = document.lines[: document.matter.end]
    found = {at: (line, line) for at, line in enumerate(lines) if line.startswith("#")}
    for key, field in document.matter.fields.items():
        found = {at: entry for at, entry in found.items() if not field.start <= at < field.end}
        found[field.start] = key, "\n".join(lines[field.start : field.end])
    return dict(found[at] for at in sorted(found))
