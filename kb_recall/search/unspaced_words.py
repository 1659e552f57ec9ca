"""Where the words are in Chinese, Japanese and Korean text, as far as its scripts show without a dictionary."""

from __future__ import annotations

import unicodedata
from functools import lru_cache
from itertools import groupby, pairwise

from kb_recall.index import terms
from kb_recall.store.unspaced import is_unspaced

_HAN = "CJK"
_HIRAGANA = "HIRAGANA"
_ONE_WORD_A_RUN = ("KATAKANA", "HANGUL")  # a loanword, or what stands between two spaces


class UnspacedWords:
    def __init__(self, text: str) -> None:
        self._runs: list[tuple[str, str]] = []  # each with its script
        if not text.isascii():
            by_script = groupby(unicodedata.normalize("NFKC", text), key=_script_of)
            self._runs = [(script, "".join(run)) for script, run in by_script if script]
        # In Japanese, one Han character before a particle or an ending is a word. Its term is the pair, as 桁が.
        self._lone_characters = {
            run + next_run[0]
            for (script, run), (next_script, next_run) in pairwise(self._runs)
            if script == _HAN and len(run) == 1 and next_script == _HIRAGANA
        }

    def count_in(self, shared: set[str]) -> int:
        """How many words these terms of the text stand for. ヘルプ is one, though it has two pairs."""
        words = {term for term in shared if not terms.is_pair(term)}
        for script, run in self._runs:
            if script != _HIRAGANA:
                pairs = _pairs_apart(run, shared)
                words.update(pairs[:1] if script in _ONE_WORD_A_RUN else pairs)
        return len(words | (shared & self._lone_characters))


def is_cjk_character(term: str) -> bool:
    """Not a Thai letter: a pair of those is far less than a word."""
    return len(term) == 1 and _script_of(term) in (_HAN, _HIRAGANA, *_ONE_WORD_A_RUN)


def _pairs_apart(run: str, wanted: set[str]) -> list[str]:
    """Those of the wanted pairs that do not overlap."""
    found = []
    free_from = 0
    for place in range(len(run) - 1):
        pair = run[place : place + 2]
        if place >= free_from and pair in wanted:
            found.append(pair)
            free_from = place + 2
    return found


@lru_cache(maxsize=10_000)
def _script_of(character: str) -> str:
    """Empty for a script with spaces. The long vowel ー, whose name begins KATAKANA-HIRAGANA, is katakana."""
    if not is_unspaced(character):
        return ""
    return unicodedata.name(character, _HAN).replace("-", " ").split()[0]
