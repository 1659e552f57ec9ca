"""Merging two versions of a README by front matter key, section and item. It never fails, and drops nothing new."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from kb_recall.store import front_matter, readme
from kb_recall.store.readme import CONFLICT_MARK, Readme

_LISTS = ("branches", "tickets")


def merge(base: str, ours: str, theirs: str) -> str:
    if base == ours or not ours.strip():
        return theirs
    if theirs in (base, ours) or not theirs.strip():
        return ours
    old, one, other = map(readme.parse, (base, ours, theirs))
    old_parts, our_parts, their_parts = _parts(old), _parts(one), _parts(other)
    sections = []
    for key in _union(list(our_parts), list(their_parts)):
        was, mine, yours = (parts.get(key, _Part("", "", [])) for parts in (old_parts, our_parts, their_parts))
        if mine.source in (was.source, yours.source) or yours.source == was.source:
            sections.append(yours.source if mine.source == was.source else mine.source)
        else:
            heading = (yours.heading if mine.heading == was.heading else mine.heading) or mine.heading or yours.heading
            items = readme.joined(_merge_items(was.items, mine.items, yours.items))
            sections.append("\n\n".join(filter(None, [heading, items])))
    head = "".join(f"{line}\n" for line in (one.lines[: one.matter.end] or other.lines[: other.matter.end]))
    head += "\n" if head and one.lines[one.matter.end : one.matter.end + 1] == [""] else ""
    return _merge_front_matter(head + "\n\n".join(filter(None, sections)) + "\n", old, one, other)


class _Part(NamedTuple):
    source: str
    heading: str
    items: list[str]


def _parts(document: Readme) -> dict[tuple[str, int], _Part]:
    """Each section by its key, and by its number among those with that key."""
    parts, seen, start = {}, Counter[str](), document.matter.end
    for section in document.sections:
        source = "\n".join(document.lines[start : section.end]).strip("\n")
        heading = "\n".join(document.lines[start : section.start]) if section.key else ""
        heading = heading or (f"# {document.title}" if document.title else "")
        parts[section.key, seen[section.key]] = _Part(source, heading, [document.source(i) for i in section.items])
        seen[section.key] += 1
        start = section.end
    return parts


def _union(ours: Sequence[tuple[str, int]], theirs: Sequence[tuple[str, int]]) -> list[tuple[str, int]]:
    """Our order, with each of their new sections after the one that it follows for them."""
    merged, at = list(ours), 0
    for key in theirs:
        if key not in merged:
            merged.insert(at, key)
        at = merged.index(key) + 1
    return merged


def _merge_front_matter(text: str, old: Readme, one: Readme, other: Readme) -> str:
    for key in dict.fromkeys([*one.matter.fields, *other.matter.fields]):
        was, mine, yours = (each.matter.text(key) for each in (old, one, other))
        if yours in (was, mine):
            continue
        if mine == was or (not mine and key not in _LISTS):
            field = other.matter.fields.get(key)
            text = front_matter.with_lines(text, key, other.lines[field.start : field.end] if field else [])
        elif key in _LISTS or isinstance(one.matter.fields[key].value, list):
            before, ours, theirs = (each.matter.items(key) for each in (old, one, other))
            kept = [
                each for each in dict.fromkeys(ours + theirs) if each not in before or (each in ours and each in theirs)
            ]
            text = front_matter.with_field(text, key, kept)
        elif yours and not was and key == "name":  # created twice: two names for one thing are no dispute
            continue
        elif yours and (was or f"\n{yours}\n" not in text):
            versions = [f"- {key}: {' '.join(value.split())}" for value in (mine, yours)]
            text = readme.with_items_added(text, "overview", [*([CONFLICT_MARK] if was else []), *versions])
    return text


class _Changes(NamedTuple):
    """What one side did to a list of items."""

    became: dict[int, str]  # by an old item's position: its text now, absent if it was removed
    added: dict[int, list[str]]  # by the position of the old item that they precede


def _changes(old: list[str], new: list[str]) -> _Changes:
    changes = _Changes({}, {})
    old_keys, new_keys = list(map(_words, old)), list(map(_words, new))
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old_keys, new_keys, False).get_opcodes():
        if kind == "equal":
            changes.became.update(zip(range(start, end), new[new_start:new_end], strict=True))
            continue
        gone = [at for at in range(start, end) if old_keys[at] not in new_keys]
        fresh = [item for item in new[new_start:new_end] if _words(item) not in old_keys and item != CONFLICT_MARK]
        for at, item in _rewrites(old, gone, fresh).items():
            changes.became[at] = item
        rewritten = [changes.became[at] for at in gone if at in changes.became]
        changes.added[end] = [item for item in new[new_start:new_end] if item not in rewritten]
    # An item that was only moved is still there.
    moved = [
        at for at, key in enumerate(old_keys) if at not in changes.became and old_keys.count(key) <= new_keys.count(key)
    ]
    for at in moved:
        for items in changes.added.values():
            if twin := next((item for item in items if _words(item) == old_keys[at]), None):
                items.remove(twin)
                changes.became[at] = twin
                break
    return changes


def _rewrites(old: list[str], gone: list[int], fresh: list[str]) -> dict[int, str]:
    """Which new item is which old one, reworded."""
    if len(gone) == len(fresh) == 1:
        return {gone[0]: fresh[0]}
    from rapidfuzz import process

    pairs: dict[int, str] = {}
    for at in gone:
        unpaired = [item for item in fresh if item not in pairs.values()]
        if best := process.extractOne(old[at], unpaired, score_cutoff=70):
            pairs[at] = best[0]
    return pairs


def _merge_items(old: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    mine, yours, merged = _changes(old, ours), _changes(old, theirs), []
    # What both added stands once. A mark belongs to the versions under it, so it goes or stays with them.
    ours_too = set(map(_words, ours)) - set(map(_words, old)) - {CONFLICT_MARK}
    for at in range(len(old) + 1):
        added = [item for item in yours.added.get(at, []) if _words(item) not in ours_too]
        merged += mine.added.get(at, []) + (added if added != [CONFLICT_MARK] or CONFLICT_MARK not in ours else [])
        if at < len(old):
            merged += _merge_item(old[at], mine.became.get(at), yours.became.get(at))
    return merged


def _merge_item(was: str, mine: str | None, yours: str | None) -> list[str]:
    changed = [each for each in (mine, yours) if each is not None and _words(each) != _words(was)]
    if not changed:
        return [mine] if mine is not None and yours is not None else []
    if len(changed) == 1 or _words(changed[0]) == _words(changed[1]):
        return changed[:1]  # a rewrite outlives the other side's removal: it is new text
    if "\n" in was and not was.lstrip().startswith(("```", "~~~")):
        lines = _merge_items(*(each.split("\n") for each in (was, *changed)))
        if CONFLICT_MARK not in lines:  # different rows of a table, or lines of a paragraph
            return ["\n".join(lines)]
    return [CONFLICT_MARK, *changed]


def _words(item: str) -> str:
    """An item without what a formatter would change."""
    return " ".join(re.sub(r"^\s*(?:[*+]|\d+[.)]) ", "- ", item).split())
