"""Ranking conversations and commits against a query."""

from __future__ import annotations

import math
from typing import NamedTuple

from kb_recall.history.commit_indexing import subject_of
from kb_recall.index import terms
from kb_recall.index.history.database import HistoryIndex
from kb_recall.index.history.records import HistoryPassage, PassageFilter, RankedPassage

MOST_QUERY_CHARS = 10_000
MOST_TERMS = 32  # of a pasted error, the rarest say enough
POSTINGS = 5000  # about so many passages are scored, however large the history is
CANDIDATES = 300
# A conversation that comes back to a subject is more likely about it, but its length alone must not win. So each
# further passage counts a third as much as the one before, and together they add at most half.
FURTHER_PASSAGE = 1 / 3
RARE_PASSAGES = 20


class HistoryHit(NamedTuple):
    passage: HistoryPassage  # the best of its conversation or commit
    reverted_by: str


class HistoryResults(NamedTuple):
    hits: list[HistoryHit]
    weights: dict[str, float]  # how telling each of the query's terms is


def search(history: HistoryIndex, query: str, among: PassageFilter, limit: int) -> HistoryResults:
    """Best first, and each conversation once."""
    with history.connection.db:  # one view of the index, though another process may be forgetting
        counts = history.passages.counts(_terms_of(query))
        by_rarity = sorted(counts, key=lambda term: counts[term])[:MOST_TERMS]
        if not by_rarity:
            return HistoryResults([], {})
        most = max(CANDIDATES, 20 * limit)
        rare = _affordable(by_rarity, counts)
        common = by_rarity[len(rare) :]
        hits = _hits(history, history.passages.best_with_any(rare, common, among, most), limit)
        if common and len(hits) < limit:
            hits = _hits(history, history.passages.best_with_any(by_rarity, [], among, most), limit)
        total = history.passages.rough_count()
    return HistoryResults(hits, {term: math.log(1 + total / counts[term]) for term in by_rarity})


def _terms_of(query: str) -> list[str]:
    return terms.of_query(query[:MOST_QUERY_CHARS])


def _affordable(by_rarity: list[str], counts: dict[str, int]) -> list[str]:
    """The rarest term, and as many more as the budget of postings allows."""
    affordable = by_rarity[:1]
    spent = counts[by_rarity[0]]
    for term in by_rarity[1:]:
        spent += counts[term]
        if spent > POSTINGS:
            break
        affordable.append(term)
    return affordable


def _hits(history: HistoryIndex, found: list[RankedPassage], limit: int) -> list[HistoryHit]:
    by_source: dict[str, list[RankedPassage]] = {}
    for each in sorted(found, key=lambda each: (-each.score, -each.row)):
        by_source.setdefault(each.source, []).append(each)
    hits: list[HistoryHit] = []
    commits = set()
    for ranked in sorted(by_source.values(), key=_score_of_source, reverse=True):
        if len(hits) == limit:
            break
        passage = history.passages.at(ranked[0].row)
        if passage.is_commit:
            if (passage.time, passage.text) in commits:  # a rebase or a cherry-pick leaves such twins
                continue
            commits.add((passage.time, passage.text))
        hits.append(as_hit(history, passage))
    return hits


def as_hit(history: HistoryIndex, passage: HistoryPassage) -> HistoryHit:
    if passage.is_commit:
        return HistoryHit(passage, revert_of(history, passage.source))
    return HistoryHit(passage, "")


def _score_of_source(ranked: list[RankedPassage]) -> float:
    return sum(each.score * FURTHER_PASSAGE**place for place, each in enumerate(ranked))


def revert_of(history: HistoryIndex, commit: str, seen: frozenset[str] = frozenset()) -> str:
    """The hash of the commit that reverted this one. Empty if none did, or if that was reverted in its turn."""
    first = history.passages.first_of(commit)
    for revert in history.commits.reverts_of(commit, subject_of(first.text), first.time):
        if revert not in seen and not revert_of(history, revert, seen | {commit}):
            return revert
    return ""


def has_strong_hit(history: HistoryIndex, query: str, among: PassageFilter) -> bool:
    """Whether one passage has the rarest two thirds of the query's terms. A term that stands alone must be rare."""
    wanted = _terms_of(query)[:MOST_TERMS]
    needed = math.ceil(len(wanted) * 2 / 3)
    counts = history.passages.counts(wanted)
    if not counts or len(counts) < needed:
        return False
    rarest = sorted(counts, key=lambda term: counts[term])[:needed]
    if needed == 1 and counts[rarest[0]] > RARE_PASSAGES:
        return False
    return history.passages.is_any_with_all(rarest, among)
