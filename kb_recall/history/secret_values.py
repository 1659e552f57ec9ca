"""Secrets that a conversation has shown. It may say them again where nothing calls them secrets."""

from __future__ import annotations

import re
from collections.abc import Iterable

from kb_recall.store.secrets.masking import MASK

MOST_VALUES = 500  # each is sought in every text
SHORTEST_REPEATED = 6
LONGEST_ORDINARY_WORD = 15
_ORDINARY_WORD = re.compile(r"[A-Za-z][a-z]*")


class SecretValues:
    def __init__(self) -> None:
        self._longest_first: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._longest_first)

    def add(self, values: Iterable[str]) -> None:
        new = [value for value in dict.fromkeys(values) if value not in self._longest_first]
        room = MOST_VALUES - len(self._longest_first)
        self._longest_first = sorted(self._longest_first + new[:room], key=len, reverse=True)

    def add_distinctive(self, values: Iterable[str]) -> None:
        """A password such as `postgres` is also a word, and the conversation may be about that."""
        self.add(value for value in values if len(value) >= SHORTEST_REPEATED and not _is_ordinary_word(value))

    def removed_from(self, text: str) -> str:
        for value in self._longest_first:
            text = text.replace(value, MASK)
        return text


def _is_ordinary_word(value: str) -> bool:
    return len(value) <= LONGEST_ORDINARY_WORD and bool(_ORDINARY_WORD.fullmatch(value))
