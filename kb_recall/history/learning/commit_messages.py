"""Reverts that give their reason, and commits that explain a trap."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.history import searching
from kb_recall.history.learning.lead import GIVES_A_REASON, THE_WORLD_OUTSIDE, Lead, LeadKind, score_of, sign
from kb_recall.index.history.database import HistoryIndex

FEWEST_CHARS = 25
FOCUSED_CHARS = 700  # a longer message is mostly a list of what was changed
FEWEST_POINTS = 2
REVERT_POINTS = 1.5
_LIST_ITEM = re.compile(r"^[ \t]*[-*] .*(?:\n[ \t]+\S.*)*", re.MULTILINE)
_ANSWERS_A_REVIEW = re.compile(r"\breview (?:feedback|comments?)|\baddress\b.*\b(?:review|feedback)", re.IGNORECASE)
_IS_PAPERWORK = re.compile(r"^docs?\b|\bto-?dos?\b|\bchangelog\b", re.IGNORECASE)  # what it says is in a file
_REVERT = re.compile(r"^(?:\S+: )?(?:revert|back(?:ed)? out|roll ?back)", re.IGNORECASE)
_FORMULA = re.compile(
    r"This reverts commit \w+(?:, reversing\s+changes made to \w+)?\.?|^Reverts \S+#\d+$", re.MULTILINE
)
_TRAILER = re.compile(r"^[A-Z]\w*(?:-\w+)+: .*", re.MULTILINE)
_SIGNS = (
    GIVES_A_REASON,
    # Something does not do what one would expect.
    sign(1, r"silently"),
    sign(1, r"(?:does|do)(?: not|n't) \w+|cannot|can't|unlike|relie[ds] on|assum(?:es|ed)|by default"),
    sign(2, r"unexpected(?:ly)?|surprising(?:ly)?|turns out|gotcha|beware|careful|subtle|even (?:though|when|if)"),
    sign(
        1,
        r"(?:does|do|did)(?: not|n't) (?:support|respect|honou?r|handle|preserve|expand|guarantee|follow|work)|ignores",
    ),
    sign(2, r"work(?:s|ing)? ?around|(?:known|upstream) (?:bug|issue)|bug in|limitation|quirk|undocumented"),
    sign(1, r"only works"),
    # It did harm.
    sign(1.5, r"race|deadlocks?|hang(?:s|ing)?|corrupt\w*|data loss|leak(?:s|ed)?|flaky|outage|twice|false positives?"),
    sign(1, r"caus(?:e[ds]?|ing)|br(?:oke|eaks?)|fail(?:s|ed)|crash\w*"),
    # It says what to do from now on.
    sign(1, r"must(?: not)?|ha(?:s|ve) to"),
)


def found_in(history: HistoryIndex) -> Iterator[Lead]:
    for passage in history.passages.starts_of_commits():
        subject, _, body = _TRAILER.sub("", passage.text).partition("\n")
        reason = _FORMULA.sub("", body).strip()
        if subject.startswith("Merge ") or _IS_PAPERWORK.search(subject) or len(reason) < FEWEST_CHARS:
            continue
        prose = _LIST_ITEM.sub("", reason).strip()  # a trap is explained in sentences; a list says what was changed
        outside = score_of(f"{subject}\n{prose[:FOCUSED_CHARS]}", THE_WORLD_OUTSIDE)
        trouble = _trouble_in(subject, reason, prose)
        score = trouble + outside
        if _is_revert(subject, body):  # the code no longer shows what was tried, or what went wrong
            yield Lead(LeadKind.REVERT, passage, reason, score + REVERT_POINTS, is_beyond_code=score > 0)
        elif trouble and score >= FEWEST_POINTS and not searching.revert_of(history, passage.source):
            yield Lead(LeadKind.TRAP, passage, reason, score, is_beyond_code=outside > 0)


def _is_revert(subject: str, body: str) -> bool:
    """A squash lists its commits, and one of those may have been a revert."""
    is_squash = body.lstrip().startswith("* ")
    return bool(_REVERT.search(subject)) or (bool(_FORMULA.search(body)) and not is_squash)


def _trouble_in(subject: str, reason: str, prose: str) -> float:
    score = max(score_of(prose, _SIGNS), score_of(reason, _SIGNS) / 2)
    if _ANSWERS_A_REVIEW.search(subject):  # it mends slips that never reached anyone
        score /= 2
    return score * min(1, FOCUSED_CHARS / len(reason))


def without_trailers(message: str) -> str:
    return _TRAILER.sub("", message).strip()
