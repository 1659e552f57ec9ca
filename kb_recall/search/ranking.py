"""Ranking entries against a text: FTS5 finds candidates by the rarest terms, and BM25 over all terms orders them.

An entry is one run of terms, wherever its lines break. What it says first counts most, whether or not that is a title.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.records import Entry, ReadmeItem

SATURATION = 1.5  # BM25's k1
LENGTH_EFFECT = 0.75  # and its b
LEAD_TERMS = 8  # a usual title, or the start of a first sentence
LEAD_MENTIONS = 2  # what the very first term counts for, over and above its mention
LEAST_USUAL_LENGTH = 2 * LEAD_TERMS
# In a handful of notes every word looks either common or unheard of. Rarity is judged as if there were this many more.
IMAGINED_ENTRIES = 200
MOST_JOINED = 3
MOST_REPEATS = 9  # so that one pasted log cannot make a word outweigh all others
PHRASE_WEIGHT = 0.2
PHRASE_REACH = 3  # in terms
STALE_WEIGHT = 0.7


class Scored(NamedTuple):
    """How well an entry matches some weighted terms."""

    row: int
    shared: int  # how many of the weighted terms it has
    score: float


class Query:
    def __init__(self, index: Index, query_terms: Iterable[str]) -> None:
        self._words = index.words
        wanted = list(dict.fromkeys(query_terms))
        self.total = max(index.words.entry_count(), 1)
        self.counts = index.words.counts(wanted)  # of the terms that some entry has
        self.weights = {term: self._rarity(self.counts.get(term, 0)) for term in wanted}
        self.phrases: set[tuple[str, str]] = set()  # terms that score more where they stand together

    def _rarity(self, count: int) -> float:
        """IDF, scaled so that a term that no entry has weighs 1 in a project of any size."""
        total = self.total + IMAGINED_ENTRIES
        return math.log(total / (count + 0.5)) / math.log(total / 0.5)

    def ranked(self, *, postings: int, candidates: int) -> list[Scored]:
        """Best first. About `postings` entries are looked at, however large the index is."""
        return self.scored(self.candidates(postings, candidates)[:candidates])

    def candidates(self, postings: int, most: int = -1) -> list[int]:
        """Rows with any of the rarest terms, roughly best first. Terms too common for that are sought together."""
        by_rarity = sorted(self.counts, key=lambda term: self.counts[term])
        affordable = self._affordable(by_rarity, postings)
        with_any = []
        with_all = []
        if affordable:
            with_any = self._words.rows_with_any(affordable, most)
        if affordable != by_rarity:
            with_all = self.with_rarest_terms(most)
        # Of those with only rare terms BM25 knows the best; of those with all, nothing. So they take turns.
        in_turns = [row for pair in zip(with_any, with_all, strict=False) for row in pair]
        return list(dict.fromkeys(in_turns + with_any + with_all))

    def with_rarest_terms(self, most: int) -> list[int]:
        """Rows that have the few rarest terms together, newest first."""
        by_rarity = sorted(self.counts, key=lambda term: self.counts[term])
        return self._words.rows_with_all(by_rarity[:MOST_JOINED], most)

    def _affordable(self, by_rarity: list[str], postings: int) -> list[str]:
        """The rarest terms, as many as together are in no more than `postings` entries."""
        affordable = []
        for term in by_rarity:
            postings -= self.counts[term]
            if postings < 0:
                break
            affordable.append(term)
        return affordable

    def rarity_of_word(self, word: str) -> float:
        """That of its rarest term, for a word of the query as it was typed. A stop word has none."""
        return max((self._rarity(self.counts.get(term, 0)) for term in terms.of_text(word)), default=0)

    def favour_subjects(self) -> None:
        """Of two equally rare words, the one that notes repeat names a subject. The other is used in passing."""
        for term, mentions in self._words.mentions(self.counts).items():
            repeats = (mentions + 1) / (self.counts[term] + 1)
            self.weights[term] *= math.sqrt(min(repeats, MOST_REPEATS))

    def scored(self, rows: Iterable[int]) -> list[Scored]:
        """Best first, and of equals the newest."""
        usual_length = max(self._words.total_length() / self.total, LEAST_USUAL_LENGTH)
        scores = [
            self._scored(row, terms.in_order(entry_terms), usual_length)
            for row, entry_terms in self._words.of_rows(rows).items()
        ]
        return sorted(scores, key=lambda each: (-each.score, -each.row))

    def _scored(self, row: int, entry_terms: list[str], usual_length: float) -> Scored:
        """Length dilutes mentions, but not the lead: a long record's title says as much as a short note's."""
        dilution = 1 - LENGTH_EFFECT + LENGTH_EFFECT * len(entry_terms) / usual_length
        places = terms.places_of(self.weights, entry_terms)
        score = 0.0
        for term, weight in self.weights.items():
            if term in places:
                count = len(places[term]) / dilution + _lead_bonus(places[term][0])
                score += weight * _saturated(count)
        if len(places) > 1:
            score += self._phrase_score(places, dilution)
        return Scored(row, len(places), score)

    def _phrase_score(self, places: dict[str, list[int]], dilution: float) -> float:
        """For each two terms that stand together in the entry as they do in the query. Rare pairs say most."""
        score = 0.0
        for first, second in self.phrases:
            if first in places and second in places:
                times = _times_near(places[first], places[second])
                score += self.weights[first] * self.weights[second] * _saturated(times / dilution)
        return PHRASE_WEIGHT * score


def _saturated(count: float) -> float:
    """1 for one mention. Each further one adds less."""
    return count * (SATURATION + 1) / (count + SATURATION)


def _times_near(places: list[int], other_places: list[int]) -> int:
    """Both are in order."""
    times = 0
    for place in places:
        nearest = bisect_left(other_places, place - PHRASE_REACH)
        if nearest < len(other_places) and other_places[nearest] <= place + PHRASE_REACH:
            times += 1
    return times


def _lead_bonus(first_place: int) -> float:
    """It halves with every `LEAD_TERMS` terms that come before."""
    return LEAD_MENTIONS * math.pow(0.5, first_place / LEAD_TERMS)


def standing(entry: Entry) -> float:
    """What a score is multiplied by: more for a note that has helped, less for one whose code has changed."""
    trust = 0.75 + entry.confidence / 200
    return trust * STALE_WEIGHT if entry.stale else trust


def is_heading(entry: Entry) -> bool:
    """A README's subheading says nothing without the text under it."""
    if not isinstance(entry, ReadmeItem) or entry.body:
        return False
    return entry.source.lstrip().startswith(("### ", "#### ", "##### "))
