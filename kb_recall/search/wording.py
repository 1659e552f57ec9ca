"""Notes whose wording matches a prompt or an error closely enough to be delivered unasked.

A match's strength is its score times the share of the passage that it covers. The score alone would favour long
passages, which share words with anything, and the share alone short ones.
"""

from __future__ import annotations

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.queries.words import Among
from kb_recall.index.records import MatchKind
from kb_recall.search import everyday_words, passages, ranking
from kb_recall.search.triggers import Match

CONFIDENT = 0.85  # about two rare words of a note's title, making up half of what was said
NEAR_BEST = 0.5  # a match much weaker than the best only shares some of its words
LONE_WORD = 0.6  # for a match with only one telling word
FEW_NOTES = 20
MOST = 3
POSTINGS, CANDIDATES = 1000, 15


def for_prompt(index: Index, prompt: str) -> tuple[list[Match], list[Match]]:
    """The confident matches, and the nearest of those that were not."""
    return _judged(index, passages.of_prompt(prompt), in_error=False)


def for_error(index: Index, error: str) -> list[Match]:
    return _judged(index, passages.of_error(error), in_error=True)[0]


def _judged(index: Index, texts: list[str], *, in_error: bool) -> tuple[list[Match], list[Match]]:
    strengths = _Said(index, texts, in_error).strengths()
    entries = [entry for entry in index.entries.at(strengths) if not ranking.is_heading(entry)]
    needed = max([CONFIDENT, *(NEAR_BEST * strengths[entry.row] for entry in entries)])
    confident: dict[str, Match] = {}
    unsure: dict[str, Match] = {}
    for entry in sorted(entries, key=lambda each: -strengths[each.row] * ranking.standing(each)):
        strength = strengths[entry.row]
        match = Match(entry, MatchKind.WORDING, f"score {strength:.2f}, needs {needed:.2f}")
        (confident if strength >= needed else unsure).setdefault(entry.key, match)
    return list(confident.values())[:MOST], [unsure[key] for key in unsure if key not in confident][:MOST]


class _Said:
    """The passages of one prompt or error, as weighted terms."""

    def __init__(self, index: Index, texts: list[str], in_error: bool) -> None:
        self.passages = [terms.of_query(text) for text in texts]
        limits = {term: everyday_words.most_weight(term, in_error=in_error) for term in set().union(*self.passages)}
        self.query = query = ranking.Query(index, sorted(term for term in limits if limits[term]), wary=True)
        self.telling = {term for term in query.counts if limits[term] == 1}
        # A word that no note has points to another subject. Less so among few notes, which lack most words, and in
        # unspaced text, where half of the pairs straddle two words.
        unheard = (query.total + FEW_NOTES) / (query.total + 2 * FEW_NOTES)
        for term, weight in query.weights.items():
            share = 1 if term in query.counts else unheard / 2 if terms.is_pair(term) else unheard
            query.weights[term] = min(weight, limits[term]) * share

    def strengths(self) -> dict[int, float]:
        """For each row that comes near, its best match: with the whole, or with one passage."""
        known, weights = self.query.counts.keys(), self.query.weights
        if not self._trust(set(known)):
            return {}
        hopeful = [
            {term: weights[term] for term in found if term in weights}
            for found in self.passages
            if self._trust(known & found)
        ]
        # Each passage is one more chance for a coincidence, so each counts for less.
        parts = [(weights, 1.0), *((each, len(hopeful) ** -0.5) for each in hopeful)]
        strengths: dict[int, float] = {}
        for candidate in self.query.ranked(postings=POSTINGS, candidates=CANDIDATES, among=Among.DELIVERABLE):
            for part, share in parts:
                if trust := share * self._trust(candidate.strengths.keys() & part):
                    scored = ranking.Scored(candidate.row, candidate.strengths, part)
                    strengths[scored.row] = max(trust * scored.score * scored.coverage, strengths.get(scored.row, 0))
        return strengths

    def _trust(self, shared: set[str]) -> float:
        """Nothing is delivered for one word, or for everyday words alone."""
        return min(LONE_WORD * len(shared & self.telling), 1) if len(shared) > 1 else 0
