"""Which new text an old one has become: a rewording of it, or the whole record that it was a fragment of."""

from __future__ import annotations

import re
from collections import Counter, defaultdict

LEAST_SHARE_KEPT = 0.5  # of the old text's words
NEAR_COPY_SHARE = 0.8  # of the words of both texts
_MOST_TEXTS_WITH_A_WORD = 50  # a commoner word names no candidate, which keeps the work linear
_MOST_CANDIDATES = 5


class Likeness:
    def __init__(self, new_texts: list[str]) -> None:
        self._words = list(map(_words_of, new_texts))
        self._positions: dict[str, list[int]] = defaultdict(list)  # of the texts that have a word
        for position, words in enumerate(self._words):
            for word in words:
                self._positions[word].append(position)

    def closest_to(self, old_text: str) -> int | None:
        """The position of the new text that keeps the most of it, and of those the shortest."""
        old = _words_of(old_text)
        shared: Counter[int] = Counter()
        for word in sorted(old):
            if len(positions := self._positions.get(word, [])) <= _MOST_TEXTS_WITH_A_WORD:
                shared.update(positions)
        candidates = [position for position, _ in shared.most_common(_MOST_CANDIDATES)]
        alike = [each for each in candidates if len(old & self._words[each]) >= LEAST_SHARE_KEPT * len(old)]
        return max(alike, key=lambda each: (len(old & self._words[each]), -len(self._words[each])), default=None)


def is_near_copy(old_text: str, new_text: str) -> bool:
    old = _words_of(old_text)
    new = _words_of(new_text)
    return len(old & new) >= NEAR_COPY_SHARE * max(len(old), len(new))


def _words_of(text: str) -> set[str]:
    """Where a script has no spaces, each character counts as a word."""
    return set(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.lower()))
