"""However a sentence is built, a random value in one that speaks of a credential is likely to be that credential."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator

from kb_recall.store.secrets.candidate import Candidate, Tie
from kb_recall.store.secrets.names import Name
from kb_recall.store.secrets.reading import LONGEST_VALUE, SENTENCE_END, without_punctuation
from kb_recall.store.secrets.vocabulary import speaks_of_an_id

_HAVE_OTHER_SENSES = ("session", "seed", "pass")
_LONG_WORD = r"""(?<![^\s"'`(*])[^\s"'`(*][^\s"'`]{7,}"""
_NEAR = 100
_LONGEST_LABEL = 24


def candidates(names: list[Name], line: str) -> Iterator[Candidate]:
    names = [name for name in names if name.is_exact and name.text.lower() not in _HAVE_OTHER_SENSES]
    if not names:
        return
    starts = [name.start for name in names]
    for word in re.finditer(_LONG_WORD, line):
        value = without_punctuation(word[0][:LONGEST_VALUE])
        label = line[max(0, word.start() - _LONGEST_LABEL) : word.start()]
        if not _can_stand_alone(value) or speaks_of_an_id(label):
            continue
        following = bisect_left(starts, word.start())
        names_on_either_side = names[max(0, following - 1) : following + 1]
        for name in names_on_either_side:
            if _may_refer_to(name, word, line):
                yield Candidate(value, name.role, Tie.NEARBY)


def _may_refer_to(name: Name, word: re.Match[str], line: str) -> bool:
    """The two are apart but near, in one sentence, and nothing between them speaks of an id."""
    start = min(name.end, word.end())
    end = max(name.start, word.start())
    if not 0 < end - start <= _NEAR:
        return False
    between = line[start:end]
    return not re.search(SENTENCE_END, between) and not speaks_of_an_id(between)


def _can_stand_alone(value: str) -> bool:
    """Ids are random too, but most are hex, or are short, or are in capitals, or have a prefix such as req_."""
    if value == value.lower() or value == value.upper():
        return len(value) >= 20 and bool(re.fullmatch(r"[a-z\d]+", value))
    if re.search(r"^[\w.-]+=[^=]|^[a-z]{2,5}_[A-Za-z\d]+$|^[A-Z]{3,}-|\\", value):
        return False
    return len(value) >= 16 or bool(re.search(r"[!@#$%^&*]", value))
