"""When a guard stops a call, and when it lets one pass: only once the model has had the chance to read it."""

from __future__ import annotations

import time

from kb_recall.delivery.conversation import Context
from kb_recall.delivery.presenter import Presenter
from kb_recall.delivery.triggered_notes import EVENT_CHARS, MIN_NOTE_CHARS, mark_delivered
from kb_recall.index.records import Entry
from kb_recall.safe_text import wrapped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kb_recall.hosts.protocol import Event, Host

GUARD_CHARS = 6000
MOST_NOTES = GUARD_CHARS // MIN_NOTE_CHARS
READING_SECONDS = 1.0
MOST_ROUNDS = 5  # of denials, with time to read between them
HEADING = "Not run: a saved guard stops this once. Read it; if the action is still right, try again."


class Denial:
    """The reason for stopping a call. Guards that do not fit in it stop the next try."""

    def __init__(self, presenter: Presenter, guards: list[Entry]) -> None:
        self.guards = [presenter.worded(guard) for guard in guards[:MOST_NOTES]]
        notes = {guard.key: guard for guard in self.guards}
        for guard in self.guards:
            for opponent in presenter.with_opponents(guard):
                notes.setdefault(opponent.key, opponent)
        self.shown = list(notes.values())[:MOST_NOTES]
        room = min(GUARD_CHARS // len(self.shown), EVENT_CHARS - 200)
        self.text = wrapped("\n".join([HEADING, *(presenter.full(note, room) for note in self.shown)]))

    def record(self, context: Context, event: Event) -> None:
        now = time.time()
        for note in self.shown:
            mark_delivered(context, note)
        for guard in self.guards:
            first_try = {"call": event.call, "turn": event.turn, "first_at": now}
            denied = context.denied.setdefault(guard.key, first_try | {"last_at": now, "rounds": 1, "tried_at": {}})
            if _was_time_to_read(denied["last_at"]):
                denied["rounds"] += 1
            denied["last_at"] = now
            denied["tried_at"].setdefault(event.fingerprint(), now)


def unread(guards: list[Entry], context: Context, host: Host, event: Event) -> list[Entry]:
    """The guards that the model made this call without knowing of."""
    for guard in guards:
        if guard.key in context.denied and _has_been_read(context.denied[guard.key], host, event):
            context.lift_guards([guard.key])
    return [guard for guard in guards if guard.key not in context.guarded]


def _has_been_read(denied: dict[str, Any], host: Host, event: Event) -> bool:
    if event.turn != denied["turn"]:
        return True  # the person has spoken since
    if reply := host.last_reply(event):
        if event.call in reply.calls and denied["call"]:
            return denied["call"] not in reply.calls
        if reply.began_at > denied["first_at"]:
            return True
    # The host gives no sign, so timing has to tell a second try from a call of the same reply.
    same_call_at = denied["tried_at"].get(event.fingerprint())
    if same_call_at is not None and _was_time_to_read(same_call_at):
        return True
    return denied["rounds"] >= MOST_ROUNDS and _was_time_to_read(denied["last_at"])


def _was_time_to_read(denied_at: float) -> bool:
    return abs(time.time() - denied_at) >= READING_SECONDS  # the clock may have been set back
