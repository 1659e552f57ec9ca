"""An error message as terms: its kind (a code, an exception's type or a linter's rule), names and plain words."""

from __future__ import annotations

import builtins
import re
from typing import NamedTuple

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.search import everyday_words, subject_terms

_KIND = re.compile(
    r"\b[A-Z]{1,5}\d{3,5}\b|\bE(?!RROR|XPECTED)[A-Z]{4,}\b|\bERR_\w+"  # TS2345, ENOSPC, ERR_REQUIRE_ESM
    r"|\b[A-Z]\w*[a-zA-Z](?:Error|Exception|Warning)\b|(?:^|(?<=  )|(?<=\w\.))[A-Z][a-z]+[A-Z]\w+(?=: )"
    r"|(?<=lint/)\w+/\w+|(?<= \()[a-z]{5,}(?=\)$)|(?<=  \[)[a-z-]+(?=\]$)|(?<=  )[@a-z/]+(?:-[a-z/]+)+$"  # rules
)
_MODULE_OF_A_KIND = re.compile(r"(?<!\S)[a-z_][\w.]*(?=\.[A-Z]\w+: )")  # as in `sqlite3.OperationalError: `
_PANIC = re.compile(r"^panic(?=: )")
_WORD = re.compile(r"[\w$]+")
_QUOTED_WORD = re.compile(r"[`'‘]([^\W\d]\w+)[`'’]")
# Paths say where, not what. Addresses in memory, hashes and times say nothing.
_CHANCE_DETAIL = re.compile(
    r"(?<!\S)(?!lint/)(?:\S*[/\\]\S*\.\w\S*|\S*/\S*/\S*)|\b0x[0-9a-f]+|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|\b\d+[-:]\d[\w:.-]*"
)
_IN_MANY_MESSAGES = frozenset(
    terms.stems("str string int number float bool boolean list dict array tuple nonetype void attempt occur runtime")
)


class ErrorTerms(NamedTuple):
    every: list[str]  # that may weigh anything
    kinds: set[str]
    own_kinds: set[str]  # those of them that mean one thing wherever they are met
    labels: set[str]  # the kinds, their modules and `panic`, which a note that rewords the message leaves out
    names: set[str]


def of_message(index: Index, message: str) -> ErrorTerms:
    message = _CHANCE_DETAIL.sub(" ", message)
    kinds = _KIND.findall(message)
    own_kinds = list(filter(_means_one_thing, kinds))
    labels = kinds + _MODULE_OF_A_KIND.findall(message) + _PANIC.findall(message)
    texts = [_with_names_joined(message), *map(_as_terms, (kinds, own_kinds, labels, names_in(message)))]
    every, *parts = subject_terms.of_passages(index, texts)
    kind_terms, own_terms, label_terms, name_terms = map(set, parts)
    return ErrorTerms(list(filter(most_weight, every)), kind_terms, own_terms, label_terms, name_terms)


def names_in(text: str) -> list[str]:
    """The words that are spelled or quoted as code, other than kinds."""
    text = without_kinds(text)
    quoted = [word for word in _QUOTED_WORD.findall(text) if all(map(is_telling, terms.stems(word)))]
    return [word for word in _WORD.findall(text) if is_identifier(word)] + quoted


def without_kinds(text: str) -> str:
    return _KIND.sub(" ", text)


def terms_of_names(text: str) -> set[str]:
    return set(terms.of_text(_as_terms(names_in(text))))


def is_identifier(word: str) -> bool:
    """Whether it is spelled as no word of prose is."""
    return bool(_WORD.fullmatch(word) and re.search(r"[^\W_]_|_[^\W_]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}", word))


def most_weight(term: str) -> float:
    if term in _IN_MANY_MESSAGES:
        return everyday_words.CHORE_WEIGHT
    return everyday_words.most_weight(term, in_error=True)


def is_telling(term: str) -> bool:
    return most_weight(term) == everyday_words.FULL_WEIGHT


def _means_one_thing(kind: str) -> bool:
    """As ENOSPC and CurrencyMismatchError do, while TS2345 and ValidationError come for many reasons."""
    if kind.isupper():
        return kind[-1].isalpha() and kind not in ("ENOENT", "ERR_ASSERTION")
    words = terms.split_identifier(re.sub("(?:Error|Exception|Warning)$", "", kind)).split()
    return kind[0].isupper() and len(words) > 1 and not hasattr(builtins, kind)


def _with_names_joined(message: str) -> str:
    """So that `retryJob` and `no-console` are one term each, and `cherry-pick` is two. The index has three for each."""
    message = _KIND.sub(lambda kind: _as_terms([kind[0]]), message)
    message = _WORD.sub(lambda word: _as_terms([word[0]]) if is_identifier(word[0]) else word[0], message)
    return message.replace("-", " ")


def _as_terms(words: list[str]) -> str:
    return " ".join(word.rpartition("/")[2].replace("_", "").replace("-", "").lower() for word in words)
