"""What a searcher may have meant by a word that no note has: the start of a longer one, or a slip of the fingers."""

from __future__ import annotations

import re

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.search import everyday_words, inflections, ranking

GUESS_WEIGHT = 0.7
MOST_WORDS = 8
MOST_COMPLETIONS = 8
MOST_CORRECTIONS = 2
# Lengths of words.
SHORTEST_PREFIX = 3
SHORTEST_TYPO = 4
TWO_SLIPS = 8
LONGEST_ENDING = 5


def forgiving_query(index: Index, text: str) -> ranking.Query:
    """A query of the text's terms, with guesses in place of unknown ones. `word*` is completed even if known."""
    typed = inflections.query_terms(index, text)
    as_typed = ranking.Query(index, typed)
    unknown = [term for term in typed if term not in as_typed.counts]
    guesses = {term: _completions(index, term) or _corrections(index, term) for term in unknown[:MOST_WORDS]}
    if _is_about_something_else(typed, guesses):
        guesses = {}  # a word that looks alike is then chance
    for term in _starred_terms(text):
        if completions := _completions(index, term):
            guesses[term] = completions
    guessed = [guess for term_guesses in guesses.values() for guess in term_guesses if guess not in typed]
    if not guessed:
        return as_typed
    kept = [term for term in typed if term in as_typed.counts or not guesses.get(term)]
    query = ranking.Query(index, kept + guessed)
    for guess in set(guessed):
        query.weights[guess] *= GUESS_WEIGHT
    return query


def _is_about_something_else(typed: list[str], guesses: dict[str, list[str]]) -> bool:
    """Most of its words are telling ones that resemble no word of any note."""
    unguessed = [term for term in guesses if not guesses[term]]
    telling = [
        term for term in unguessed if everyday_words.most_weight(term, in_error=False) == everyday_words.FULL_WEIGHT
    ]
    return len(telling) > len(typed) / 2


def _starred_terms(text: str) -> list[str]:
    starts = re.findall(r"(?<![\w*])(\w+)\*", text)[:MOST_WORDS]
    return [found[-1] for start in starts if (found := terms.of_text(start))]


def _completions(index: Index, start: str) -> list[str]:
    if len(start) < SHORTEST_PREFIX or start.isdigit():
        return []
    if len(start) > 4:
        start = start.removesuffix("i")  # the stemmer's spelling of a last y
    return index.words.completions(start, MOST_COMPLETIONS)


def _corrections(index: Index, word: str) -> list[str]:
    if len(word) < SHORTEST_TYPO or not word.isalpha():  # one digit apart is another code, not a typo
        return []
    shortest = max(len(word) - LONGEST_ENDING, SHORTEST_TYPO)
    known = []
    for letter in dict.fromkeys(word[:2]):  # the first is seldom wrong, unless it has changed places with the second
        known += index.words.starting_with(letter, shortest, longest=len(word) + 2)
    corrections = _nearest_slips(word, known) or _stems_of(word, known)
    return corrections[:MOST_CORRECTIONS]


def _nearest_slips(word: str, known: list[str]) -> list[str]:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    most_slips = 2 if len(word) >= TWO_SLIPS else 1
    near = process.extract(word, known, scorer=OSA.distance, score_cutoff=most_slips, limit=20)
    fewest = min((slips for _, slips, _ in near), default=0)
    nearest = [term for term, slips, _ in near if slips == fewest]
    if len(word) == SHORTEST_TYPO:  # in so short a word, one letter for another usually makes a different word
        return [term for term in nearest if set(word) <= set(term)]
    return nearest


def _stems_of(word: str, known: list[str]) -> list[str]:
    """Longest first. An ending that is mistyped or cut short keeps the stemmer from removing it."""
    stems = [term for term in known if len(term) > SHORTEST_TYPO and word.startswith(term)]
    return sorted(stems, key=len, reverse=True)
