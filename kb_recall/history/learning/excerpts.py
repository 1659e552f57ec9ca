"""A lead with as much around it as the agent needs to judge it."""

from __future__ import annotations

import os

from kb_recall.history import wording
from kb_recall.history.exchange import passage_id
from kb_recall.history.learning import commit_messages, failures
from kb_recall.history.learning.lead import Lead, LeadKind
from kb_recall.hosts.readers.turns import TurnKind
from kb_recall.index.history.database import HistoryIndex
from kb_recall.index.history.records import HistoryPassage
from kb_recall.safe_text import clipped

LEAD_CHARS = 800
OWN_CHARS = 450  # of a correction's own words
SIDE_CHARS = 180  # of each passage beside it
SHARED_CHARS = 40
NEARBY = 6


def excerpt_of(history: HistoryIndex, lead: Lead) -> str:
    if lead.kind is LeadKind.CORRECTION:
        lines = _around_correction(history, lead.passage)
    elif lead.kind is LeadKind.FAILURE:
        lines = _from_failure_on(history, lead)
    else:
        subject, _, body = commit_messages.without_trailers(lead.passage.text).partition("\n")
        lines = [f"subject: {_one_line(subject)}", f"body: {_one_line(body)}"]
    return clipped("\n".join(lines), LEAD_CHARS)


def source_of(lead: Lead) -> str:
    """For a note. Only this machine can show a conversation's passage."""
    kind = "commit" if lead.passage.is_commit else "conversation"
    return f"{kind} {passage_id(lead.passage)}, {wording.day_of(lead.passage)}"


def _around_correction(history: HistoryIndex, correction: HistoryPassage) -> list[str]:
    before = [each for each in history.passages.before(correction, NEARBY) if each.kind != TurnKind.READ][:1]
    answer = _first_reply(history.passages.after(correction, NEARBY))
    return [*map(_said, before), _said(correction, OWN_CHARS), *map(_said, answer)]


def _from_failure_on(history: HistoryIndex, lead: Lead) -> list[str]:
    command, *output = lead.passage.text.split("\n")
    error = next(line for line in output if failures.error_on(line) == lead.essence)
    *steps, success = failures.what_ended(history, lead.passage)
    failed, worked = _told_apart(_one_line(command), _one_line(success.text))
    return [
        f"failed: {failed}",
        f"error: {clipped(_one_line(error), SIDE_CHARS)}",
        *map(_said, _first_reply(steps) + failures.remedies_in(steps)[-1:]),
        f"worked: {worked}",
    ]


def _told_apart(one: str, other: str) -> tuple[str, str]:
    """Both, clipped. Of a long start that they share, the middle is left out, so that the difference is seen."""
    shared = len(os.path.commonprefix([one, other]))  # noqa: RUF071 (they are no paths)
    if one != other and shared > SIDE_CHARS - SHARED_CHARS:
        start = f"{one[:SHARED_CHARS]} … "
        one = start + one[shared - SHARED_CHARS :]
        other = start + other[shared - SHARED_CHARS :]
    return clipped(one, SIDE_CHARS), clipped(other, SIDE_CHARS)


def _first_reply(passages: list[HistoryPassage]) -> list[HistoryPassage]:
    return [passage for passage in passages if passage.kind == TurnKind.REPLY][:1]


def _said(passage: HistoryPassage, chars: int = SIDE_CHARS) -> str:
    return f"{wording.who(passage)}: {clipped(_one_line(passage.text), chars)}"


def _one_line(text: str) -> str:
    """So that no line of it can pass for another speaker's."""
    return " ".join(text.split())
