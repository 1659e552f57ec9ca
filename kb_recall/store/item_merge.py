"""Merging lists of markdown items: each old item is followed to where it is on either side, and to what it says now."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TypeVar

from kb_recall.store import item_text
from kb_recall.store.item_text import UNKNOWN, gist, words
from kb_recall.store.item_tracing import ItemId, Lists, Place, TracedSide, trace
from kb_recall.store.readme import CONFLICT_MARK, VERSION_COUNT, marked_conflict

Key = TypeVar("Key", bound=Hashable)

_TABLE_HEADER_LINES = 2


def merge(old: Lists, ours: Lists, theirs: Lists) -> dict[Place, list[str]]:
    old = {
        place: _with_settled_conflicts_as_one(items, ours.get(place, []), theirs.get(place, []))
        for place, items in old.items()
    }
    our_side = trace(old, ours, theirs)
    their_side = trace(old, theirs, ours)
    return {place: _merge_list(place, old, our_side, their_side) for place in {**ours, **theirs}}


def union(old: Sequence[Key], ours: Sequence[Key], theirs: Sequence[Key]) -> list[Key]:
    """All that either side has, in the order of the side that changed the order."""
    common = set(old) & set(ours) & set(theirs)
    old_order = [key for key in old if key in common]
    we_reordered = [key for key in ours if key in common] != old_order
    they_reordered = [key for key in theirs if key in common] != old_order
    if they_reordered and not we_reordered:
        return _woven(theirs, ours)
    return _woven(ours, theirs)


def _woven(leading: Sequence[Key], other: Sequence[Key]) -> list[Key]:
    """`leading`, with each key that only `other` has put before the key that follows it there."""
    known = set(leading)
    before: dict[Key, list[Key]] = {}
    waiting: list[Key] = []
    for key in other:
        if key in known:
            before[key] = waiting
            waiting = []
        else:
            waiting.append(key)
    woven: list[Key] = []
    for key in leading:
        woven += before.get(key, ())
        woven.append(key)
    return woven + waiting


def _with_settled_conflicts_as_one(old: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    """A conflict that both sides settled counts as one item, which each replaced with its choice."""
    if CONFLICT_MARK not in old:
        return old
    our_names = set(item_text.names(ours))
    their_names = set(item_text.names(theirs))
    items = []
    is_in_settled_conflict = False
    for item, name in zip(old, item_text.names(old), strict=True):
        if item == CONFLICT_MARK:
            is_in_settled_conflict = name not in our_names and name not in their_names
            if is_in_settled_conflict:
                items.append(UNKNOWN)
        elif name in our_names and name in their_names:
            is_in_settled_conflict = False
        if not is_in_settled_conflict:
            items.append(item)
    return items


def _merge_list(place: Place, old: Lists, ours: TracedSide, theirs: TracedSide) -> list[str]:
    old_ids = [ItemId(place, at) for at in range(len(old.get(place, [])))]
    items = []
    for item_id in union(old_ids, ours.order.get(place, []), theirs.order.get(place, [])):
        if _destination(item_id, ours, theirs) != place:
            continue
        was = "" if item_id.is_new else old[item_id.place][item_id.number]
        items += _merge_item(was, ours.texts.get(item_id, []), theirs.texts.get(item_id, []))
    return _without_doubled_marks(items)


def _destination(item_id: ItemId, ours: TracedSide, theirs: TracedSide) -> Place:
    """Where a side moved the item to. If both did, ours decides."""
    for side in (ours, theirs):
        place = side.places.get(item_id, item_id.place)
        if place != item_id.place:
            return place
    return item_id.place


def _without_doubled_marks(items: list[str]) -> list[str]:
    kept: list[str] = []
    for item in items:
        if item != CONFLICT_MARK or kept[-1:] != [CONFLICT_MARK]:
            kept.append(item)
    return kept


def _merge_item(was: str, ours: list[str], theirs: list[str]) -> list[str]:
    """What one item becomes. A side has no text for it if it removed it, and several if it split it."""
    if not ours or not theirs:
        return _after_removal(was, ours or theirs)
    if ours == [was]:
        return theirs
    old_words = words(was)
    our_words = words("\n".join(ours))
    their_words = words("\n".join(theirs))
    if their_words in (old_words, our_words):
        return ours
    if our_words == old_words:
        return theirs
    if gist(our_words) == gist(their_words):  # the same task, which one of them has done
        we_ticked_it = our_words > their_words  # `[x]` sorts after `[ ]`
        return ours if we_ticked_it else theirs
    return _merged_by_pieces(was, ours, theirs) or _as_conflict(ours + theirs)


def _merged_by_pieces(was: str, ours: list[str], theirs: list[str]) -> list[str]:
    """As when each side changed another row of a table. Empty if the pieces conflict too."""
    if len(ours) > 1 or len(theirs) > 1 or not item_text.can_merge_by_pieces([was, *ours, *theirs]):
        return []
    pieces = merge(_as_lists(was), _as_lists(ours[0]), _as_lists(theirs[0]))[()]
    if CONFLICT_MARK in pieces:
        return []
    return ["\n".join(pieces)]


def _as_lists(item: str) -> Lists:
    return {(): item_text.pieces(item)}


def _as_conflict(versions: list[str]) -> list[str]:
    """Each wording once, and without the marks of an earlier conflict."""
    wordings = {words(text): text for text in versions}.values()
    return marked_conflict([text for text in wordings if text != CONFLICT_MARK and not VERSION_COUNT.fullmatch(text)])


def _after_removal(was: str, kept: list[str]) -> list[str]:
    """Only new words outlive the other side's removal."""
    if gist("\n".join(kept)) == gist(was):
        return []
    if len(kept) == 1 and item_text.is_table(was) and item_text.is_table(kept[0]):
        return _only_new_rows(was, kept[0])
    return kept


def _only_new_rows(old_table: str, table: str) -> list[str]:
    old_rows = {gist(row) for row in old_table.split("\n")}
    lines = table.split("\n")
    new_rows = [row for row in lines[_TABLE_HEADER_LINES:] if gist(row) not in old_rows]
    if not new_rows:
        return []
    return ["\n".join(lines[:_TABLE_HEADER_LINES] + new_rows)]
