"""Ranking entries against a text: FTS5 finds candidates by the rarest terms, and BM25 over all terms orders them."""

from __future__ import annotations

import math

from kb_recall.index import terms
from kb_recall.index.database import MANY, Index, many
from kb_recall.index.records import Entry

SATURATION, LENGTH_EFFECT, TITLE_WEIGHT = 1.2, 0.75, 2.0


class Scored:
    def __init__(self, row: int, score: float, coverage: float, shared: int) -> None:
        self.row = row
        self.score = score
        self.coverage = coverage  # the share of the query's weight that the entry has
        self.shared = shared  # how many of its terms


class Query:
    def __init__(self, index: Index, found: list[str]) -> None:
        self.index = index
        self.total = max(index.meta("entries"), 1)
        self.counts = dict(index.query(f"SELECT * FROM terms WHERE term IN {MANY} AND entries > 0", many(set(found))))
        self.weights = {term: self._rarity(self.counts.get(term, 0)) for term in found}

    def _rarity(self, count: int) -> float:
        return math.log(1 + (self.total - count + 0.5) / (count + 0.5))

    def ranked(
        self, *, postings: int, candidates: int, where: str = "", values: tuple[object, ...] = ()
    ) -> list[Scored]:
        """Best first. About `postings` entries are looked at, however large the index is."""
        rarest: list[str] = []
        for term in sorted(self.counts, key=self.counts.__getitem__):
            postings -= self.counts[term]
            if rarest and postings < 0:
                break
            rarest.append(term)
        if not rarest:
            return []
        joined = f"JOIN entries ON row = texts.rowid AND {where}" if where else ""
        rows = self.index.query(
            f"SELECT row, terms FROM entries WHERE row IN"
            f" (SELECT texts.rowid FROM texts {joined} WHERE texts MATCH ? ORDER BY bm25(texts) LIMIT ?)",
            *(*values, " OR ".join(f'"{term}"' for term in rarest), candidates),
        )
        usual_length = self.index.meta("terms") / self.total
        return sorted(
            (self._scored(row, found, usual_length) for row, found in rows), key=lambda each: (-each.score, -each.row)
        )

    def _scored(self, row: int, found: str, usual_length: float) -> Scored:
        each = found.split()
        title = each[: each.index(terms.TITLE_END)]
        damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * len(each) / usual_length)
        shared = self.weights.keys() & each
        score = 0.0
        for term in shared:
            count = each.count(term) + (TITLE_WEIGHT - 1) * title.count(term)
            score += self.weights[term] * count * (SATURATION + 1) / (count + damping)
        return Scored(row, score, sum(map(self.weights.__getitem__, shared)) / sum(self.weights.values()), len(shared))


def standing(entry: Entry) -> float:
    """What a score is multiplied by: more for a note that has helped, less for one whose code has changed."""
    return (0.75 + entry.confidence / 200) * (0.7 if entry.stale else 1)
