"""Notes whose wording matches a prompt or an error closely enough to be delivered unasked."""

from __future__ import annotations

from kb_recall.index import ranking, terms
from kb_recall.index.database import Index
from kb_recall.index.records import SUMMARY
from kb_recall.index.triggers import Match

MAX_CHARS = 600
MOST = 3


def for_prompt(index: Index, prompt: str) -> tuple[list[Match], list[Match]]:
    """The confident matches, and the nearest of those that were not."""
    query = ranking.Query(index, terms.of_text(prompt[:MAX_CHARS]))
    scores = {each.row: each for each in query.ranked(postings=1500, candidates=20)}
    confident: list[Match] = []
    unsure: list[Match] = []
    for entry in index.entries_at(scores):
        scored = scores[entry.row]
        if not entry.retired and entry.tier != SUMMARY:
            match = Match(entry, "wording", f"score {scored.score:.1f}, covers {scored.coverage:.0%}")
            (confident if scored.coverage >= 0.5 and scored.shared >= 3 else unsure).append(match)
    return confident[:MOST], unsure[:MOST]


def for_error(index: Index, error: str) -> list[Match]:
    return for_prompt(index, error)[0]
