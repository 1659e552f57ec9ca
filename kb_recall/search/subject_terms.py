"""The terms of a prompt or an error that may say what it is about: one for each word that is not a stop word.

A word is a stop word only in a sentence of its language, so `die`, `war` and `bin` still count in English.
"""

from __future__ import annotations

from kb_recall.index import languages, terms
from kb_recall.index.database import Index
from kb_recall.index.languages import ENGLISH
from kb_recall.search import filler, inflections


def of_passages(index: Index, passages: list[str]) -> list[list[str]]:
    notes_languages = inflections.other_languages_in(index)
    return [_of_passage(index, passage, notes_languages) for passage in passages]


def _of_passage(index: Index, passage: str, notes_languages: list[str]) -> list[str]:
    plain_terms = terms.of_query(passage)
    if not notes_languages and all(map(str.isascii, plain_terms)):
        return plain_terms
    language = languages.language_of(passage)
    empty = _filler_in(passage, language)
    readings = list(dict.fromkeys([language, ENGLISH, *notes_languages]))
    forms = inflections.known_forms(index, passage, readings)
    likeliest = [next(iter(forms[term]), term) for term in plain_terms if term not in empty]
    return list(dict.fromkeys(likeliest))


def _filler_in(passage: str, language: str) -> set[str]:
    """As terms."""
    empty = set()
    if language != ENGLISH:
        empty = filler.terms_in(passage, language)
    if any(map(terms.is_pair, terms.of_text(passage))):
        empty |= filler.unspaced_pairs_in(passage)
    return empty
