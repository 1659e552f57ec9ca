"""Notes that quote or reword one of a failure's messages.

A message has a kind (an error code, an exception's type or a linter's rule), names from the code, and plain words.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.queries.words import Among
from kb_recall.index.records import Entry, MatchKind, Tier
from kb_recall.search import everyday_words, ranking, subject_terms
from kb_recall.search.failure_clues import FailureClues
from kb_recall.search.failure_names import is_identifier, speaks_of_breakage, text_of
from kb_recall.search.triggers import Match

POSTINGS = 1000
CANDIDATES = 40
SPAN_TERMS = 25  # a long note has many words by chance, but not within a sentence or two
NAME_WEIGHT = 2  # against a plain word that is as rare
ENOUGH = 0.7  # as for two rare words that are half of a message
REMARK_WORTH = 0.5
TITLE_CHARS = 200
MANY_NOTES = 5  # a kind that more notes have is everyday in this project
NEAR_BEST = 0.7
_KIND = re.compile(
    r"\b[A-Z]{1,5}\d{3,5}\b|\bE[A-Z]{4,}\b(?<!ERROR)(?<!ERRORS)(?<!EXPECTED)|\bERR_\w+"  # TS2345, ENOSPC
    r"|\b[A-Z]\w*[a-zA-Z](?:Error|Exception|Warning)\b"
    r"|(?<=lint/)\w+/\w+|(?<= \()[a-z]{5,}(?=\)$)|(?<=  \[)[a-z-]+(?=\]$)|(?<=\w  )[@a-z/]+(?:-[a-z/]+)+$"  # rules
)
_PLAIN_TYPES = frozenset(terms.stems("str string int number float bool boolean list dict array tuple nonetype void"))
_WORD = re.compile(r"[\w$]+")
_QUOTED_WORD = re.compile(r"[`'‘]([^\W\d]\w+)[`'’]")
_PATH = re.compile(r"\S*[/\\]\S*\.\w\S*|\S*/\S*/\S*|\b0x[0-9a-f]+|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|\b\d+[-:]\d[\w:.-]*")


class _Message(NamedTuple):
    weights: dict[str, float]
    kinds: set[str]
    names: set[str]
    worth: float


class _Found(NamedTuple):
    strength: float
    shared: list[str]


def notes_quoting(index: Index, clues: FailureClues, file_names: list[str]) -> list[Match]:
    """Best first. `file_names` are of the files that the failure is in."""
    texts = [_without_paths(text) for text in clues.errors + clues.remarks]
    worths = [1.0] * len(clues.errors) + [REMARK_WORTH] * len(clues.remarks)
    said = subject_terms.of_passages(index, [_with_names_joined(text) for text in texts])
    query = ranking.Query(index, [term for each in said for term in each if _most_weight(term)])
    messages = [_message(query, *each) for each in zip(texts, said, worths, strict=True)]
    rows = index.words.first_rows(query.candidates(POSTINGS, 10 * CANDIDATES), CANDIDATES, Among.DELIVERABLE)
    terms_by_row = index.words.of_rows(rows)
    strengths = []
    for entry in index.entries.at(rows):
        note = _Candidate(entry, terms.in_order(terms_by_row[entry.row]), query, file_names)
        best = max(map(note.likeness, messages), default=None)
        if best and best.strength >= ENOUGH and not ranking.is_heading(entry):
            match = Match(entry, MatchKind.FAILURE, f"score {best.strength:.2f}, for {' '.join(best.shared)}")
            strengths.append((best.strength * ranking.standing(entry), match))
    strengths.sort(key=lambda each: -each[0])
    return [match for strength, match in strengths if strength >= NEAR_BEST * strengths[0][0]]


def _without_paths(text: str) -> str:
    """They say where, not what. Addresses in memory, hashes and times say nothing."""
    return _PATH.sub(lambda path: path[0] if path[0].startswith("lint/") else " ", text)


def _with_names_joined(text: str) -> str:
    """So that `retryJob` and `no-console` are one term each, and `cherry-pick` is two. The index has three."""
    text = _KIND.sub(lambda kind: re.sub(r"[-_]", "", kind[0]).lower(), text)
    return _WORD.sub(lambda word: _joined(word[0]), text).replace("-", " ")


def _joined(word: str) -> str:
    return word.replace("_", "").lower() if is_identifier(word) else word


def _most_weight(term: str) -> float:
    if term in _PLAIN_TYPES:
        return everyday_words.CHORE_WEIGHT
    return everyday_words.most_weight(term, in_error=True)


def _is_telling(term: str) -> bool:
    return _most_weight(term) == everyday_words.FULL_WEIGHT


def _whole_terms(words: list[str]) -> set[str]:
    """For each word, the term that stands for all of it."""
    return {term for word in words for term in terms.of_text(word)[-1:]}


def _names_in(text: str) -> set[str]:
    without_kinds = _KIND.sub(" ", text)
    identifiers = [word for word in _WORD.findall(without_kinds) if is_identifier(word)]
    return _whole_terms(identifiers + _QUOTED_WORD.findall(without_kinds))


def _message(query: ranking.Query, text: str, own_terms: list[str], worth: float) -> _Message:
    weights = {term: min(query.weights[term], _most_weight(term)) for term in own_terms if _most_weight(term)}
    kinds = _whole_terms(_KIND.findall(text)) & weights.keys()
    names = {name for name in _names_in(text) & weights.keys() if _is_telling(name)}
    for name in names:
        weights[name] *= NAME_WEIGHT
    return _Message(weights, kinds, names, worth)


class _Candidate:
    def __init__(self, entry: Entry, in_order: list[str], query: ranking.Query, file_names: list[str]) -> None:
        self._title = entry.title[:TITLE_CHARS]
        self._opening = in_order[:SPAN_TERMS]
        self._counts = query.counts
        self._warns = entry.tier <= Tier.WARNING or speaks_of_breakage(entry)
        text = text_of(entry)
        self._names_the_file = any(name in text for name in file_names)
        self._places = [(place, term) for place, term in enumerate(in_order) if term in query.counts]

    def likeness(self, message: _Message) -> _Found:
        shared = self._closest(message)
        weight = sum(message.weights[term] for term in shared)
        if not weight or self._is_about_other_code(message, shared):
            return _Found(0, [])
        lacking = message.weights.keys() - shared - message.kinds  # a note that rewords a message leaves out its code
        share = weight / (weight + sum(message.weights[term] for term in lacking))
        strength = weight * share * self._trust(message, shared)
        if self._has_kind_and_subject(message, shared):
            strength += ENOUGH
        return _Found(strength, [term for term in message.weights if term in shared])

    def _trust(self, message: _Message, shared: set[str]) -> float:
        """One word, or everyday ones alone, may be in any note."""
        if len(shared) < 2 or not any(map(_is_telling, shared)):
            return 0
        trust = message.worth
        if len(shared) == 2 and not shared & message.names:
            trust /= 2
        if 2 * len(shared.intersection(self._opening)) <= len(shared):
            trust /= 2  # a note on a failure starts with it
        if not self._warns:
            trust /= 2
        if self._names_the_file:
            trust *= 2
        return trust

    def _is_about_other_code(self, message: _Message, shared: set[str]) -> bool:
        """The same kind of error comes up in many places."""
        if shared & message.names or self._names_the_file:
            return False
        has_own_subject = _names_in(self._title) - shared or re.search(r"\w\.[a-z]{1,3}\b", self._title)
        return bool(has_own_subject and (message.names or shared & message.kinds))

    def _has_kind_and_subject(self, message: _Message, shared: set[str]) -> bool:
        """The subject is a name or a file of the failure's, or else that kind of error as such."""
        kinds = shared & message.kinds
        if kinds and (shared & message.names or self._names_the_file):
            return True
        rare = [kind for kind in kinds if self._counts[kind] <= MANY_NOTES and _is_telling(kind)]
        return any(kind in self._opening for kind in rare)

    def _closest(self, message: _Message) -> set[str]:
        """The message's terms in the span of the note that has most of their weight."""
        places = [(place, term) for place, term in self._places if term in message.weights]
        spans = (
            {term for place, term in places[at : at + SPAN_TERMS] if place < start + SPAN_TERMS}
            for at, (start, _) in enumerate(places)
        )
        return max(spans, key=lambda span: sum(message.weights[term] for term in span), default=set())
