"""How text becomes search terms, the same for notes and queries."""

from __future__ import annotations

import unicodedata
from collections.abc import Container, Iterable
from enum import Enum, auto
from functools import lru_cache
from itertools import chain, groupby, pairwise, repeat

import apsw

from kb_recall.index import languages
from kb_recall.index.languages import ENGLISH, ENGLISH_STOP_WORDS
from kb_recall.index.note_details import Triggers
from kb_recall.store.unspaced import is_unspaced

LONGEST_TERM = 80
_LANGUAGE_MARK = "§"
_PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~“”‘’«»—–…"
_AS_SPACES = str.maketrans(_PUNCTUATION, " " * len(_PUNCTUATION))
_BETWEEN_NAMES = {code: " " for code in range(128) if not chr(code).isalnum() and chr(code) not in "_-"}
_porter = apsw.Connection(":memory:").fts5_tokenizer("porter", ["ascii"])


class _Writing(Enum):
    SPACED = auto()
    UNSPACED = auto()


def of_entry(title: str, body: str, triggers: Triggers) -> str:
    """As the index stores them."""
    language = languages.language_of(f"{title} {body}")
    found = of_text(" ".join([title, body, *triggers.keywords, *triggers.files]), language)
    if language != ENGLISH:
        found.append(mark_of(language))
    return " ".join(found)


def mark_of(language: str) -> str:
    """A term that the entries in this language have, and that no text gives."""
    return _LANGUAGE_MARK + language


def language_marked_in(terms_in_order: list[str]) -> str:
    """That of the entry with these terms."""
    if terms_in_order and terms_in_order[-1].startswith(_LANGUAGE_MARK):
        return terms_in_order[-1].removeprefix(_LANGUAGE_MARK)
    return ENGLISH


def in_order(entry_terms: str) -> list[str]:
    return entry_terms.split()


def distinct(entry_terms: str) -> set[str]:
    return set(entry_terms.split())


def places_of(wanted: Container[str], terms_in_order: list[str]) -> dict[str, list[int]]:
    """For each wanted term that is there."""
    places: dict[str, list[int]] = {}
    for place, term in enumerate(terms_in_order):
        if term in wanted:
            places.setdefault(term, []).append(place)
    return places


def of_text(text: str, language: str = ENGLISH) -> list[str]:
    """The language decides how each word is stemmed, and never how many terms there are."""
    return list(chain.from_iterable(map(_of_chunk, text.split(), repeat(language))))


def of_query(text: str) -> list[str]:
    """Each term once. In unspaced scripts a character counts only where it stands alone: its pairs say far more."""
    found = list(dict.fromkeys(of_text(text)))
    if text.isascii():
        return found
    paired = {character for term in found if is_pair(term) for character in term}
    return [term for term in found if term not in paired]


def of_whole_names(text: str) -> set[str]:
    """The terms that stand for all of a name of several words, as retryjob does for `retryJob`."""
    names = (_of_chunk(name, ENGLISH) for name in text.translate(_BETWEEN_NAMES).split() if name.isascii())
    return {name_terms[-1] for name_terms in names if len(name_terms) > 1}


def is_pair(term: str) -> bool:
    return len(term) == 2 and is_unspaced(term[0])


@lru_cache(maxsize=300_000)
def _of_chunk(chunk: str, language: str) -> tuple[str, ...]:
    """The terms of text with no space in it."""
    chunk = chunk.strip(_PUNCTUATION)
    if _is_plain_word(chunk):
        word = chunk.lower()
        return () if word in ENGLISH_STOP_WORDS else (_stem(word, language),)
    if chunk.isascii():
        names = chunk.translate(_BETWEEN_NAMES).split()
        return tuple(chain.from_iterable(map(_of_name, names, repeat(language))))
    found: list[str] = []
    for writing, characters in groupby(unicodedata.normalize("NFKC", chunk), key=_writing_of):
        if writing is _Writing.SPACED:
            found += _of_name("".join(characters), language)
        elif writing is _Writing.UNSPACED:
            found += _characters_and_pairs("".join(characters))
    return tuple(found)


def _is_plain_word(chunk: str) -> bool:
    return chunk.isascii() and chunk.isalpha() and (chunk.islower() or chunk.istitle() or chunk.isupper())


@lru_cache(maxsize=10_000)
def _writing_of(character: str) -> _Writing | None:
    """None for what stands between names. `_` and `-` stay inside one."""
    if is_unspaced(character):
        return _Writing.UNSPACED
    if character.isalnum() or character in "_-" or _is_mark(character):
        return _Writing.SPACED
    return None


@lru_cache(maxsize=50_000)
def _of_name(name: str, language: str) -> tuple[str, ...]:
    """`retryJob` and `retry_job` both give retry, job and retryjob."""
    words = split_identifier(name).casefold().translate(_AS_SPACES).split()
    kept = [word for word in words if word not in ENGLISH_STOP_WORDS]
    if len(words) > 1:
        kept.append("".join(words))
    return tuple(_stem(word, language) for word in kept if len(word) <= LONGEST_TERM)


def _characters_and_pairs(run: str) -> list[str]:
    return [*run, *(first + second for first, second in pairwise(run))]


def split_identifier(name: str) -> str:
    """`parseHTTPReply` as `parse HTTP Reply`."""
    if name.islower() or name.isupper():
        return name
    pieces = []
    for before, character, after in zip(" " + name, name, name[1:] + " ", strict=False):
        if character.isupper() and _capital_starts_word(before, after):
            pieces.append(" ")
        pieces.append(character)
    return "".join(pieces)


def _capital_starts_word(before: str, after: str) -> bool:
    follows_acronym = before.isupper() and after.islower() and after != "s"  # `URLs` is one word
    return before.islower() or before.isdigit() or follows_acronym


def path_as_words(path: str) -> str:
    """For keywords to be sought in: `ledger entry` is in `LedgerEntry.ts`."""
    return f"{path} {split_identifier(path)}"


def file_like(words: Iterable[str]) -> list[str]:
    """The words that may name a file: those with an extension, and the likes of Makefile."""
    return [word for word in words if "." in word[:-1] or "file" in word]


def _is_mark(character: str) -> bool:
    is_variation_selector = "\ufe00" <= character <= "\ufe0f"
    return unicodedata.category(character) in ("Mn", "Mc") and not is_variation_selector


def _without_accents(text: str) -> str:
    if text.isascii():
        return text
    plain = (each for each in unicodedata.normalize("NFKD", text) if not "\u0300" <= each <= "\u036f")
    return unicodedata.normalize("NFC", "".join(plain))


@lru_cache(maxsize=50_000)
def _stem(word: str, language: str) -> str:
    """English endings go in any language, so that most English words in a German note are found in English."""
    stem = _without_accents(languages.without_ending(word, language)) or word
    return "".join(stems(stem)) if stem.isascii() else stem


def stems(words: str) -> list[str]:
    """The terms of plain words, stop words included, in one quick call."""
    found = _porter(words.encode(), apsw.FTS5_TOKENIZE_DOCUMENT, None, include_offsets=False, include_colocated=False)
    return list(map(str, found))


def folded(text: str) -> str:
    """Text as keywords are compared: in lower case, with `-` and `_` as spaces."""
    return " ".join(_without_accents(text).casefold().replace("-", " ").replace("_", " ").split())


def plain_words(text: str) -> list[str]:
    """The ASCII words of folded text."""
    return text.encode("ascii", "replace").decode().translate(_AS_SPACES).split()


def keyword_key(phrase: str) -> str:
    """A word that any text with this phrase has among its `plain_words`; empty if there is none."""
    return max(plain_words(phrase), key=len, default="")


def has_phrase(text: str, phrase: str) -> bool:
    """Whether folded text has the phrase as whole words."""
    if not phrase:
        return False
    start = text.find(phrase)
    while start >= 0:
        end = start + len(phrase)
        before = text[start - 1 : start]
        after = text[end : end + 1]
        if not _are_one_word(before, phrase[0]) and not _are_one_word(phrase[-1], after):
            return True
        start = text.find(phrase, start + 1)
    return False


def _are_one_word(left: str, right: str) -> bool:
    return all(character.isalnum() and not is_unspaced(character) for character in (left, right))
