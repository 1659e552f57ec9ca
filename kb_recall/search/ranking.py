"""Ranking entries against a text: FTS5 finds candidates by the rarest terms, and BM25F over all terms orders them."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.queries.words import Among
from kb_recall.index.records import Entry, ReadmeItem

SATURATION = 1.2  # BM25's usual k1
LENGTH_EFFECT = 0.75  # and its b
TITLE_WEIGHT = 2
USUAL_TITLE_TERMS = 8
# In a handful of notes every word looks either common or unheard of. Rarity is judged as if there were this many more.
IMAGINED_ENTRIES = 200
MOST_JOINED = 3
NEARBY_TERMS = 2
SHORT_BODY_TERMS = 15
STALE_WEIGHT = 0.7


class Scored(NamedTuple):
    """How well an entry matches some weighted terms."""

    row: int
    strengths: dict[str, float]  # of the terms that it has: 1 for one mention in a body of the usual length
    shared: int  # how many of the weighted terms it has
    score: float
    coverage: float  # their share of all the weight

    @classmethod
    def of(cls, row: int, strengths: dict[str, float], weights: dict[str, float]) -> "Scored":
        shared = [term for term in weights if term in strengths]
        score = sum(weights[term] * strengths[term] for term in shared)
        coverage = sum(weights[term] for term in shared) / (sum(weights.values()) or 1)
        return cls(row, strengths, len(shared), score, coverage)


class Query:
    def __init__(self, index: Index, query_terms: Iterable[str], *, wary: bool = False) -> None:
        """A long body has many words by chance, but seldom side by side. A `wary` query discounts stray ones."""
        self._words = index.words
        self._wary = wary
        wanted = list(dict.fromkeys(query_terms))
        self.total = max(index.words.entry_count(), 1)
        self.counts = index.words.counts(wanted)  # of the terms that some entry has
        self.weights = {term: self._rarity(self.counts.get(term, 0)) for term in wanted}

    def _rarity(self, count: int) -> float:
        """IDF, scaled so that a term that no entry has weighs 1 in a project of any size."""
        total = self.total + IMAGINED_ENTRIES
        return math.log(total / (count + 0.5)) / math.log(total / 0.5)

    def ranked(self, *, postings: int, candidates: int, among: Among = Among.ALL) -> list[Scored]:
        """Best first. About `postings` entries are looked at, however large the index is."""
        rows = self.candidates(postings, 10 * candidates)  # `among` may rule many out
        return self.scored(self._words.first_rows(rows, candidates, among))

    def candidates(self, postings: int, most: int = -1) -> list[int]:
        """Rows with any of the rarest terms, roughly best first. Terms too common for that are sought together."""
        by_rarity = sorted(self.counts, key=lambda term: self.counts[term])
        affordable = self._affordable(by_rarity, postings)
        with_any = []
        with_all = []
        if affordable:
            with_any = self._words.rows_with_any(affordable, most)
        if affordable != by_rarity:
            with_all = self._words.rows_with_all(by_rarity[:MOST_JOINED], most)
        # Of those with only rare terms BM25 knows the best; of those with all, nothing. So they take turns.
        in_turns = [row for pair in zip(with_any, with_all, strict=False) for row in pair]
        return list(dict.fromkeys(in_turns + with_any + with_all))

    def _affordable(self, by_rarity: list[str], postings: int) -> list[str]:
        """The rarest terms, as many as together are in no more than `postings` entries."""
        affordable = []
        for term in by_rarity:
            postings -= self.counts[term]
            if postings < 0:
                break
            affordable.append(term)
        return affordable

    def scored(self, rows: Iterable[int]) -> list[Scored]:
        """Best first, and of equals the newest."""
        usual_body = max(self._words.total_length() / self.total - USUAL_TITLE_TERMS, USUAL_TITLE_TERMS)
        scores = [
            Scored.of(row, self._strengths(entry_terms, usual_body), self.weights)
            for row, entry_terms in self._words.of_rows(rows).items()
        ]
        return sorted(scores, key=lambda each: (-each.score, -each.row))

    def _strengths(self, entry_terms: str, usual_body: float) -> dict[str, float]:
        title, body = terms.title_and_body(entry_terms)
        counts = dict.fromkeys(self.weights.keys() & (title + body), 0.0)
        in_title = TITLE_WEIGHT / _length_factor(len(title), USUAL_TITLE_TERMS)
        for term in title:
            if term in counts:
                counts[term] += in_title
        in_body = 1 / _length_factor(len(body), usual_body)
        discounts_strays = self._wary and len(body) > SHORT_BODY_TERMS
        for position, term in enumerate(body):
            if term not in counts:
                continue
            if discounts_strays and len(counts.keys() & _around(body, position)) == 1:
                counts[term] += in_body * (SHORT_BODY_TERMS / len(body))
            else:
                counts[term] += in_body
        return {term: count * (SATURATION + 1) / (count + SATURATION) for term, count in counts.items()}


def _length_factor(length: int, usual: float) -> float:
    return 1 - LENGTH_EFFECT + LENGTH_EFFECT * length / usual


def _around(body: list[str], position: int) -> list[str]:
    return body[max(position - NEARBY_TERMS, 0) : position + NEARBY_TERMS + 1]


def standing(entry: Entry) -> float:
    """What a score is multiplied by: more for a note that has helped, less for one whose code has changed."""
    trust = 0.75 + entry.confidence / 200
    return trust * STALE_WEIGHT if entry.stale else trust


def is_heading(entry: Entry) -> bool:
    """A README's subheading says nothing without the text under it."""
    if not isinstance(entry, ReadmeItem) or entry.body:
        return False
    return entry.source.lstrip().startswith(("### ", "#### ", "##### "))
