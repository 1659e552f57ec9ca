"""How much a value looks like a credential, wherever it stands."""

from __future__ import annotations

import re
from enum import IntEnum
from functools import lru_cache

from kb_recall.store.secrets import lookalikes, vocabulary
from kb_recall.store.secrets.randomness import is_random


class Look(IntEnum):
    HARMLESS = 0  # a placeholder, a reference, code, a description, or something public
    WORD = 1  # swordfish
    PHRASE = 2  # unrelated words, or a number
    CHOSEN = 3  # words with digits or signs worked in, as people make passwords
    ID = 4  # a UUID, a short run of hex, or words and a hash: more often an id than a key
    HEX = 5  # as often a hash as a key
    RANDOM = 6


_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_NAME_WITH_A_HASH = r"(?:[a-zA-Z]+\d{0,2}[_-]){2,}[0-9a-f]{16,}"
_HEX = r"(?i)(?:0x)?[0-9a-f]{12,}"
_SHORTEST_HEX_KEY = 20
_PASSWORD_SIGNS = r"[!@#$%^&*+?~]"


@lru_cache(maxsize=10_000)
def look_of(value: str) -> Look:
    if lookalikes.is_placeholder(value) or lookalikes.has_another_form(value):
        return Look.HARMLESS
    if re.fullmatch(_UUID, value) or re.fullmatch(_NAME_WITH_A_HASH, value):
        return Look.ID
    if value.isdigit():
        return _look_of_number(value)
    if re.fullmatch(_HEX, value):
        return Look.HEX if len(value) >= _SHORTEST_HEX_KEY else Look.ID
    if lookalikes.is_path(value) or lookalikes.is_code(value):
        return Look.HARMLESS
    if " " in value:
        return _look_of_words(value)
    return _look_of_unspaced(value)


def _look_of_unspaced(value: str) -> Look:
    plain = vocabulary.without_jargon(value)
    if _has_a_random_part(plain):
        return Look.RANDOM
    if is_random(plain) and not lookalikes.is_a_name_with_an_id(value):
        return Look.RANDOM
    if lookalikes.is_a_measure(value) or lookalikes.is_a_credentials_name(value):
        return Look.HARMLESS
    if _has_digits_or_signs_worked_in(plain):
        return _look_of_chosen(value)
    if plain != value:  # a description such as argon2id-hashed
        return Look.HARMLESS
    return _look_of_words(value)


def _has_a_random_part(value: str) -> bool:
    """A long prefix of words must not hide the key that follows it."""
    return any(is_random(part) for part in re.findall(r"[A-Za-z\d]{16,}", value))


def _has_digits_or_signs_worked_in(value: str) -> bool:
    if not re.search("[A-Za-z]{2}", value) and not re.search(_PASSWORD_SIGNS, value):
        return False
    has_bracketed_digits = bool(re.search(r"[(/\[]", value) and re.search(r"[A-Z].*\d", value))
    return bool(re.search(rf"[A-Za-z]\d|\d[A-Za-z]+\d|\d[A-Z][a-z]|{_PASSWORD_SIGNS}", value)) or has_bracketed_digits


def _look_of_chosen(value: str) -> Look:
    if re.sub(r"(?:123\d*|1)?!?$", "", value.lower()) in vocabulary.STOCK_PASSWORDS:
        return Look.HARMLESS
    if re.fullmatch(r"\*?[^\W\d]+[?!*]", value):  # emphasis, the end of a sentence, or an optional type
        return _look_of_words(value.strip("?!*"))
    if all(re.search(needed, value) for needed in ("[a-z]", "[A-Z]", r"\d", "[!@#$%^&*]")):
        return Look.RANDOM  # what password rules ask for, and nothing else in prose has
    return Look.CHOSEN


def _look_of_number(value: str) -> Look:
    is_round_or_counted = value.endswith("000") or value in "01234567890" or len(set(value)) < 3
    return Look.HARMLESS if is_round_or_counted else Look.PHRASE


def _look_of_words(value: str) -> Look:
    """Words that describe something are about software, or are joined by grammar. A passphrase's are neither."""
    if value.lower() in vocabulary.STOCK_PASSWORDS or vocabulary.is_a_description(value):
        return Look.HARMLESS
    if not value.isascii() or not re.fullmatch(r"[\w .!@#$&-]+", value):
        return Look.HARMLESS
    has_three_parts = len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)) >= 3
    has_words_run_together = bool(re.search(r"[a-z]{15}", value))
    has_a_number = bool(re.search(r"[a-z][_.-]\d\d", value))
    if has_three_parts or has_words_run_together or has_a_number:
        return Look.PHRASE
    return Look.WORD
