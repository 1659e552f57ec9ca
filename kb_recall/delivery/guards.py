"""When a guard stops a call, and when it lets one pass: only once the model has had the chance to read it."""

import time
from collections.abc import Callable
from typing import NamedTuple

from kb_recall.delivery.conversation import Context, Stop
from kb_recall.delivery.presenter import Presenter
from kb_recall.delivery.triggered_notes import MIN_NOTE_CHARS, mark_delivered
from kb_recall.index.records import Entry
from kb_recall.quantities import as_timestamp
from kb_recall.safe_text import CUT_MARK, wrapped

GUARD_CHARS = 6000
MOST_NOTES = GUARD_CHARS // MIN_NOTE_CHARS
READING_SECONDS = 1.0
MOST_ROUNDS = 5  # of denials, with time to read between them
HEADING = "Not run: a saved guard stops this once. Read it; if the action is still right, try again."


class ModelReply(NamedTuple):
    """One answer of the model's, with all the tool calls that it made in one go."""

    began_at: float  # 0 if that is unknown
    calls: list[str]  # their ids

    @classmethod
    def begun_at(cls, timestamp: str, calls: list[str]) -> "ModelReply":
        return cls(as_timestamp(timestamp) or 0.0, [call for call in calls if call])


class Attempt(NamedTuple):
    """A tool call that matches a guard."""

    call: str  # its id, if the host gives one
    turn: str
    fingerprint: str  # the same for its repeat
    find_last_reply: Callable[[], ModelReply | None]  # it may have to wait for the transcript


class Denial:
    """The reason for stopping a call. Guards that do not fit in it stop the next try."""

    def __init__(self, presenter: Presenter, guards: list[Entry]) -> None:
        self.guards = [presenter.worded(guard) for guard in guards[:MOST_NOTES]]
        notes = {guard.key: guard for guard in self.guards}
        for guard in self.guards:
            for opponent in presenter.with_opponents(guard):
                notes.setdefault(opponent.key, opponent)
        self.shown = list(notes.values())[:MOST_NOTES]
        room = GUARD_CHARS // len(self.shown)
        lines = [HEADING]
        cut_ids = []
        for note in self.shown:
            text = presenter.full(note, room)
            lines.append(text)
            if note.id and text.endswith(CUT_MARK):
                cut_ids.append(note.id)
        if cut_ids:
            lines.append(f"Read the rest first: load_feature_context with expand_ids: {' '.join(cut_ids)}")
        self.text = wrapped("\n".join(lines))

    def record(self, context: Context, attempt: Attempt) -> None:
        now = time.time()
        for note in self.shown:
            mark_delivered(context, note)
        for guard in self.guards:
            first_stop = Stop(call=attempt.call, turn=attempt.turn, first_at=now, last_at=now, rounds=1, tried_at={})
            stop = context.denied.setdefault(guard.key, first_stop)
            if _was_time_to_read(stop["last_at"]):
                stop["rounds"] += 1
            stop["last_at"] = now
            stop["tried_at"].setdefault(attempt.fingerprint, now)


def unread(guards: list[Entry], context: Context, attempt: Attempt) -> list[Entry]:
    """The guards that the model made this call without knowing of."""
    for guard in guards:
        if guard.key in context.denied and _has_been_read(context.denied[guard.key], attempt):
            context.lift_guards([guard.key])
    return [guard for guard in guards if guard.key not in context.guarded]


def _has_been_read(stop: Stop, attempt: Attempt) -> bool:
    if attempt.turn != stop["turn"]:
        return True  # the person has spoken since
    if reply := attempt.find_last_reply():
        if attempt.call in reply.calls and stop["call"]:
            return stop["call"] not in reply.calls
        if reply.began_at > stop["first_at"]:
            return True
    # The host gives no sign, so timing has to tell a second try from a call of the same reply.
    same_call_at = stop["tried_at"].get(attempt.fingerprint)
    if same_call_at is not None and _was_time_to_read(same_call_at):
        return True
    return stop["rounds"] >= MOST_ROUNDS and _was_time_to_read(stop["last_at"])


def _was_time_to_read(denied_at: float) -> bool:
    return abs(time.time() - denied_at) >= READING_SECONDS  # the clock may have been set back
