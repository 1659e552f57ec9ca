"""Where a note on an error says that it comes up: `payload`, in "E0382 on payload: keep the clone"."""

from __future__ import annotations

import re

from kb_recall.index import terms
from kb_recall.search import error_terms

_CLAUSE_END = r"[,;.!?](?: |$)|: (?![`'\"])| [-–—] | (?:means?|is|are|was|because|happens|comes|usually|often|so)\b"
_BEFORE_ADVICE = r"(?i)[,;:.] (?:so|(?:we )?(?:use|never|always|do not|don't))\b"
_BEFORE_PLACE = r" (?:in|inside|on|for|from|about|at|with) "
# No output says whether these hold, and they rule out no code.
_CIRCUMSTANCE = r"(?i)\b(?:ci|local(?:ly)?|production|staging|startup|docker|windows|macos|linux|fresh \w+)\b"
_OF_ANY_ERROR = frozenset(terms.stems("raise throw thrown report give appear"))


def without_advice(title: str) -> str:
    """The code that a remedy names is not where the error comes up."""
    return re.split(_BEFORE_ADVICE, title, maxsplit=1)[0]


def terms_in(title: str, kinds: set[str]) -> set[str]:
    """Of the clause that has one of these kinds of error. Empty if the note is about that error as such."""
    for clause in re.split(_CLAUSE_END, title):
        if kinds.isdisjoint(terms.of_text(clause)):
            continue
        place = re.split(_BEFORE_PLACE, error_terms.without_kinds(clause), maxsplit=1)[-1]
        place_terms = terms.of_text(re.sub(_CIRCUMSTANCE, " ", place))
        return set(filter(error_terms.is_telling, place_terms)) - _OF_ANY_ERROR
    return set()
