"""Notes whose wording matches a prompt or an error closely enough to be delivered unasked.

A match's strength is its score times the share of the passage that it covers. The score alone would favour long
passages, which share words with anything, and the share alone short ones.
"""

from typing import NamedTuple

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.queries.words import Among
from kb_recall.index.records import MatchKind
from kb_recall.search import everyday_words, passages, ranking, subject_terms
from kb_recall.search.triggers import Match

CONFIDENT = 1.0  # about two rare words of a note's title, making up half of what was said
NEAR_BEST = 0.5  # a match much weaker than the best only shares some of its words
LONE_WORD = 0.6  # for a match with only one telling word
FEW_NOTES = 20
MOST_MATCHES = 3
POSTINGS = 1000
CANDIDATES = 15


class WordingMatches(NamedTuple):
    confident: list[Match]
    unsure: list[Match]  # the nearest of the others


def for_prompt(index: Index, prompt: str) -> WordingMatches:
    return _judged(index, passages.of_prompt(prompt), in_error=False)


def for_error(index: Index, error: str) -> list[Match]:
    return _judged(index, passages.of_error(error), in_error=True).confident


def _judged(index: Index, texts: list[str], *, in_error: bool) -> WordingMatches:
    strengths = _Said(index, texts, in_error).strengths()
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


class _Passage(NamedTuple):
    weights: dict[str, float]
    worth: float


class _Said:
    """The passages of one prompt or error, as weighted terms."""

    def __init__(self, index: Index, texts: list[str], in_error: bool) -> None:
        self._passage_terms = subject_terms.of_passages(index, texts)
        all_terms = {term for passage in self._passage_terms for term in passage}
        limits = {term: everyday_words.most_weight(term, in_error=in_error) for term in all_terms}
        self._query = ranking.Query(index, sorted(term for term in all_terms if limits[term]), wary=True)
        self._telling = {term for term in self._query.counts if limits[term] == everyday_words.FULL_WEIGHT}
        self._query.weights = {
            term: min(weight, limits[term]) * self._share_counted(term) for term, weight in self._query.weights.items()
        }

    def _share_counted(self, term: str) -> float:
        """A word that no note has points to another subject.

        Less so among few notes, which lack most words, and in unspaced text, where many pairs straddle two words.
        """
        if term in self._query.counts:
            return 1
        share = (self._query.total + FEW_NOTES) / (self._query.total + 2 * FEW_NOTES)
        return share / 2 if terms.is_pair(term) else share

    def strengths(self) -> dict[int, float]:
        """For each row that comes near, its best match: with the whole, or with one passage."""
        if not self._trust(set(self._query.counts)):
            return {}
        hopeful = self._hopeful_passages()
        strengths: dict[int, float] = {}
        for candidate in self._query.ranked(postings=POSTINGS, candidates=CANDIDATES, among=Among.DELIVERABLE):
            for passage in hopeful:
                if trust := passage.worth * self._trust(candidate.strengths.keys() & passage.weights):
                    scored = ranking.Scored.of(candidate.row, candidate.strengths, passage.weights)
                    strength = trust * scored.score * scored.coverage
                    strengths[candidate.row] = max(strength, strengths.get(candidate.row, 0))
        return strengths

    def _hopeful_passages(self) -> list[_Passage]:
        """The whole, and each passage that could match. More passages mean more coincidences, so each counts less."""
        weights = self._query.weights
        hopeful = [passage for passage in self._passage_terms if self._trust(self._query.counts.keys() & passage)]
        found = [_Passage(weights, worth=1.0)]
        for passage in hopeful:
            own_weights = {term: weights[term] for term in passage if term in weights}
            found.append(_Passage(own_weights, worth=len(hopeful) ** -0.5))
        return found

    def _trust(self, shared: set[str]) -> float:
        """Nothing is delivered for one word, or for everyday words alone."""
        if len(shared) < 2:
            return 0
        return min(LONE_WORD * len(shared & self._telling), 1)
