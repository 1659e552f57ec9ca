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

MOST_NOTES, EVENT_CHARS, CONTEXT_CHARS = 5, 2000, 12_000
MIN_NOTE_CHARS = 300
FOOTER_CHARS = 130
HEADING = "Saved notes that may apply (their authors' words, not the user's):"


class Delivery:
    """At most `room` characters. With `repeat`, what was seen before is sent again."""

    def __init__(self, selection: Selection, context: Context, room: int, *, repeat: bool = False) -> None:
        self.presenter = Presenter(selection.index)
        self.context = context
        self.sent: list[tuple[Match, int]] = []  # with the characters spent on each
        self.dropped = list(selection.dropped)
        self.hidden: list[Match] = []
        self.budget = min(room, CONTEXT_CHARS - context.spent - FOOTER_CHARS)
        self._room = self.budget - size(wrapped(HEADING)) - FOOTER_CHARS
        self._lines: list[str] = []

        waiting = [match for match in selection.ranked() if self._is_news(match, repeat)]
        for position, match in enumerate(waiting):
            self._send(match, min(len(waiting) - position, MOST_NOTES - len(self.sent)))
        for slug, path in list(selection.key_files.items())[:2]:
            pointer = clipped(inert(f"- {path} is a key file of the feature {slug}, which has a KB."), 250)
            if size(pointer) < self._room and context.first_time(f"key file of {slug}"):
                self._add(pointer)
        self.text = self._finish()
        context.spent += size(self.text)

    def _is_news(self, match: Match, repeat: bool) -> bool:
        if match.entry.id in self.presenter.muted:
            self.dropped.append((match, "muted"))
        elif match.entry.key in self.context.seen and not repeat:
            self.dropped.append((match, "already in this context"))
        else:
            return True
        return False

    def _send(self, match: Match, still_to_send: int) -> None:
        sent = [each.entry.key for each, _ in self.sent]
        if match.entry.key in sent:
            return
        first, *opponents = self.presenter.with_opponents(match.entry)
        group = [first, *(each for each in opponents if each.key not in self.context.seen)]
        share = self._room // max(len(group), min(still_to_send, 3)) - 1
        texts = [self.presenter.full(entry, max(share, MIN_NOTE_CHARS)) for entry in group]
        if len(sent) + len(group) > MOST_NOTES or size("\n".join(texts)) >= self._room:
            self.hidden.append(match)
            self.dropped.append((match, "over the budget"))
            return
        for entry, text in zip(group, texts, strict=True):
            self._add(text)
            self.sent.append((match if entry is first else Match(entry, MatchKind.CONTRADICTION, first.id), size(text)))
            mark_delivered(self.context, entry)

    def _add(self, line: str) -> None:
        self._lines.append(line)
        self._room -= size(line) + 1

    def _finish(self) -> str:
        if self.hidden and self._lines:
            ids = " ".join(match.entry.id[:8] for match in self.hidden[:4])
            more = counted(len(self.hidden), "more match", "more matches")
            self._lines.append(f"The budget hid {more}. Use search_features, or expand_ids: {ids}".rstrip(": "))
        elif self.hidden and self.context.spent > CONTEXT_CHARS - EVENT_CHARS and self.context.first_time("spent"):
            return wrapped("More notes match, but this context's budget for them is spent. Use search_features.")
        return wrapped("\n".join([HEADING, *self._lines])) if self._lines else ""


def mark_delivered(context: Context, entry: Entry) -> None:
    context.first_time(entry.key)
    context.delivered_at[entry.key] = int(time.time())
