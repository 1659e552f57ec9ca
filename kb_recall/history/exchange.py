"""The exchange around a passage that a search found."""

from __future__ import annotations

import re
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.hosts.readers.turns import TurnKind
from kb_recall.index.history.database import HistoryIndex
from kb_recall.index.history.records import KEY_BYTES, HistoryPassage
from kb_recall.safe_text import size

EXCHANGE_CHARS = 6000
BYLINE_CHARS = 30  # what a passage costs besides its text
MOST_NEIGHBOURS = 200
SHORTEST_ID = 4
END = ":end"
_PASSAGE_ID = re.compile(rf"p([0-9a-f]{{{2 * KEY_BYTES}}})")


class Exchange(NamedTuple):
    centre: HistoryPassage
    passages: list[HistoryPassage | None]  # in order; None stands for some that were left out
    earlier: HistoryPassage | None  # the nearest that are not shown, from which to read on
    later: HistoryPassage | None


def passage_id(passage: HistoryPassage) -> str:
    if passage.is_commit:
        return passage.source[:12]
    return f"p{passage.key:0{2 * KEY_BYTES}x}"


def passage_named(history: HistoryIndex, name: str) -> HistoryPassage:
    """By its own id. A conversation's id or a commit's hash, or the start of either, gives its first passage.

    With `:end` after it, it gives the last that was said.
    """
    name = name.strip().removeprefix("[").removesuffix("]")
    if name.endswith(END):
        first = passage_named(history, name.removesuffix(END))
        return next(iter(history.passages.last_words(first.source)), first)
    if (key := _PASSAGE_ID.fullmatch(name)) and (passage := history.passages.with_key(int(key[1], 16))):
        return passage
    sources = history.passages.sources_starting(name, most=2)
    if name in sources:
        return history.passages.first_of(name)
    if not sources or len(name) < SHORTEST_ID:
        raise RefusedError("The history has nothing with that id. Its transcript may have been deleted; search again.")
    if len(sources) > 1:
        raise RefusedError("Several conversations or commits have an id that starts so. Give more of it.")
    return history.passages.first_of(sources[0])


def around(history: HistoryIndex, centre: HistoryPassage, chars: int = EXCHANGE_CHARS) -> Exchange:
    """The request that led to it comes first in the budget, and then whatever stands nearest."""
    before = _worth_showing(history.passages.before(centre, MOST_NEIGHBOURS))
    after = _worth_showing(history.passages.after(centre, MOST_NEIGHBOURS))
    request = None
    if not _is_request(centre):
        request = next(filter(_is_request, before), None)
    room = chars - _cost([centre])
    if request:
        room -= _cost([request])
    shown_before = _fitting(before, max(room // 2, room - _cost(after)))
    shown_after = _fitting(after, room - _cost(shown_before))
    passages: list[HistoryPassage | None] = [*reversed(shown_before), centre, *shown_after]
    earlier = _first_beyond(before, shown_before)
    if request and request not in shown_before:
        gap = [] if request == earlier else [None]
        passages = [request, *gap, *passages]
    return Exchange(centre, passages, earlier, _first_beyond(after, shown_after))


def _worth_showing(passages: list[HistoryPassage]) -> list[HistoryPassage]:
    return [passage for passage in passages if passage.kind != TurnKind.READ]


def _is_request(passage: HistoryPassage) -> bool:
    return passage.kind == TurnKind.PROMPT


def _cost(passages: list[HistoryPassage]) -> int:
    return sum(size(passage.text) + BYLINE_CHARS for passage in passages)


def _fitting(nearest_first: list[HistoryPassage], room: int) -> list[HistoryPassage]:
    fitting = []
    for passage in nearest_first:
        room -= _cost([passage])
        if room < 0:
            break
        fitting.append(passage)
    return fitting


def _first_beyond(nearest_first: list[HistoryPassage], shown: list[HistoryPassage]) -> HistoryPassage | None:
    return next(iter(nearest_first[len(shown) :]), None)
