"""Notes that quote or reword one of a failure's messages.

A match's strength is the weight of the terms that the note shares with a message, times their share of that message.
"""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.queries.words import Among
from kb_recall.index.records import Entry, MatchKind, Tier
from kb_recall.search import error_terms, note_subject, ranking
from kb_recall.search.error_terms import ErrorTerms
from kb_recall.search.failure_clues import FailureClues
from kb_recall.search.failure_names import speaks_of_breakage, text_of
from kb_recall.search.triggers import Match

POSTINGS = 1000
CANDIDATES = 40
SPAN_TERMS = 25  # a long note has many words by chance, but not within a sentence or two
TITLE_CHARS = 200
NAME_WEIGHT = 2  # against a plain word that is as rare
ENOUGH = 0.75  # about three rare words that are a third of a message
REMARK_WORTH = 0.5
MOST_OF_A_MESSAGE = 0.75
MANY_NOTES = 5  # a kind of error that more notes name is everyday in this project
NEAR_BEST = 0.7  # a match that is weaker, against the best, only shares some of its words,
PLENTY = 1.5  # unless it is this strong
_FILE_NAME = r"\w\.[a-z]{1,3}\b(?!\()"


class FailureScene(NamedTuple):
    """Where a failure is."""

    file_names: list[str]
    names: set[str]  # in the code that failed, and of the functions that it is in
    terms: set[str]  # of that code, its paths, its tests and its messages


class QuotingNotes(NamedTuple):
    about: list[Match]  # best first
    passed_over: list[tuple[Match, str]]  # those that came near, each with the reason


class _Message(NamedTuple):
    said: ErrorTerms
    weights: dict[str, float]
    worth: float


class _Likeness(NamedTuple):
    strength: float
    shared: list[str]
    is_about_other_code: bool = False

    @property
    def worth(self) -> tuple[bool, float]:
        return self.strength >= ENOUGH and not self.is_about_other_code, self.strength


def notes_quoting(index: Index, clues: FailureClues, scene: FailureScene) -> QuotingNotes:
    errors = [error_terms.of_message(index, text) for text in clues.errors]
    remarks = [error_terms.of_message(index, text) for text in clues.remarks]
    query = ranking.Query(index, [term for said in errors + remarks for term in said.every])
    messages = [_weighed(said, query, 1) for said in errors] + [_weighed(said, query, REMARK_WORTH) for said in remarks]
    rows = _candidate_rows(index, query, errors)
    terms_by_row = index.words.of_rows(rows)
    found = []
    passed_over = []
    for entry in index.entries.at(rows):
        candidate = _Candidate(entry, terms.in_order(terms_by_row[entry.row]), query, scene)
        best = max(map(candidate.likeness, messages), key=lambda likeness: likeness.worth)
        if best.strength < ENOUGH / 2 or ranking.is_heading(entry):
            continue
        match = Match(entry, MatchKind.FAILURE, f"score {best.strength:.2f}, for {' '.join(best.shared)}")
        if best.is_about_other_code:
            passed_over.append((match, "about this error in other code"))
        elif best.strength < ENOUGH:
            passed_over.append((match, "too weak a match"))
        else:
            found.append((best.strength * ranking.standing(entry), match))
    found.sort(key=lambda each: -each[0])
    needed = min(NEAR_BEST * found[0][0], PLENTY) if found else 0
    passed_over += [(match, "another note matches far better") for strength, match in found if strength < needed]
    return QuotingNotes([match for strength, match in found if strength >= needed], passed_over)


def _candidate_rows(index: Index, query: ranking.Query, errors: list[ErrorTerms]) -> list[int]:
    """A note with only an error's code would be lost among those that have many of its words."""
    rows = index.words.first_rows(query.candidates(POSTINGS, 10 * CANDIDATES), CANDIDATES, Among.DELIVERABLE)
    if marks := sorted({term for said in errors for term in said.kinds | said.names if term in query.counts}):
        marked = ranking.Query(index, marks).candidates(POSTINGS, 10 * CANDIDATES)
        rows += index.words.first_rows(marked, CANDIDATES, Among.DELIVERABLE)
    return list(dict.fromkeys(rows))


def _weighed(said: ErrorTerms, query: ranking.Query, worth: float) -> _Message:
    weights = {term: min(query.weights[term], error_terms.most_weight(term)) for term in said.every}
    for name in said.names & weights.keys():
        weights[name] *= NAME_WEIGHT
    return _Message(said, weights, worth)


class _Candidate:
    """A note, to be compared with each message."""

    def __init__(self, entry: Entry, in_order: list[str], query: ranking.Query, scene: FailureScene) -> None:
        self._entry = entry
        self._scene = scene
        self._counts = query.counts
        self._opening = set(in_order[:SPAN_TERMS])
        self._places = [(place, term) for place, term in enumerate(in_order) if term in query.counts]

    def likeness(self, message: _Message) -> _Likeness:
        shared = self._closest(message)
        if not shared:
            return _Likeness(0, [])
        weight = sum(message.weights[term] for term in shared)
        lacking = sum(message.weights[term] for term in message.weights.keys() - shared - message.said.labels)
        share = weight / (weight + lacking)
        strength = weight * share * self._trust(message, shared, share)
        has_only_the_kind = strength < ENOUGH
        if self._has_kind_and_subject(message.said, shared):
            strength += ENOUGH
        is_elsewhere = strength >= ENOUGH and self._is_about_other_code(message.said, shared, has_only_the_kind)
        return _Likeness(strength, [term for term in message.weights if term in shared], is_elsewhere)

    def _closest(self, message: _Message) -> set[str]:
        """The message's terms in the span of the note that has most of their weight."""
        places = [(place, term) for place, term in self._places if term in message.weights]
        spans = (
            {term for place, term in places[at : at + SPAN_TERMS] if place < start + SPAN_TERMS}
            for at, (start, _) in enumerate(places)
        )
        return max(spans, key=lambda span: sum(message.weights[term] for term in span), default=set())

    def _trust(self, message: _Message, shared: set[str], share: float) -> float:
        """One plain word, or everyday ones alone, may be in any note. Each further doubt halves the trust."""
        telling = sum(map(error_terms.is_telling, shared))
        is_a_bugs_subject = self._entry.tag == "bug" and shared <= message.said.names
        if not telling or (len(shared) == 1 and not is_a_bugs_subject):
            return 0
        trust = message.worth
        is_slight = telling == 1 or (len(shared) == 2 and share < MOST_OF_A_MESSAGE)
        if is_slight and not shared & message.said.names:
            trust /= 2
        if 2 * len(shared & self._opening) <= len(shared):  # a note on a failure starts with it
            trust /= 2
        if not self._warns:
            trust /= 2
        if self._names_the_file:
            trust *= 2
        return trust

    def _has_kind_and_subject(self, said: ErrorTerms, shared: set[str]) -> bool:
        """The subject is a name or a file of the failure's, or else that kind of error as such."""
        kinds = shared & said.kinds
        if not kinds:
            return False
        if shared & said.names or self._names_the_scene:
            return True
        return any(self._counts[kind] <= MANY_NOTES and error_terms.is_telling(kind) for kind in kinds & self._opening)

    def _is_about_other_code(self, said: ErrorTerms, shared: set[str], has_only_the_kind: bool) -> bool:
        """The same message comes up in many places."""
        if shared & (said.names | said.own_kinds) or self._names_the_scene:
            return False
        title = note_subject.without_advice(self._entry.title[:TITLE_CHARS])
        kinds = shared & said.kinds
        if error_terms.terms_of_names(title) - shared or re.search(_FILE_NAME, title):
            return bool(said.names or kinds)
        if not (has_only_the_kind or said.names):  # it quotes the message, and that names no code
            return False
        subject = note_subject.terms_in(title, kinds)
        return bool(subject) and 2 * len(subject & self._scene.terms) <= len(subject)

    @cached_property
    def _names_the_scene(self) -> bool:
        start = text_of(self._entry)[: 2 * TITLE_CHARS]
        return self._names_the_file or not self._scene.names.isdisjoint(error_terms.names_in(start))

    @cached_property
    def _names_the_file(self) -> bool:
        text = text_of(self._entry)
        return any(
            re.search(rf"(?<![\w.-]){re.escape(name)}\b", text) for name in self._scene.file_names if name in text
        )

    @cached_property
    def _warns(self) -> bool:
        return self._entry.tier <= Tier.WARNING or speaks_of_breakage(self._entry)
