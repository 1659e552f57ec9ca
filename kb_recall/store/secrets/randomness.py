"""Whether text was drawn at random. Entropy cannot tell: on a short text it is as high for a name as for a key."""

from __future__ import annotations

# The letters that commonly follow each letter in English words. About half of all pairs are missing.
_FOLLOWERS = {
    "a": "bcdfgiklmnprstuvwxyz",
    "b": "abeijlorsuy",
    "c": "acehiklorstuy",
    "d": "abdegilmorsuy",
    "e": "abcdefgiklmnopqrstuvwxy",
    "f": "aefilorstuy",
    "g": "aeghilmnorsu",
    "h": "aeimortuy",
    "i": "abcdefgklmnoprstvxz",
    "j": "aeosu",
    "k": "aeins",
    "l": "abdefiklopstuvy",
    "m": "abeilmopsuy",
    "n": "acdefgiklmnopstuvy",
    "o": "abcdefgiklmnoprstuvwxy",
    "p": "adehiloprstuy",
    "q": "lu",
    "r": "abcdefgiklmnoprstuvwy",
    "s": "acehiklmnopqstuwy",
    "t": "acehilmoprstuwy",
    "u": "abcdefgilmnoprst",
    "v": "aeio",
    "w": "aehinors",
    "x": "aceipt",
    "y": "elmnopst",
    "z": "aeio",
}
_LEAST_ODD_PAIRS = 4
_LEAST_ODD_SHARE = 0.36


def is_random(text: str) -> bool:
    """Whether many neighbouring characters are ones that words and names do not put together."""
    pairs = 0
    odd_pairs = 0
    for place in range(len(text) - 1):
        pair = text[place : place + 2]
        if pair.isascii() and pair.isalnum() and not pair.isdigit():
            pairs += 1
            if _is_odd(pair, text[place + 2 : place + 4]):
                odd_pairs += 1
    return odd_pairs >= _LEAST_ODD_PAIRS and odd_pairs >= pairs * _LEAST_ODD_SHARE


def _is_odd(pair: str, following: str) -> bool:
    if not pair.isalpha():
        return True
    if pair[0].islower() and pair[1].isupper():
        starts_a_word = len(following) == 2 and following.isalpha() and following.islower()
        return not starts_a_word
    return pair[1].lower() not in _FOLLOWERS[pair[0].lower()]
