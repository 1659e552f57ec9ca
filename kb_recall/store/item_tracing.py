"""Which old item each item of one side is, though it may have been moved, reworded or split since."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from kb_recall.store import item_text
from kb_recall.store.item_text import UNKNOWN, gist
from kb_recall.store.readme import CONFLICT_MARK

REWORDED = 70  # how alike, out of 100, two texts must be to count as one item
LOOSELY_REWORDED = 60  # the same for their sets of words, when an item has left no other trace
MOST_LOOSE_PAIRS = 100_000  # among more, as after a rewrite of everything, a loose likeness is chance

Place = tuple[str, ...]  # the headings above a list
Lists = Mapping[Place, list[str]]  # the sources of one version's items


class ItemId(NamedTuple):
    """Stands for the same item in all three versions."""

    place: Place  # where an old item stood, or a new one stands
    number: int  # an old item's position; for a new one, how many with its words came before
    words: str = ""  # of a new item, so that what both sides added is one item

    @property
    def is_new(self) -> bool:
        return bool(self.words)


class TracedSide(NamedTuple):
    order: dict[Place, list[ItemId]]
    places: dict[ItemId, Place]
    texts: dict[ItemId, list[str]]  # one paragraph may have become several


class _Spot(NamedTuple):
    """Where an item stands on one side."""

    place: Place
    position: int


class _Unpaired(NamedTuple):
    """Old items that a side no longer has, and items of its own that may be what became of them."""

    gone: dict[ItemId, str]
    fresh: dict[_Spot, str]


class _Gap(NamedTuple):
    """A stretch of one list in which a side differs from the old version."""

    place: Place
    gone: dict[ItemId, str]
    fresh: dict[_Spot, str]


_Pairs = dict[_Spot, ItemId]


def trace(old: Lists, side: Lists, other_side: Lists) -> TracedSide:
    pairs = _Tracer(old, side, other_side).pairs()
    traced = TracedSide(order={}, places={}, texts={})
    for place, items in side.items():
        ids = _ids(place, items, pairs)
        traced.order[place] = list(dict.fromkeys(ids))
        for item_id, item in zip(ids, items, strict=True):
            traced.places[item_id] = place
            traced.texts.setdefault(item_id, []).append(item)
    return traced


def _ids(place: Place, items: list[str], pairs: _Pairs) -> list[ItemId]:
    ids = []
    added = Counter[str]()
    for position, name in enumerate(item_text.names(items)):
        item_id = pairs.get(_Spot(place, position))
        if item_id is None:
            item_id = ItemId(place, added[name], words=name or " ")
            added[name] += 1
        ids.append(item_id)
    return ids


class _Tracer:
    def __init__(self, old: Lists, side: Lists, other_side: Lists) -> None:
        self._old = old
        self._side = side
        self._other_gists = {place: {gist(item) for item in items} for place, items in other_side.items()}
        self._pairs: _Pairs = {}
        self._paired_ids: set[ItemId] = set()
        self._gaps: list[_Gap] = []

    def pairs(self) -> _Pairs:
        """On the surest evidence first."""
        self._pair_same_words_in_place()
        self._pair_same_words_elsewhere()
        for gap in self._gaps:
            self._record(_rewordings(self._unpaired_in(gap)))
        self._record(_copies_of_one_note(self._unpaired_anywhere()))
        self._record(_rewordings(self._unpaired_anywhere()))
        for gap in self._gaps:
            self._record(_in_their_place(self._unpaired_in(gap)))
        left = self._unpaired_anywhere()
        if len(left.gone) * len(left.fresh) <= MOST_LOOSE_PAIRS:
            self._record(_rewordings(left, loosely=True))
        return self._pairs

    def _record(self, pairs: _Pairs) -> None:
        self._pairs.update(pairs)
        self._paired_ids.update(pairs.values())

    def _pair_same_words_in_place(self) -> None:
        """What differs is kept as gaps, for the later steps."""
        for place in {**self._old, **self._side}:
            was = self._old.get(place, [])
            now = self._side.get(place, [])
            matcher = SequenceMatcher(None, [gist(item) for item in was], [gist(item) for item in now], autojunk=False)
            for action, start, end, new_start, new_end in matcher.get_opcodes():
                gone = {ItemId(place, at): was[at] for at in range(start, end)}
                fresh = {_Spot(place, at): now[at] for at in range(new_start, new_end)}
                if action == "equal":
                    self._record(dict(zip(fresh, gone, strict=True)))
                else:
                    self._gaps.append(_Gap(place, gone, fresh))

    def _pair_same_words_elsewhere(self) -> None:
        gone_by_gist = defaultdict(list)
        for gap in self._gaps:
            for item_id, was in gap.gone.items():
                gone_by_gist[gist(was)].append(item_id)
        for gap in self._gaps:
            for spot, item in gap.fresh.items():
                if item != CONFLICT_MARK and (moved := gone_by_gist[gist(item)]):
                    self._record({spot: moved.pop(0)})

    def _unpaired_in(self, gap: _Gap) -> _Unpaired:
        """What both sides added is no rewording, unless it is how both settled a conflict."""
        gone = {item_id: was for item_id, was in gap.gone.items() if item_id not in self._paired_ids}
        fresh = {spot: item for spot, item in gap.fresh.items() if spot not in self._pairs}
        if UNKNOWN not in gone.values():
            theirs = self._other_gists.get(gap.place, set())
            fresh = {spot: item for spot, item in fresh.items() if item == CONFLICT_MARK or gist(item) not in theirs}
        return _Unpaired(gone, fresh)

    def _unpaired_anywhere(self) -> _Unpaired:
        """Of the old items, only those that the other side changed too: for the rest, a move makes no difference."""
        kept_by_other_side = set[str]().union(*self._other_gists.values())
        unpaired = _Unpaired({}, {})
        for gap in self._gaps:
            gone, fresh = self._unpaired_in(gap)
            unpaired.fresh.update(fresh)
            for item_id, was in gone.items():
                if gist(was) not in kept_by_other_side:
                    unpaired.gone[item_id] = was
        return unpaired


def _rewordings(unpaired: _Unpaired, *, loosely: bool = False) -> _Pairs:
    """The most alike are paired first."""
    if not unpaired.gone or not unpaired.fresh:
        return {}
    pairs: _Pairs = {}
    free_ids = set(unpaired.gone)
    for item_id, spot in _alike(unpaired, loosely):
        if item_id in free_ids and spot not in pairs:
            pairs[spot] = item_id
            free_ids.remove(item_id)
    return pairs


def _alike(unpaired: _Unpaired, loosely: bool) -> list[tuple[ItemId, _Spot]]:
    """Old and new items that are alike enough, the most alike first."""
    from rapidfuzz import fuzz, process

    choices = {spot: item_text.without_origin(item) for spot, item in unpaired.fresh.items()}
    ranked = []
    for item_id, was in unpaired.gone.items():
        text = item_text.without_origin(was)
        if loosely:
            near = process.extract(text, choices, scorer=fuzz.token_set_ratio, score_cutoff=LOOSELY_REWORDED)
        else:
            near = process.extract(text, choices, scorer=fuzz.ratio, score_cutoff=REWORDED)
        ranked += [(-score, item_id, spot) for _, score, spot in near]
    return [(item_id, spot) for _, item_id, spot in sorted(ranked)]


def _copies_of_one_note(unpaired: _Unpaired) -> _Pairs:
    """Items that were promoted from the same note are one item, whatever they say."""
    gone_by_origin = {item_text.origin(was): item_id for item_id, was in unpaired.gone.items()}
    pairs = {}
    for spot, item in unpaired.fresh.items():
        origin = item_text.origin(item)
        if origin and origin in gone_by_origin:
            pairs[spot] = gone_by_origin.pop(origin)
    return pairs


def _in_their_place(unpaired: _Unpaired) -> _Pairs:
    """New items that stand where old ones stood. A comment or a task makes way without being reworded."""
    gone, fresh = unpaired
    replaced = [item_id for item_id, was in gone.items() if not was.startswith("<!--") and not item_text.is_task(was)]
    if not replaced or not fresh:
        return {}
    if len(replaced) == len(fresh):
        return dict(zip(fresh, replaced, strict=True))
    first = replaced[0]
    if item_text.is_listed(gone[first]):
        return {}
    pairs = {}
    spot = next(iter(fresh))
    while spot in fresh:  # one paragraph may have become several
        pairs[spot] = first
        spot = _Spot(spot.place, spot.position + 1)
    return pairs
