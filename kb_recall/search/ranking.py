"""Ranking entries against a text: FTS5 finds candidates by the rarest terms, and BM25F over all terms orders them."""

from __future__ import annotations

import math

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.queries.words import Among
from kb_recall.index.records import Entry, ReadmeItem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

SATURATION, LENGTH_EFFECT = 1.2, 0.75  # BM25's usual k1 and b
TITLE_WEIGHT, USUAL_TITLE_TERMS = 2, 8
# In a handful of notes every word looks either common or unheard of. Rarity is judged as if there were this many more.
IMAGINED_ENTRIES = 200
MOST_JOINED = 3
NEARBY, SHORT_BODY = 2, 15  # in terms


class Scored:
    """How well an entry matches some weighted terms."""

    def __init__(self, row: int, strengths: dict[str, float], weights: dict[str, float]) -> None:
        shared = [term for term in weights if term in strengths]
        self.row = row
        self.strengths = strengths  # of the terms that it has: 1 for one mention in a body of the usual length
        self.shared = len(shared)
        self.score = sum(weights[term] * strengths[term] for term in shared)
        self.coverage = sum(weights[term] for term in shared) / (sum(weights.values()) or 1)


class Query:
    def __init__(self, index: Index, found: Iterable[str], *, wary: bool = False) -> None:
        """A long body has many words by chance, but seldom side by side. A `wary` query discounts stray ones."""
        wanted = dict.fromkeys(found)
        self.index, self.wary = index, wary
        self.total = max(index.words.entry_count(), 1)
        self.counts = index.words.counts(wanted)
        self.weights = {term: self._rarity(self.counts.get(term, 0)) for term in wanted}

    def _rarity(self, count: int) -> float:
        """IDF, scaled so that a term that no entry has weighs 1 in a project of any size."""
        total = self.total + IMAGINED_ENTRIES
        return math.log(total / (count + 0.5)) / math.log(total / 0.5)

    def ranked(self, *, postings: int, candidates: int, among: Among = Among.ALL) -> list[Scored]:
        """Best first. About `postings` entries are looked at, however large the index is."""
        rows = self.candidates(postings, 10 * candidates)  # the condition may rule many out
        return self.scored(self.index.words.first_rows(rows, candidates, among))

    def candidates(self, postings: int, most: int = -1) -> list[int]:
        """Rows with any of the rarest terms, roughly best first. Terms too common for that are sought together."""
        by_rarity = sorted(self.counts, key=self.counts.__getitem__)
        affordable, left = 0, postings
        for count in sorted(self.counts.values()):
            left -= count
            affordable += left >= 0
        rows = []
        if affordable < len(by_rarity):
            rows += self.index.words.rows_with_all(by_rarity[:MOST_JOINED], most)
        if affordable:
            ranked = self.index.words.rows_with_any(by_rarity[:affordable], most)
            # Of those with only rare terms BM25 knows the best; of those with all, nothing. So they take turns.
            rows = [row for pair in zip(ranked, rows, strict=False) for row in pair] + ranked + rows
        return list(dict.fromkeys(rows))

    def scored(self, rows: Iterable[int]) -> list[Scored]:
        """Best first, and of equals the newest."""
        usual_body = max(self.index.words.total_length() / self.total - USUAL_TITLE_TERMS, USUAL_TITLE_TERMS)
        found = self.index.words.of_rows(rows).items()
        scores = (Scored(row, self._strengths(text, usual_body), self.weights) for row, text in found)
        return sorted(scores, key=lambda each: (-each.score, -each.row))

    def _strengths(self, found: str, usual_body: float) -> dict[str, float]:
        title, body = map(str.split, found.split(terms.TITLE_END))
        in_title = TITLE_WEIGHT / (1 - LENGTH_EFFECT + LENGTH_EFFECT * len(title) / USUAL_TITLE_TERMS)
        in_body = 1 / (1 - LENGTH_EFFECT + LENGTH_EFFECT * len(body) / usual_body)
        counts = dict.fromkeys(self.weights.keys() & (title + body), 0.0)
        for term in filter(counts.__contains__, title):
            counts[term] += in_title
        stray = min(SHORT_BODY / (len(body) or 1), 1) if self.wary else 1
        for at in [at for at, term in enumerate(body) if term in counts]:
            is_stray = stray < 1 and len(counts.keys() & body[max(at - NEARBY, 0) : at + NEARBY + 1]) == 1
            counts[body[at]] += in_body * (stray if is_stray else 1)
        return {term: count * (SATURATION + 1) / (count + SATURATION) for term, count in counts.items()}


def standing(entry: Entry) -> float:
    """What a score is multiplied by: more for a note that has helped, less for one whose code has changed."""
    return (0.75 + entry.confidence / 200) * (0.7 if entry.stale else 1)


def is_heading(entry: Entry) -> bool:
    """A README's subheading says nothing without the text under it."""
    return (
        isinstance(entry, ReadmeItem)
        and not entry.body
        and entry.source.lstrip().startswith(("### ", "#### ", "##### "))
    )
