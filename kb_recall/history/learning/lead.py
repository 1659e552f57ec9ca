"""A passage that may be worth a note, and the signs by which passages are scored."""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from kb_recall.index.history.records import HistoryPassage, key_of


class LeadKind(StrEnum):
    CORRECTION = "correction"
    FAILURE = "failure"
    REVERT = "revert"
    TRAP = "trap"


class Lead(NamedTuple):
    kind: LeadKind
    passage: HistoryPassage
    essence: str  # the words that make it what it is, in whichever conversation or commit they stand
    score: float  # among those of its kind
    is_beyond_code: bool  # it tells of the machine, the deployment, an outside service or a standing rule
    conversations: int = 1  # in which it came up

    @property
    def id(self) -> str:
        """The same after a rebase, a fork, a rebuilt index or one more failure of the same kind."""
        return f"{key_of(' '.join(self.essence.split())):012x}"


class Sign(NamedTuple):
    weight: float
    pattern: re.Pattern[str]


def sign(weight: float, words: str) -> Sign:
    """`words` is a pattern for whole words, in lower case."""
    return Sign(weight, re.compile(rf"(?<![\w-])(?:{words})(?![\w-])"))


def score_of(text: str, signs: Iterable[Sign]) -> float:
    """Each sign counts once."""
    lowered = text.lower().replace("’", "'")
    return sum(each.weight for each in signs if each.pattern.search(lowered))


GIVES_A_REASON = sign(
    1, r"because|since|otherwise|so that|or else|due to|the reason|that's why|which (?:means|caus\w+)"
)
# What no reading of the project's code would tell.
THE_WORLD_OUTSIDE = (
    # Where it runs.
    sign(1, r"staging|production|prod|deploy(?:s|ed|ing|ments?)?|(?:release|debug) builds?|ci|github actions"),
    sign(1, r"env(?:ironment)? var(?:iable)?s?|(?:its|the|remote|test) environment|docker|kubernetes|sandbox"),
    sign(1, r"(?:on|in|for) (?:windows|macos|linux|ios|android|safari|firefox)|locale|time ?zone"),
    # What it talks to, and what it is built on.
    sign(1, r"rate[- ]limit\w*|quota|429|50[234]|proxy|gateway|firewall|dns|vpn|certificates?|third[- ]party|vendor"),
    sign(1, r"(?:known|upstream) (?:bug|issue)|upstream|undocumented|quirk|v\d+\.\d+\.\d+|process-global"),
    sign(1, r"(?:does|do)(?: not|n't) (?:support|respect|honou?r|read|expand|guarantee|provide|work (?:with|on|in))"),
)
