"""What a searcher may have meant by a word that no note has: the start of a longer one, or a slip of the fingers."""

from __future__ import annotations

import re

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.search import everyday_words, ranking

GUESS_WEIGHT = 0.7
MOST_WORDS, MOST_COMPLETIONS, MOST_CORRECTIONS = 8, 8, 2
SHORTEST_PREFIX, SHORTEST_TYPO, TWO_SLIPS = 3, 4, 8
LONGEST_ENDING = 5


def forgiving_query(index: Index, text: str) -> ranking.Query:
    """A query of the text's terms, with guesses in place of unknown ones. `word*` is completed even if known."""
    typed = terms.of_query(text)
    query = ranking.Query(index, typed)
    unknown = [term for term in typed if term not in query.counts]
    guesses = {term: _completions(index, term) or _corrections(index, term) for term in unknown[:MOST_WORDS]}
    hopeless = sum(not guesses[term] and everyday_words.most_weight(term, in_error=False) == 1 for term in guesses)
    if 2 * hopeless > len(typed):
        guesses = {}  # it is about something else, and a word that looks alike is chance
    for start in re.findall(r"(?<![\w*])(\w+)\*", text)[:MOST_WORDS]:
        guesses |= {term: _completions(index, term) or guesses.get(term, []) for term in terms.of_text(start)[-1:]}
    guessed = [guess for each in guesses.values() for guess in each if guess not in typed]
    if guessed:
        query = ranking.Query(
            index, [term for term in typed if term in query.counts or not guesses.get(term)] + guessed
        )
        query.weights |= {guess: GUESS_WEIGHT * query.weights[guess] for guess in guessed}
    return query


def _completions(index: Index, start: str) -> list[str]:
    if len(start) < SHORTEST_PREFIX or start.isdigit():
        return []
    start = start[:-1] if len(start) > 4 and start.endswith("i") else start  # the stemmer's spelling of a last y
    return index.words.completions(start, MOST_COMPLETIONS)


def _corrections(index: Index, word: str) -> list[str]:
    if len(word) < SHORTEST_TYPO or not word.isalpha():  # one digit apart is another code, not a typo
        return []
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    # The first letter is seldom wrong, unless it has changed places with the second.
    known = [
        term
        for letter in dict.fromkeys(word[:2])
        for term in index.words.starting_with(letter, max(len(word) - LONGEST_ENDING, SHORTEST_TYPO), len(word) + 2)
    ]
    near = process.extract(word, known, scorer=OSA.distance, score_cutoff=1 + (len(word) >= TWO_SLIPS), limit=20)
    # In a short word, one letter for another usually makes a different word.
    slips = [
        term
        for term, distance, _ in near
        if distance == near[0][1] and (len(word) > SHORTEST_TYPO or set(word) <= set(term))
    ]
    # An ending that is mistyped or cut short keeps the stemmer from removing it.
    stems = [term for term in known if len(term) > SHORTEST_TYPO and word.startswith(term)]
    return (slips or sorted(stems, key=len, reverse=True))[:MOST_CORRECTIONS]
