"""Sending matches to a context: each once, within the budgets for one event and for the whole context."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from kb_recall.delivery.conversation import Context
from kb_recall.delivery.presenter import Presenter
from kb_recall.delivery.selection import Selection
from kb_recall.index.records import Entry, MatchKind
from kb_recall.quantities import counted
from kb_recall.safe_text import CUT_MARK, clipped, inert, size, wrapped
from kb_recall.search.triggers import Match

if TYPE_CHECKING:
    from kb_recall.delivery.focus import Focus
    from kb_recall.delivery.nearness import Views

MOST_NOTES = 5
EVENT_CHARS = 2000
CONTEXT_CHARS = 12_000
SPARING_CHARS = 6000  # once a context has had these, a note on a symbol or passage waits until its code is in view
MIN_NOTE_CHARS = 300
MIN_LINE_CHARS = 30
FOOTER_CHARS = 130
MOST_SHARERS = 3  # however many notes wait, the next may take a third of the room
MOST_POINTERS = 2
POINTER_CHARS = 250
MOST_HIDDEN_IDS = 4
HEADING = "Saved notes that may apply (their authors' words, not the user's):"
CUT_ADVICE = "[…] marks a cut. For a whole note: load_feature_context with expand_ids."


class Delivery:
    """At most `room` characters. With `repeat`, what was seen before is sent again.

    `label` names the project, for an agent that is not in it.
    """

    def __init__(
        self,
        selection: Selection,
        context: Context,
        room: int,
        find_focus: Callable[[], Focus],
        *,
        repeat: bool = False,
        label: str = "",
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
        self._selection = selection
        self._find_focus = find_focus
        self._has_cut = False

        waiting = self._nearest_first(self._without_unwanted(selection.ranked(), repeat), repeat)
        for position, match in enumerate(waiting):
            self._add_if_it_fits(match, waiting[position + 1 : position + MOST_NOTES])
        for slug, path in list(selection.key_files.items())[:MOST_POINTERS]:
            self._point_to_feature(slug, path)
        self.text = self._text()
        context.spent += size(self.text)

    def _without_unwanted(self, matches: list[Match], repeat: bool) -> list[Match]:
        wanted = []
        for match in matches:
            if match.entry.id in self._presenter.muted:
                self.dropped.append((match, "muted"))
            elif match.entry.key in self._context.seen and not repeat and not self._has_unseen_match(match.entry):
                self.dropped.append((match, "already in this context"))
            else:
                wanted.append(match)
        return wanted

    def _has_unseen_match(self, entry: Entry) -> bool:
        """A note that was cut comes once more, if what is now asked is in the part that was left out."""
        if entry.key not in self._context.cut:
            return False
        if not any(match.entry.key == entry.key and not match.path for match in self._selection.matches):
            return False  # a file asks nothing of it
        from kb_recall.delivery import excerpts

        return excerpts.has_unseen_match(entry, self._focus.words, self._context.cut[entry.key])

    @cached_property
    def _focus(self) -> Focus:
        return self._find_focus()

    @cached_property
    def _views(self) -> Views:
        from kb_recall.delivery.nearness import Views  # most events have no note on a file to send

        selection = self._selection
        return Views(selection.index.project, self._focus, selection.matches + selection.hints)

    def _nearest_first(self, wanted: list[Match], repeat: bool) -> list[Match]:
        """Without those on other code in the file, which cost nothing now and come when that code is in view."""
        hints = self._without_unwanted(self._selection.hints, repeat)
        keys = {match.entry.key for match in wanted}
        of_files = [match for match in self._selection.matches if match.path and match.entry.key in keys] + hints
        can_matter = any(match.is_on_a_part or len(wanted) > 1 for match in of_files)
        if not can_matter:
            return wanted
        is_sparing = self._context.spent > SPARING_CHARS
        nearest, elsewhere = self._views.sorted_out(wanted, hints, is_sparing=is_sparing)
        self.dropped += [(match, "about other code in this file") for match in elsewhere]
        return nearest

    def _add_if_it_fits(self, match: Match, next_waiting: list[Match]) -> None:
        if any(sent.entry.key == match.entry.key for sent, _ in self.sent):
            return  # it came as the opponent of another
        entry, *opponents = self._presenter.with_opponents(match.entry)
        opponents = [opponent for opponent in opponents if opponent.key not in self._context.seen]
        group = [entry, *opponents]
        free_places = MOST_NOTES - len(self.sent)
        if len(group) > free_places or self._room < MIN_LINE_CHARS:
            self._hide(match)
            return
        longest = self._longest(len(group), next_waiting[: free_places - 1])
        texts = [self._presenter.full(each, longest) for each in group]
        is_cut = any(text.endswith(CUT_MARK) for text in texts)
        advice_chars = size(CUT_ADVICE) + 1 if is_cut and not self._has_cut else 0
        if is_cut:
            longest = max(longest - advice_chars // len(group), MIN_NOTE_CHARS)
            texts = [self._excerpt(each, longest, match) for each in group]
        if size("\n".join(texts)) + advice_chars >= self._room:
            self._hide(match)
            return
        self._room -= advice_chars
        self._has_cut |= is_cut
        matches = [match, *(Match(opponent, MatchKind.CONTRADICTION, entry.id) for opponent in opponents)]
        for each, text in zip(matches, texts, strict=True):
            self._send(each, text)

    def _longest(self, group_size: int, next_waiting: list[Match]) -> int:
        """What each note of a group may take: an equal share, or what the next ones will leave."""
        sharers = max(group_size, min(1 + len(next_waiting), MOST_SHARERS))
        share = max(self._room // sharers - 1, MIN_NOTE_CHARS)
        needed = sum(size(self._presenter.full(match.entry, share)) + 1 for match in next_waiting)
        return max(share, (self._room - needed) // group_size - 1)

    def _excerpt(self, entry: Entry, longest: int, match: Match) -> str:
        names = self._views.names_for(match) if match.path else []
        words = " ".join([self._focus.words, *names])
        if match.kind is MatchKind.KEYWORD:  # the rest of the event need have nothing to do with the note
            words = match.cause
        return self._presenter.excerpt(entry, longest, words=words, path=match.path)

    def _hide(self, match: Match) -> None:
        self.hidden.append(match)
        self.dropped.append((match, "over the budget"))

    def _send(self, match: Match, text: str) -> None:
        self._add(text)
        self.sent.append((match, size(text)))
        is_first_time = match.entry.key not in self._context.seen
        mark_delivered(self._context, match.entry)
        if is_first_time:
            record_cuts(self._context, [self._presenter.worded(match.entry)], text)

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
            if self._has_cut:
                lines.append(CUT_ADVICE)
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
    context.cut.pop(entry.key, None)
    context.delivered_at[entry.key] = int(time.time())


def record_cuts(context: Context, entries: Iterable[Entry], shown: str) -> None:
    """Note which of these entries `shown` has only in part."""
    if CUT_MARK not in shown:
        return
    from kb_recall.delivery import excerpts

    for entry in entries:
        if excerpts.is_cut_in(entry, shown):
            context.cut[entry.key] = excerpts.marks_of_shown(entry, shown)
