"""How reports of a note's successes and failures move its confidence."""

from typing import NamedTuple

from kb_recall.index.queries.amendments import Amended
from kb_recall.index.records import STARTING_CONFIDENCE

SUCCESS_STEP = 10
FAILURE_STEP = -15
HIGH_CONFIDENCE = 80  # a note that reaches it has earned a place in the README
GOLDEN_CONFIDENCE = 90
GOLDEN_TAGS = ("preference", "decision", "pattern", "rule")


class CountedOutcome(NamedTuple):
    amendment: Amended
    confidence: int  # after it


def counted(history: list[Amended], saved_in: str) -> list[CountedOutcome]:
    """A conversation counts once, and the one that a note was `saved_in` cannot vouch for it."""
    outcomes = []
    voters = set()
    confidence = STARTING_CONFIDENCE
    for amendment in history:
        if amendment.kind != "outcome":
            continue
        voter = str(amendment.details.get("conversation", ""))  # empty for a person at a terminal
        is_success = amendment.details.get("success") is True
        vouches_for_itself = is_success and voter == saved_in
        if voter and (voter in voters or vouches_for_itself):
            continue
        voters.add(voter)
        step = SUCCESS_STEP if is_success else FAILURE_STEP
        confidence = max(0, min(100, confidence + step))
        outcomes.append(CountedOutcome(amendment, confidence))
    return outcomes


def confidence_after(history: list[Amended], saved_in: str) -> int:
    outcomes = counted(history, saved_in)
    return outcomes[-1].confidence if outcomes else STARTING_CONFIDENCE


def is_golden(tag: str, confidence: int) -> bool:
    return tag in GOLDEN_TAGS and confidence >= GOLDEN_CONFIDENCE
