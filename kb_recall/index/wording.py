"""Notes whose wording matches a prompt or an error closely enough to be delivered unasked.

A match's strength is its score times the share of the passage that it covers. The score alone would favour long
passages, which share words with anything, and the share alone short ones.
"""

from __future__ import annotations

from kb_recall.index import everyday, passages, ranking, terms
from kb_recall.index.database import Index
from kb_recall.index.records import SUMMARY, Entry
from kb_recall.index.triggers import Match

CONFIDENT = 0.9  # about two rare words of a note's title, making up half of what was said
NEAR_BEST = 0.5  # a match much weaker than the best only shares some of its words
MOST = 3
POSTINGS, CANDIDATES = 1500, 20
_LISTS = ("key_files", "checklist", "related_tickets")  # these sections name things, and explain nothing


def for_prompt(index: Index, prompt: str) -> tuple[list[Match], list[Match]]:
    """The confident matches, and the nearest of those that were not."""
    return _judged(index, passages.of_prompt(prompt), in_error=False)


def for_error(index: Index, error: str) -> list[Match]:
    return _judged(index, passages.of_error(error), in_error=True)[0]


def _judged(index: Index, texts: list[str], *, in_error: bool) -> tuple[list[Match], list[Match]]:
    strengths = _Said(index, texts, in_error).strengths()
    entries = list(filter(_is_deliverable, index.entries_at(strengths)))
    needed = max([CONFIDENT, *(NEAR_BEST * strengths[entry.row] for entry in entries)])
    confident: dict[str, Match] = {}
    unsure: dict[str, Match] = {}
    for entry in sorted(entries, key=lambda each: -strengths[each.row] * ranking.standing(each)):
        strength = strengths[entry.row]
        match = Match(entry, "wording", f"score {strength:.2f}, needs {needed:.2f}")
        (confident if strength >= needed else unsure).setdefault(entry.key, match)
    return list(confident.values())[:MOST], [unsure[key] for key in unsure if key not in confident][:MOST]


class _Said:
    """The passages of one prompt or error, as weighted terms."""

    def __init__(self, index: Index, texts: list[str], in_error: bool) -> None:
        self.passages = [terms.of_query(text) for text in texts]
        limits = {term: everyday.most_weight(term, in_error=in_error) for term in set().union(*self.passages)}
        self.query = query = ranking.Query(index, sorted(term for term in limits if limits[term]))
        self.telling = {term for term in query.counts if limits[term] == 1}
        for term, weight in query.weights.items():
            # Half of the pairs in unspaced text straddle two words, so it says little that no note has one.
            is_straddling = terms.is_pair(term) and term not in query.counts
            query.weights[term] = min(weight, limits[term]) / (2 if is_straddling else 1)

    def strengths(self) -> dict[int, float]:
        """For each row that comes near, its best match: with the whole, or with one passage."""
        known, weights = self.query.counts.keys(), self.query.weights
        if not self._is_enough(set(known)):
            return {}
        hopeful = [
            {term: weights[term] for term in found if term in weights}
            for found in self.passages
            if self._is_enough(known & found)
        ]
        # Each passage is one more chance for a coincidence, so each counts for less.
        parts = [(weights, 1.0), *((each, len(hopeful) ** -0.5) for each in hopeful)]
        strengths: dict[int, float] = {}
        for candidate in self.query.ranked(postings=POSTINGS, candidates=CANDIDATES):
            for part, share in parts:
                if self._is_enough(candidate.strengths.keys() & part):
                    scored = ranking.Scored(candidate.row, candidate.strengths, part)
                    strengths[scored.row] = max(share * scored.score * scored.coverage, strengths.get(scored.row, 0))
        return strengths

    def _is_enough(self, shared: set[str]) -> bool:
        return len(shared) > 1 and not self.telling.isdisjoint(shared)


def _is_deliverable(entry: Entry) -> bool:
    return not (entry.retired or entry.tier == SUMMARY or entry.section in _LISTS or ranking.is_heading(entry))
