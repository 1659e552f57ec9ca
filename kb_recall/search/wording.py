"""Notes whose wording matches a prompt closely enough to be delivered unasked."""

from typing import NamedTuple

from kb_recall.index.database import Index
from kb_recall.index.records import MatchKind
from kb_recall.search import prompt_strength, ranking
from kb_recall.search.triggers import Match

CONFIDENT = 1  # about two middling words of a note's title, making up half of what was said
NEAR_BEST = 0.4  # a match much weaker than the best only shares some of its words
MOST_MATCHES = 3


class WordingMatches(NamedTuple):
    confident: list[Match]
    unsure: list[Match]  # the nearest of the others


def for_prompt(index: Index, prompt: str) -> WordingMatches:
    strengths = prompt_strength.by_row(index, prompt)
    entries = [entry for entry in index.entries.at(strengths) if not ranking.is_heading(entry)]
    entries.sort(key=lambda entry: -strengths[entry.row] * ranking.standing(entry))
    best = max((strengths[entry.row] for entry in entries), default=0)
    needed = max(CONFIDENT, NEAR_BEST * best)
    confident: dict[str, Match] = {}
    unsure: dict[str, Match] = {}
    for entry in entries:
        strength = strengths[entry.row]
        match = Match(entry, MatchKind.WORDING, f"score {strength:.2f}, needs {needed:.2f}")
        if strength >= needed:
            confident.setdefault(entry.key, match)
        else:
            unsure.setdefault(entry.key, match)
    nearest = [match for key, match in unsure.items() if key not in confident]
    return WordingMatches(list(confident.values())[:MOST_MATCHES], nearest[:MOST_MATCHES])
