"""The terms by which a query's words are found in notes of any language. Each note is stemmed by its own language."""

from __future__ import annotations

from kb_recall.index import languages, terms
from kb_recall.index.database import Index


def other_languages_in(index: Index) -> list[str]:
    """Those that some note is written in, beside English."""
    known = index.words.counts(map(terms.mark_of, languages.OTHERS))
    return [language for language in languages.OTHERS if terms.mark_of(language) in known]


def query_terms(index: Index, text: str) -> list[str]:
    """Each word in every form that notes have. A query is often too short to tell its language."""
    forms = known_forms(index, text, [languages.ENGLISH, *other_languages_in(index)])
    return list(dict.fromkeys(form for term in forms for form in forms[term] or [term]))


def known_forms(index: Index, text: str, readings: list[str]) -> dict[str, list[str]]:
    """For each term of the query, what its word becomes in each of these languages, where some note has that."""
    forms: dict[str, list[str]] = {term: [] for term in terms.of_query(text)}
    as_english = terms.of_text(text)
    for language in readings:
        as_language = terms.of_text(text, language)
        known = index.words.counts(as_language)
        for term, form in zip(as_english, as_language, strict=True):
            if term in forms and form in known and _is_in_use(index, form, term, language):
                forms[term].append(form)
    return forms


def _is_in_use(index: Index, form: str, as_english: str, language: str) -> bool:
    """One German note must not turn every `printer` into the `print` of the English ones."""
    return form == as_english or bool(index.words.rows_with_all([form, terms.mark_of(language)], 1))
