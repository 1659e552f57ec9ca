"""Notes that name a test that failed."""

from __future__ import annotations

import re

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.queries.words import Among
from kb_recall.index.records import Entry, MatchKind, Note
from kb_recall.search.error_terms import is_identifier
from kb_recall.search.failed_tests import FailedTest
from kb_recall.search.failure_clues import tells_of_trouble
from kb_recall.search.triggers import Match

CANDIDATES = 10  # for each name
MAX_READ_CHARS = 20_000  # of a note
FEWEST_TITLE_WORDS = 3  # a shorter title, such as "works", counts only in quotes, or with its suite's
FEWEST_WORDS_WITHOUT_PREFIX = 4  # with fewer, what follows `test_` is the name of the code that is tested
_TEST_FUNCTION = r"\b(?:test_\w+|[Tt]est[A-Z]\w+)\b(?!\.py)"
_SPEAKS_OF_TESTS = r"(?i)\b(?:tests?|specs?|suites?|flak\w+)\b"
_BREAKAGE = r"(?i)\b(?:br[eo]a?k|compil|build|typecheck|lint|corrupt|crash|flak)"


def notes_naming(index: Index, tests: list[FailedTest]) -> list[Match]:
    """Those that name a test itself, and then those on the tests of its suite."""
    found = []
    for phrase in dict.fromkeys(phrase for test in tests for phrase in _own_names(test)):
        naming = [entry for entry in _with_phrase(index, phrase) if not _means_a_namesake(entry, phrase, tests)]
        found += [Match(entry, MatchKind.FAILURE, f"names the test {phrase}") for entry in naming]
    for title in dict.fromkeys(title for test in tests for title in test.names if " " in title):
        quoting = [entry for entry in _with_phrase(index, title) if _quotes(entry, title)]
        found += [Match(entry, MatchKind.FAILURE, f"names the test {title}") for entry in quoting]
    for suite in dict.fromkeys(suite for test in tests for suite in _suite_names(test)):
        for entry in _with_phrase(index, suite):
            if _is_about_tests(entry) and not names_another_test(entry, tests):
                found.append(Match(entry, MatchKind.FAILURE, f"names the suite {suite}"))
    return found


def names_another_test(entry: Entry, tests: list[FailedTest]) -> bool:
    named = set(re.findall(_TEST_FUNCTION, text_of(entry)))
    return bool(named) and named.isdisjoint(name for test in tests for name in test.names)


def speaks_of_breakage(entry: Entry) -> bool:
    start = text_of(entry)[:300]
    return entry.tag == "bug" or tells_of_trouble(start) or bool(re.search(_BREAKAGE, start))


def text_of(entry: Entry) -> str:
    """With its anchors."""
    anchors = entry.triggers.files if isinstance(entry, Note) else ()
    return "\n".join([entry.title[:MAX_READ_CHARS], entry.body[:MAX_READ_CHARS], *anchors])


def _own_names(test: FailedTest) -> list[str]:
    """Go's `TestTax/cent` fails as TestTax too, on a line of its own."""
    if not test.names:
        return []
    own = test.names[-1]
    if own.startswith("test_") and own.count("_") >= FEWEST_WORDS_WITHOUT_PREFIX:
        return [own, own.removeprefix("test_")]
    if is_identifier(own) or _is_long_title(own):
        return [own]
    if len(test.names) > 1 and re.match(r"[^\W\d]", own):
        return [" ".join(test.names[-2:])]
    return []


def _suite_names(test: FailedTest) -> list[str]:
    """The innermost that is a name from the code, or is long enough to tell."""
    telling = [suite for suite in test.names[:-1] if is_identifier(suite) or _is_long_title(suite)]
    return telling[-1:]


def _is_long_title(title: str) -> bool:
    return sum(word.strip(",:").isalpha() for word in title.split()) >= FEWEST_TITLE_WORDS


def _with_phrase(index: Index, phrase: str) -> list[Entry]:
    wanted = terms.of_query(phrase)
    if not wanted or len(index.words.counts(wanted)) < len(wanted):
        return []
    rows = index.words.rows_with_all(wanted, 10 * CANDIDATES)
    entries = index.entries.at(index.words.first_rows(rows, CANDIDATES, Among.DELIVERABLE))
    return [entry for entry in entries if _spaced(phrase) in _spaced(text_of(entry))]


def _spaced(text: str) -> str:
    """Its words alone, so that quotes and line breaks make no difference."""
    return " " + " ".join(re.findall(r"\w+", text.casefold())) + " "


def _quotes(entry: Entry, title: str) -> bool:
    return any(f"{mark}{title}{mark}" in text_of(entry) for mark in "\"'`")


def _is_about_tests(entry: Entry) -> bool:
    """A suite is often named after the code that it tests, which many notes name."""
    return bool(re.search(_SPEAKS_OF_TESTS, entry.title)) or tells_of_trouble(entry.title)


def _means_a_namesake(entry: Entry, own_name: str, tests: list[FailedTest]) -> bool:
    """As a note on `test_api.py::test_create` does, when `test_cli.py::test_create` has failed."""
    failed_in = [f"/{test.path}" for test in tests if test.path and test.names[-1:] == (own_name,)]
    spelled_out = rf"(?<![\w./-])([\w./-]+\.\w+)::(?:\w+(?:::|\.))*{re.escape(own_name)}\b"
    meant = [f"/{path.removeprefix('./')}" for path in re.findall(spelled_out, text_of(entry))]
    if not (failed_in and meant):
        return False
    return not any(one.endswith(other) or other.endswith(one) for one in failed_in for other in meant)
