"""Merging lists of markdown items: each old item is followed to where it is on either side, and to what it says now."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple, TypeVar

from kb_recall.store.readme import CONFLICT_MARK

Place = tuple[str, ...]  # the headings above a list
Lists = Mapping[Place, list[str]]
Key = TypeVar("Key", bound=Hashable)

REWORDED = 70  # how alike, out of 100, two texts must be to count as one item
_SETTLED = "\0"
_BULLET = r"(?:[-*+]|\d+[.)]) "
_TICK = re.compile(r"^- \[[ x]\] ")
_TABLE = re.compile(r"\|.*\n[-|: ]+$", re.MULTILINE)
# A table's rows, and a list item's bold title, nested bullets and comments. A wrapped sentence is never cut.
_PIECE_END = re.compile(rf"\n(?=\||[ \t]+(?:{_BULLET}|<!--))|(?<=\*\*)\n")


class _Id(NamedTuple):
    place: Place
    number: int  # an old item's position; for a new one, how many with its words came before
    words: str = ""  # of a new item, so that what both sides added is one item


class _Side(NamedTuple):
    order: dict[Place, list[_Id]]
    place: dict[_Id, Place]
    texts: dict[_Id, list[str]]  # one paragraph may have become several


def merge(old: Lists, ours: Lists, theirs: Lists) -> dict[Place, list[str]]:
    old = {place: _reopened(items, ours.get(place, []), theirs.get(place, [])) for place, items in old.items()}
    mine, yours = _follow(old, ours, theirs), _follow(old, theirs, ours)
    merged = {}
    for place in {**ours, **theirs}:
        orders = [side.order.get(place, []) for side in (mine, yours)]
        items = []
        for each in union([_Id(place, at) for at in range(len(old.get(place, [])))], *orders):
            now = [side.place[each] for side in (mine, yours) if each in side.place]
            if place == next((moved for moved in now if moved != each.place), each.place):
                was = "" if each.words else old[each.place][each.number]
                items += _merge_item(was, mine.texts.get(each, []), yours.texts.get(each, []))
        merged[place] = [item for at, item in enumerate(items) if items[at : at + 2] != [CONFLICT_MARK] * 2]
    return merged


def union(old: Sequence[Key], ours: Sequence[Key], theirs: Sequence[Key]) -> list[Key]:
    """All that either side has, in the order of the side that changed the order."""
    common = set(old) & set(ours) & set(theirs)
    was, mine, yours = ([key for key in keys if key in common] for keys in (old, ours, theirs))
    first, second = (theirs, ours) if mine == was != yours else (ours, theirs)
    known, waiting, before = set(first), list[Key](), {}
    for key in second:
        if key in known:
            before[key], waiting = waiting, []
        else:
            waiting.append(key)
    return [each for key in first for each in (*before.get(key, ()), key)] + waiting


def _reopened(old: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    """A conflict that both sides settled counts as one item, which each replaced with its choice."""
    if CONFLICT_MARK not in old:
        return old
    mine, yours = (set(_marked(side)) for side in (ours, theirs))
    items, is_version = [], False
    for item, name in zip(old, _marked(old), strict=True):
        is_version = is_version and item != CONFLICT_MARK and not (name in mine and name in yours)
        if item == CONFLICT_MARK and name not in mine and name not in yours:
            items.append(_SETTLED)
            is_version = True
        elif not is_version:
            items.append(item)
    return items


def _marked(items: list[str]) -> list[str]:
    """Each item's gist. Conflict marks are all alike, so each is known by the version under it."""
    gists = [*map(gist, items), ""]
    return [gists[at] + gists[at + 1] * (item == CONFLICT_MARK) for at, item in enumerate(items)]


def _follow(old: Lists, new: Lists, other: Lists) -> _Side:
    """Which old item each of one side's items is: the same words in place, then elsewhere, then other words."""
    found: dict[tuple[Place, int], _Id] = {}
    gaps, missing = [], defaultdict(list)
    for place in {**old, **new}:
        was, now = ([*map(gist, lists.get(place, []))] for lists in (old, new))
        for kind, start, end, new_start, new_end in SequenceMatcher(None, was, now, False).get_opcodes():
            gone, fresh = [_Id(place, at) for at in range(start, end)], range(new_start, new_end)
            if kind == "equal":
                found.update(zip(((place, at) for at in fresh), gone, strict=True))
                continue
            gaps.append((place, gone, fresh))
            for each in gone:
                missing[was[each.number]].append(each)
    for place, _, fresh in gaps:
        for at in fresh:
            if new[place][at] != CONFLICT_MARK and (moved := missing[gist(new[place][at])]):
                found[place, at] = moved.pop(0)
    kept, theirs_too = set(found.values()), {place: set(map(gist, items)) for place, items in other.items()}
    for place, gone, fresh in gaps:
        before = {each: old[place][each.number] for each in gone if each not in kept}
        after = {at: new[place][at] for at in fresh if (place, at) not in found}
        if _SETTLED not in before.values():
            common = theirs_too.get(place, set()) - {gist(CONFLICT_MARK)}
            after = {at: item for at, item in after.items() if gist(item) not in common}
        found.update({(place, at): each for at, each in _rewrites(before, after).items()})
    side, seen = _Side({}, {}, {}), Counter[tuple[Place, str]]()
    for place, items in new.items():
        ids = []
        for at, (item, name) in enumerate(zip(items, _marked(items), strict=True)):
            ids.append(found.get((place, at)) or _Id(place, seen[place, name], name or " "))
            seen[place, name] += (place, at) not in found
            side.place[ids[-1]] = place
            side.texts.setdefault(ids[-1], []).append(item)
        side.order[place] = list(dict.fromkeys(ids))
    return side


def _rewrites(gone: dict[_Id, str], fresh: dict[int, str]) -> dict[int, _Id]:
    """Which new items stand for which old ones: the most alike first, then whatever took an item's place."""
    if not gone or not fresh:
        return {}
    from rapidfuzz import fuzz, process

    scores = [
        (-score, each, at)
        for each, was in gone.items()
        for _, score, at in process.extract(was, fresh, scorer=fuzz.ratio, score_cutoff=REWORDED)
    ]
    pairs, unpaired = dict[int, _Id](), dict(gone)
    for _, each, at in sorted(scores):
        if each in unpaired and at not in pairs:
            pairs[at] = each
            del unpaired[each]
    # A comment or a task makes way for other text without being reworded.
    lost = [each for each, was in unpaired.items() if not was.startswith("<!--") and not _TICK.match(_words(was))]
    left = [at for at in fresh if at not in pairs]
    if lost and left:
        if len(lost) == len(left):
            pairs.update(zip(left, lost, strict=True))
        elif not re.match(_BULLET, gone[lost[0]]):
            run = takewhile(lambda at: at in fresh and at not in pairs, range(left[0], left[-1] + 1))
            pairs.update(dict.fromkeys(run, lost[0]))
    return pairs


def _merge_item(was: str, mine: list[str], yours: list[str]) -> list[str]:
    if not mine or not yours:
        return _after_removal(was, mine or yours)
    old, one, other = (_words("\n".join(texts)) for texts in ([was], mine, yours))
    if other in (old, one):
        return yours if mine == [was] else mine
    if one == old:
        return yours
    if gist(one) == gist(other):  # the same task, which one of them has done
        return mine if one > other else yours
    if len(mine) == len(yours) == 1 and _has_pieces([was, *mine, *yours]):
        versions: list[Lists] = [{(): _PIECE_END.split(text)} for text in (was, *mine, *yours)]
        pieces = merge(*versions)[()]
        if CONFLICT_MARK not in pieces:
            return ["\n".join(pieces)]
    return [CONFLICT_MARK, *{_words(text): text for text in mine + yours if text != CONFLICT_MARK}.values()]


def _after_removal(was: str, kept: list[str]) -> list[str]:
    """Only new words outlive the other side's removal."""
    if gist("\n".join(kept)) == gist(was):
        return []
    if len(kept) == 1 and _TABLE.match(was) and _TABLE.match(kept[0]):
        lines, removed = kept[0].split("\n"), set(map(gist, was.split("\n")))
        rows = [row for row in lines[2:] if gist(row) not in removed]
        return ["\n".join(lines[:2] + rows)] if rows else []
    return kept


def _has_pieces(texts: list[str]) -> bool:
    is_list = all(re.match(_BULLET, text) and "```" not in text and "~~~" not in text for text in texts)
    return (is_list and any(map(_PIECE_END.search, texts))) or all(map(_TABLE.match, texts))


def _words(item: str) -> str:
    """An item without what a formatter would change."""
    text = re.sub(r"^- \[X\]", "- [x]", re.sub(rf"^{_BULLET}", "- ", " ".join(item.split())))
    return re.sub(r" ?\| ?", "|", re.sub(r"-{2,}", "-", text)) if text.startswith("|") else text


def gist(item: str) -> str:
    """What makes an item the same one: its words, ticked or not."""
    return _TICK.sub("- [ ] ", _words(item))
