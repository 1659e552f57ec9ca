"""Merging lists of markdown items: each old item is followed to where it is on either side, and to what it says now."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, TypeVar

from kb_recall.store.readme import CONFLICT_MARK, VERSION_COUNT, marked_conflict

Place = tuple[str, ...]  # the headings above a list
Lists = Mapping[Place, list[str]]
Key = TypeVar("Key", bound=Hashable)

REWORDED = 70  # how alike, out of 100, two texts must be to count as one item
LOOSELY_REWORDED = 60  # the same for their sets of words, when an item has left no other trace
MOST_LOOSE_PAIRS = 100_000  # among more, as after a rewrite of everything, a loose likeness is chance
UNKNOWN = "\ufffc"  # stands in an old version for text that each side replaced with its own
_ORIGIN = re.compile(r"<!-- from:(\w+).*")
_BULLET = r"(?:[-*+]|\d+[.)]) "
_TICK = re.compile(r"^- \[[ x]\] ")
_TABLE = re.compile(r"\|.*\n[-|: ]+$", re.MULTILINE)
# A table's rows, and a list item's bold title, nested bullets and comments. A wrapped sentence is never cut.
_PIECE_END = re.compile(rf"\n(?=\||[ \t]+(?:{_BULLET}|<!--))|(?<=\*\*)\n")


class _Id(NamedTuple):
    place: Place
    number: int  # an old item's position; for a new one, how many with its words came before
    words: str = ""  # of a new item, so that what both sides added is one item


_Spot = tuple[Place, int]  # where an item stands on one side


class _Gap(NamedTuple):
    """A stretch of one list in which a side differs from the old version."""

    place: Place
    gone: dict[_Id, str]
    fresh: dict[_Spot, str]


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
            items.append(UNKNOWN)
            is_version = True
        elif not is_version:
            items.append(item)
    return items


def _marked(items: list[str]) -> list[str]:
    """Each item's gist. Conflict marks are all alike, so each is known by the version under it."""
    gists = [*map(gist, items), ""]
    return [gists[at] + gists[at + 1] * (item == CONFLICT_MARK) for at, item in enumerate(items)]


def _follow(old: Lists, new: Lists, other: Lists) -> _Side:
    """Which old item each of one side's items is."""
    found = _Tracing(old, new, other).found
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


class _Tracing:
    """Pairs one side's items with the old ones, on the surest evidence first. `found` is the result."""

    def __init__(self, old: Lists, new: Lists, other: Lists) -> None:
        self.old, self.new = old, new
        self.found: dict[_Spot, _Id] = {}
        self._traced: set[_Id] = set()
        self._gaps: list[_Gap] = []
        self._other_gists = {place: set(map(gist, items)) for place, items in other.items()}

        self._same_words_in_place()
        self._same_words_elsewhere()
        for gap in self._gaps:
            self._record(_alike(*self._untraced(gap), loosely=False))
        self._record(_copies_of_one_note(*self._untraced_anywhere()))
        self._record(_alike(*self._untraced_anywhere(), loosely=False))
        for gap in self._gaps:
            self._record(_in_their_place(*self._untraced(gap)))
        gone, fresh = self._untraced_anywhere()
        if len(gone) * len(fresh) <= MOST_LOOSE_PAIRS:
            self._record(_alike(gone, fresh, loosely=True))

    def _record(self, pairs: dict[_Spot, _Id]) -> None:
        self.found.update(pairs)
        self._traced.update(pairs.values())

    def _same_words_in_place(self) -> None:
        for place in {**self.old, **self.new}:
            was, now = ([*map(gist, lists.get(place, []))] for lists in (self.old, self.new))
            for kind, start, end, new_start, new_end in SequenceMatcher(None, was, now, False).get_opcodes():
                gone = {_Id(place, at): self.old[place][at] for at in range(start, end)}
                fresh = {(place, at): self.new[place][at] for at in range(new_start, new_end)}
                if kind == "equal":
                    self._record(dict(zip(fresh, gone, strict=True)))
                else:
                    self._gaps.append(_Gap(place, gone, fresh))

    def _same_words_elsewhere(self) -> None:
        missing = defaultdict(list)
        for gap in self._gaps:
            for each, was in gap.gone.items():
                missing[gist(was)].append(each)
        for gap in self._gaps:
            for spot, item in gap.fresh.items():
                if item != CONFLICT_MARK and (moved := missing[gist(item)]):
                    self._record({spot: moved.pop(0)})

    def _untraced_anywhere(self) -> tuple[dict[_Id, str], dict[_Spot, str]]:
        """Of the old items, only those that the other side changed too: for the rest, a move makes no difference."""
        unchanged = set[str]().union(*self._other_gists.values())
        all_gone, all_fresh = {}, {}
        for gone, fresh in map(self._untraced, self._gaps):
            all_gone.update({each: was for each, was in gone.items() if gist(was) not in unchanged})
            all_fresh.update(fresh)
        return all_gone, all_fresh

    def _untraced(self, gap: _Gap) -> tuple[dict[_Id, str], dict[_Spot, str]]:
        """What both sides added is no rewording, unless it is how both settled a conflict."""
        gone = {each: was for each, was in gap.gone.items() if each not in self._traced}
        fresh = {spot: item for spot, item in gap.fresh.items() if spot not in self.found}
        if UNKNOWN not in gone.values():
            theirs = self._other_gists.get(gap.place, set())
            fresh = {spot: item for spot, item in fresh.items() if item == CONFLICT_MARK or gist(item) not in theirs}
        return gone, fresh


def _alike(gone: dict[_Id, str], fresh: dict[_Spot, str], *, loosely: bool) -> dict[_Spot, _Id]:
    """Which new items are rewordings of which old ones, the most alike first."""
    if not gone or not fresh:
        return {}
    from rapidfuzz import fuzz, process

    scorer = fuzz.token_set_ratio if loosely else fuzz.ratio
    least = LOOSELY_REWORDED if loosely else REWORDED
    choices = {spot: _ORIGIN.sub("", item) for spot, item in fresh.items()}
    scores = []
    for each, was in gone.items():
        near = process.extract(_ORIGIN.sub("", was), choices, scorer=scorer, score_cutoff=least)
        scores += [(-score, each, spot) for _, score, spot in near]
    pairs: dict[_Spot, _Id] = {}
    unpaired = set(gone)
    for _, each, spot in sorted(scores):
        if each in unpaired and spot not in pairs:
            pairs[spot] = each
            unpaired.remove(each)
    return pairs


def _copies_of_one_note(gone: dict[_Id, str], fresh: dict[_Spot, str]) -> dict[_Spot, _Id]:
    """Items that were promoted from the same note are one item, whatever they say."""
    by_origin = {origin[1]: each for each, was in gone.items() if (origin := _ORIGIN.search(was))}
    pairs = {}
    for spot, item in fresh.items():
        if (origin := _ORIGIN.search(item)) and origin[1] in by_origin:
            pairs[spot] = by_origin.pop(origin[1])
    return pairs


def _in_their_place(gone: dict[_Id, str], fresh: dict[_Spot, str]) -> dict[_Spot, _Id]:
    """New items that stand where old ones stood. A comment or a task makes way without being reworded."""
    lost = [each for each, was in gone.items() if not was.startswith("<!--") and not _TICK.match(_words(was))]
    if not lost or not fresh:
        return {}
    if len(lost) == len(fresh):
        return dict(zip(fresh, lost, strict=True))
    if re.match(_BULLET, gone[lost[0]]):
        return {}
    pairs = {}
    place, at = next(iter(fresh))
    while (place, at) in fresh:  # one paragraph may have become several
        pairs[place, at] = lost[0]
        at += 1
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
    wordings = {_words(text): text for text in mine + yours}.values()
    return marked_conflict([text for text in wordings if text != CONFLICT_MARK and not VERSION_COUNT.fullmatch(text)])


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
