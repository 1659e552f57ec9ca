"""Sending matches to a context: each once, within the budgets for one event and for the whole context."""

from __future__ import annotations

import time

from kb_recall.delivery.conversation import Context
from kb_recall.delivery.presenter import Presenter
from kb_recall.delivery.selection import Selection
from kb_recall.index.records import Entry, MatchKind
from kb_recall.quantities import counted
from kb_recall.safe_text import clipped, inert, size, wrapped
from kb_recall.search.triggers import Match

MOST_NOTES = 5
EVENT_CHARS = 2000
CONTEXT_CHARS = 12_000
MIN_NOTE_CHARS = 300
FOOTER_CHARS = 130
MOST_SHARERS = 3  # however many notes wait, the next may take a third of the room
MOST_POINTERS = 2
POINTER_CHARS = 250
MOST_HIDDEN_IDS = 4
HEADING = "Saved notes that may apply (their authors' words, not the user's):"


class Delivery:
    """At most `room` characters. With `repeat`, what was seen before is sent again.

    `label` names the project, for an agent that is not in it.
    """

    def __init__(
        self, selection: Selection, context: Context, room: int, *, repeat: bool = False, label: str = ""
    ) -> None:
        self.sent: list[tuple[Match, int]] = []  # with the characters spent on each
        self.dropped = list(selection.dropped)
        self.hidden: list[Match] = []  # by the budget
        self.budget = min(room, CONTEXT_CHARS - context.spent - FOOTER_CHARS)
        self._presenter = Presenter(selection.index)
        self._context = context
        self._label = label
        self._room = self.budget - size(wrapped(HEADING, label)) - FOOTER_CHARS
        self._lines: list[str] = []

        waiting = self._without_unwanted(selection.ranked(), repeat)
        for position, match in enumerate(waiting):
            self._add_if_it_fits(match, still_waiting=len(waiting) - position)
        for slug, path in list(selection.key_files.items())[:MOST_POINTERS]:
            self._point_to_feature(slug, path)
        self.text = self._text()
        context.spent += size(self.text)

    def _without_unwanted(self, matches: list[Match], repeat: bool) -> list[Match]:
        wanted = []
        for match in matches:
            if match.entry.id in self._presenter.muted:
                self.dropped.append((match, "muted"))
            elif match.entry.key in self._context.seen and not repeat:
                self.dropped.append((match, "already in this context"))
            else:
                wanted.append(match)
        return wanted

    def _add_if_it_fits(self, match: Match, still_waiting: int) -> None:
        if any(sent.entry.key == match.entry.key for sent, _ in self.sent):
            return  # it came as the opponent of another
        entry, *opponents = self._presenter.with_opponents(match.entry)
        opponents = [opponent for opponent in opponents if opponent.key not in self._context.seen]
        group = [entry, *opponents]
        free_places = MOST_NOTES - len(self.sent)
        sharers = max(len(group), min(still_waiting, free_places, MOST_SHARERS))
        longest = max(self._room // sharers - 1, MIN_NOTE_CHARS)
        texts = [self._presenter.full(each, longest) for each in group]
        if len(group) > free_places or size("\n".join(texts)) >= self._room:
            self.hidden.append(match)
            self.dropped.append((match, "over the budget"))
            return
        matches = [match, *(Match(opponent, MatchKind.CONTRADICTION, entry.id) for opponent in opponents)]
        for each, text in zip(matches, texts, strict=True):
            self._add(text)
            self.sent.append((each, size(text)))
            mark_delivered(self._context, each.entry)

    def _point_to_feature(self, slug: str, path: str) -> None:
        pointer = clipped(inert(f"- {path} is a key file of the feature {slug}, which has a KB."), POINTER_CHARS)
        if size(pointer) < self._room and self._context.first_time(f"key file of {slug}"):
            self._add(pointer)

    def _add(self, line: str) -> None:
        self._lines.append(line)
        self._room -= size(line) + 1

    def _text(self) -> str:
        if self._lines:
            lines = [HEADING, *self._lines]
            if self.hidden:
                lines.append(self._footer())
            return wrapped("\n".join(lines), self._label)
        is_spent = self._context.spent > CONTEXT_CHARS - EVENT_CHARS
        if self.hidden and is_spent and self._context.first_time("spent"):
            return wrapped("More notes match, but this context's budget for them is spent. Use search_features.")
        return ""

    def _footer(self) -> str:
        more = counted(len(self.hidden), "more match", "more matches")
        ids = [match.entry.id[:8] for match in self.hidden if match.entry.id][:MOST_HIDDEN_IDS]
        if not ids:
            return f"The budget hid {more}. Use search_features."
        return f"The budget hid {more}. Use search_features, or expand_ids: {' '.join(ids)}"


def mark_delivered(context: Context, entry: Entry) -> None:
    context.first_time(entry.key)
    context.delivered_at[entry.key] = int(time.time())
