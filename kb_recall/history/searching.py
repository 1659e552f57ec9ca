"""Ranking conversations and commits against a query."""

from __future__ import annotations

import math
from typing import NamedTuple

from kb_recall.history.commit_indexing import subject_of
from kb_recall.history.passages import SUBAGENT
from kb_recall.hosts.readers.turns import TurnKind
from kb_recall.index import terms
from kb_recall.index.history.database import HistoryIndex
from kb_recall.index.history.records import COMMIT, HistoryPassage, PassageFilter, RankedPassage

MOST_QUERY_CHARS = 10_000
MOST_TERMS = 32  # of a pasted error, the rarest say enough
POSTINGS = 5000  # about so many passages are scored, however large the history is
CANDIDATES = 250
# A conversation that comes back to a subject is more likely about it, but its length alone must not win. So each
# further passage counts a third as much as the one before, and together they add at most half.
FURTHER_PASSAGE = 1 / 3
# BM25 favours a short text, but a path or a heading says little. So none gains by being shorter than the average.
AVERAGE_CHARS = 250
LENGTH_SHARE = 0.4  # how much of BM25's divisor depends on the length, for a word that comes once
# A long conversation has more chances to match by accident. Ten times the passages cost it a fifth of its score.
SHORT_CONVERSATION = 30  # passages
SIZE_EXPONENT = 0.1
CONTENDERS = 20  # counting takes time, so only so many of the best sources are weighed by their size
# A command, a path or a subagent's survey of the code names a subject, where talk explains it.
MENTION_WEIGHT = 0.7
DEEDS = (TurnKind.COMMAND.value, TurnKind.READ.value, TurnKind.EDIT.value)
RARE_PASSAGES = 20


class HistoryHit(NamedTuple):
    passage: HistoryPassage  # the best of its conversation or commit
    reverted_by: str


class HistoryResults(NamedTuple):
    hits: list[HistoryHit]
    weights: dict[str, float]  # how telling each of the query's terms is
    unknown_words: tuple[str, ...] = ()  # those of the query that no passage has


def search(history: HistoryIndex, query: str, among: PassageFilter, limit: int) -> HistoryResults:
    """Best first, and each conversation once. Without a query, the newest come first."""
    if not query.strip():
        return HistoryResults([as_hit(history, each) for each in history.passages.latest(among, limit)], {})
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
    weights = {term: math.log(1 + total / counts[term]) for term in by_rarity}
    return HistoryResults(hits, weights, _unknown_words(query, counts))


def _unknown_words(query: str, counts: dict[str, int]) -> tuple[str, ...]:
    words = {word: terms.of_query(word) for word in query[:MOST_QUERY_CHARS].split()}
    return tuple(word for word, its_terms in words.items() if its_terms and counts.keys().isdisjoint(its_terms))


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
    for each in sorted(map(_by_what_it_says, found), key=lambda each: (-each.score, -each.row)):
        by_source.setdefault(each.source, []).append(each)
    hits: list[HistoryHit] = []
    commits = set()
    for ranked in _best_first(history, list(by_source.values())):
        if len(hits) == limit:
            break
        passage = history.passages.at(_best_to_show(ranked).row)
        if passage.is_commit:
            if (passage.time, passage.text) in commits:  # a rebase or a cherry-pick leaves such twins
                continue
            commits.add((passage.time, passage.text))
        hits.append(as_hit(history, passage))
    return hits


def _best_first(history: HistoryIndex, sources: list[list[RankedPassage]]) -> list[list[RankedPassage]]:
    def score_for_its_size(ranked: list[RankedPassage]) -> float:
        size = max(history.passages.count_of(ranked[0].source) / SHORT_CONVERSATION, 1)
        return _score_of_source(ranked) / math.pow(size, SIZE_EXPONENT)

    by_score = sorted(sources, key=_score_of_source, reverse=True)
    return sorted(by_score[:CONTENDERS], key=score_for_its_size, reverse=True) + by_score[CONTENDERS:]


def _by_what_it_says(found: RankedPassage) -> RankedPassage:
    row, source, kind, speaker, length, score = found
    if length < AVERAGE_CHARS:
        score *= 1 - LENGTH_SHARE * (1 - length / AVERAGE_CHARS)
    is_report = kind != COMMIT and speaker.endswith(SUBAGENT)
    if is_report or kind in DEEDS:
        score *= MENTION_WEIGHT
    return RankedPassage(row, source, kind, speaker, length, score)  # `_replace` is slow for hundreds


def _best_to_show(ranked: list[RankedPassage]) -> RankedPassage:
    """What was said, unless a command or a path matches twice as well."""
    for each in ranked:
        if each.kind not in DEEDS and 2 * each.score >= ranked[0].score:
            return each
    return ranked[0]


def as_hit(history: HistoryIndex, passage: HistoryPassage) -> HistoryHit:
    if passage.is_commit:
        return HistoryHit(passage, revert_of(history, passage.source))
    return HistoryHit(passage, "")


def _score_of_source(ranked: list[RankedPassage]) -> float:
    if ranked[0].kind == COMMIT:  # a squashed branch's message repeats itself, and is still one message
        return ranked[0].score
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
