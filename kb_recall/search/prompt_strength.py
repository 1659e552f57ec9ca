"""How strongly each note matches the wording of a prompt.

A match is with the whole prompt or with one sentence. Its strength is its score, lowered by the share of that text
which the note lacks: the score alone would favour long texts, which share words with anything.
"""

import math
from typing import NamedTuple

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.languages import ENGLISH
from kb_recall.index.queries.words import Among
from kb_recall.search import common_terms, everyday_words, filler, passages, ranking, subject_terms
from kb_recall.search.unspaced_words import UnspacedWords, is_cjk_character

POSTINGS = 1000
CANDIDATES = 20

# What a term of the prompt weighs.
UNKNOWN_TERM = 0.4  # one that no note has hints at another subject, but people word things in their own way
WHOLE_NAME = 0.3  # `retryJob` has counted already, as retry and job

# How far a note is about a term. Search asks which note is best; this asks whether any is good, so it wants more.
SATURATION = 3
LEAD_MENTIONS = 3  # what the very first term counts for, over and above its mention
LEAD_TERMS = 6  # that halves with every so many terms before it
SHORT_NOTE_TERMS = 10  # in a longer note each mention counts for less, however long the other notes are
NEARBY_TERMS = 2

# What the match as a whole is worth.
BEST_TERM_DISCOUNT = 0.2  # one shared word is easily chance, however rare
COVERAGE_POWER = 0.7
ONE_SENTENCE = 0.85
TWO_STRAY_WORDS = 0.4  # "upload the logo to the app store" is not about "uploads that the app rejects"
OTHER_LANGUAGE = 0.6  # its common terms are not known, so each weighs as a middling English one

# More notes and more words mean more coincidences.
USUAL_ENTRIES = 200
FEW_ENTRIES = 20
ENTRIES_POWER = 0.1
SHORT_PROMPT_CHARS = 100
LONG_PROMPT_CHARS = 5000
PROMPT_CHARS_POWER = 0.3


class _Passage(NamedTuple):
    """The whole prompt, or one sentence."""

    weights: dict[str, float]
    worth: float


def by_row(index: Index, prompt: str) -> dict[int, float]:
    """For each entry that comes near."""
    said = _Said(index, prompt)
    if not said.passages:
        return {}
    rows = index.words.first_rows(said.query.candidates(POSTINGS, 10 * CANDIDATES), CANDIDATES, Among.DELIVERABLE)
    chance = _chance_of_coincidence(said.query.total, len(prompt))
    strengths = {}
    for row, entry_terms in index.words.of_rows(rows).items():
        note = _NoteWording(terms.in_order(entry_terms), said)
        if strength := max(map(note.strength, said.passages)):
            strengths[row] = strength / chance
    return strengths


def _chance_of_coincidence(entries: int, prompt_chars: int) -> float:
    """1 for a short prompt to a KB of the usual size."""
    entries = max(entries, FEW_ENTRIES)
    chars = min(max(prompt_chars, SHORT_PROMPT_CHARS), LONG_PROMPT_CHARS)
    return math.pow(entries / USUAL_ENTRIES, ENTRIES_POWER) * math.pow(chars / SHORT_PROMPT_CHARS, PROMPT_CHARS_POWER)


class _Said:
    """One prompt, as weighted terms. `passages` are the parts of it that could match some note."""

    def __init__(self, index: Index, prompt: str) -> None:
        texts = passages.of_prompt(prompt)
        self._texts = texts
        self._unspaced_words = UnspacedWords(" ".join(texts))
        self._filler: dict[str, set[str]] = {ENGLISH: set()}
        sentences = subject_terms.of_passages(index, texts)
        limits = {term: everyday_words.most_weight(term, in_error=False) for each in sentences for term in each}
        self._sentences = [[term for term in sentence if limits[term]] for sentence in sentences]
        self._telling = {term for term in limits if limits[term] == everyday_words.FULL_WEIGHT}
        self.query = ranking.Query(index, sorted(term for term in limits if limits[term]))
        self.whole_names = terms.of_whole_names(" ".join(texts))
        self.weights = {term: self._weight(term, limits[term]) for term in self.query.weights}
        parts = [_Passage(self.weights, worth=1)]
        for sentence in self._sentences:
            if len(sentence) < len(self.weights):
                parts.append(_Passage({term: self.weights[term] for term in sentence}, ONE_SENTENCE))
        self.passages = [part for part in parts if self.is_enough(self.query.counts.keys() & part.weights.keys())]

    def _weight(self, term: str, limit: float) -> float:
        """A term says most when it is rare both among these notes and among programmers."""
        weight = math.sqrt(self.query.weights[term]) * min(common_terms.weight(term), limit)
        if term in self.whole_names:
            weight *= WHOLE_NAME
        if term not in self.query.counts:
            weight *= UNKNOWN_TERM
            if terms.is_pair(term):
                weight /= 2  # in unspaced text, every other pair straddles two words
        return weight

    def is_enough(self, shared: set[str]) -> bool:
        """Nothing is delivered for one word, or for everyday words alone."""
        return not shared.isdisjoint(self._telling) and self._unspaced_words.count_in(shared) >= 2

    def terms_for_note_in(self, language: str) -> set[str]:
        """A prompt may be too short to tell its language, but what a Spanish note shares with it is Spanish."""
        if language not in self._filler:
            self._filler[language] = {term for text in self._texts for term in filler.terms_in(text, language)}
        return self.weights.keys() - self._filler[language]

    def has_side_by_side(self, one: str, other: str) -> bool:
        reach = NEARBY_TERMS
        if terms.is_pair(one) or terms.is_pair(other):
            reach *= 2  # every other pair straddles two words
        with_both = [sentence for sentence in self._sentences if one in sentence and other in sentence]
        return any(abs(sentence.index(one) - sentence.index(other)) <= reach for sentence in with_both)


class _NoteWording:
    """Where one note has the terms of a prompt."""

    def __init__(self, in_order: list[str], said: _Said) -> None:
        self._said = said
        language = terms.language_marked_in(in_order)
        wanted = said.terms_for_note_in(language)
        # A run's characters stand before its pairs, and would push even a title's first word out of the lead.
        self._in_order = [term for term in in_order if term in wanted or not is_cjk_character(term)]
        self._places = terms.places_of(wanted, self._in_order)
        self._is_english = language == ENGLISH and all(map(str.isascii, self._places))
        self._reach = NEARBY_TERMS
        if not self._is_english:
            self._reach *= 2  # its stop words are among its terms, as are pairs that straddle two words
        self._scores = {term: said.weights[term] * self._aboutness(term) for term in self._places}

    def strength(self, passage: _Passage) -> float:
        shared = self._places.keys() & passage.weights.keys()
        if not self._said.is_enough(shared):
            return 0
        scores = [self._scores[term] for term in shared]
        score = math.fsum(scores) - BEST_TERM_DISCOUNT * max(scores)
        coverage = math.fsum(passage.weights[term] for term in shared) / sum(passage.weights.values())
        strength = passage.worth * score * math.pow(coverage, COVERAGE_POWER)
        if self._are_two_stray_words(shared - self._said.whole_names):
            strength *= TWO_STRAY_WORDS
        if not self._is_english:
            strength *= OTHER_LANGUAGE
        return strength

    def _aboutness(self, term: str) -> float:
        """A long note has many words by chance, but seldom side by side. There a mention counts twice."""
        places = self._places[term]
        mentions = len(places) + self._times_beside(term, self._places.keys() - {term})
        dilution = 1 - ranking.LENGTH_EFFECT + ranking.LENGTH_EFFECT * len(self._in_order) / SHORT_NOTE_TERMS
        lead_bonus = LEAD_MENTIONS * math.pow(0.5, places[0] / LEAD_TERMS)
        count = mentions / dilution + lead_bonus
        return count * (SATURATION + 1) / (count + SATURATION)

    def _are_two_stray_words(self, words: set[str]) -> bool:
        """Two words name a subject when both the prompt and the note have them side by side."""
        if len(words) != 2:
            return False
        one, other = words
        return not (self._times_beside(one, {other}) and self._said.has_side_by_side(one, other))

    def _times_beside(self, term: str, others: set[str]) -> int:
        times = 0
        for place in self._places[term]:
            around = self._in_order[max(place - self._reach, 0) : place + self._reach + 1]
            if not others.isdisjoint(around):
                times += 1
        return times
