"""Notes whose wording matches a prompt closely enough to be delivered unasked."""

from collections.abc import Callable
from typing import NamedTuple

from kb_recall.index.database import Index
from kb_recall.index.records import Entry, MatchKind
from kb_recall.search import prompt_strength, ranking
from kb_recall.search.triggers import Match

CONFIDENT = 1  # about two middling words, side by side at the start of a note, in a short prompt
NEAR_BEST = 0.4  # a match much weaker than the best only shares some of its words
MOST_MATCHES = 3


class WordingMatches(NamedTuple):
    confident: list[Match]
    unsure: list[Match]  # the nearest of the others


def for_prompt(index: Index, prompt: str, sift: Callable[[list[Match]], list[Match]] = list) -> WordingMatches:
    """`sift` leaves out the matches that must not be delivered, so that they take no other's place."""
    strengths = prompt_strength.by_row(index, prompt)
    entries = [entry for entry in index.entries.at(strengths) if not ranking.is_heading(entry)]
    entries.sort(key=lambda entry: -strengths[entry.row] * ranking.standing(entry))

    def match_of(entry: Entry, needed: float) -> Match:
        return Match(entry, MatchKind.WORDING, f"score {strengths[entry.row]:.2f}, needs {needed:.2f}")

    strong = sift([match_of(entry, CONFIDENT) for entry in entries if strengths[entry.row] >= CONFIDENT])
    weak = [entry for entry in entries if strengths[entry.row] < CONFIDENT]
    best = max((strengths[match.entry.row] for match in strong), default=0)
    needed = max(CONFIDENT, NEAR_BEST * best)
    confident: dict[str, Match] = {}
    unsure: dict[str, Match] = {}
    for entry in [match.entry for match in strong] + weak:
        if strengths[entry.row] >= needed:
            confident.setdefault(entry.key, match_of(entry, needed))
        else:
            unsure.setdefault(entry.key, match_of(entry, needed))
    nearest = [match for key, match in unsure.items() if key not in confident]
    return WordingMatches(list(confident.values())[:MOST_MATCHES], nearest[:MOST_MATCHES])
