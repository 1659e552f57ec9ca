"""Whether a record is in force, from the words of its status."""

from __future__ import annotations

import re
from enum import Enum
from typing import NamedTuple

from kb_recall.importers.text_blocks import LINK

NAMES = ("status", "state", "statut", "estado", "stato", "статус", "ステータス", "状态", "狀態", "상태")
SUPERSEDED = r"super[sc]ee?ded|replaced"


class Force(Enum):
    """Of several that a status names, as in a history, the first here counts."""

    RETIRED = "retired"
    PARTLY_RETIRED = "partly retired"
    IN_FORCE = "in force"
    PROPOSED = "proposed"
    UNKNOWN = "unknown"


class RecordStatus(NamedTuple):
    force: Force
    word: str = ""  # to put before a title


_WORDS = {
    Force.RETIRED: re.compile(
        rf"(?:{SUPERSEDED}|rejected|declined|not accepted|deprecated|obsoleted?|outdated|withdrawn|abandoned|revoked"
        r"|reverted|reversed|retired|archived|cancell?ed|abgelehnt|ersetzt|veraltet|verworfen|rejetée?|remplacée?"
        r"|obsolète|dépréciée?|rechazad[oa]|reemplazad[oa]|obsolet[oa]|rejeitad[oa]|substituíd[oa]|отклонено?|заменено?"
        r"|устарело?)\b|却下|廃止|非推奨|已?废弃|已?拒绝|已被?取代|폐기"
    ),
    Force.IN_FORCE: re.compile(
        r"(?:accepted|approved|adopted|agreed|decided|active|current|implemented|final|done|completed?|amended"
        r"|akzeptiert|angenommen|acceptée?|aceptad[oa]|aceit[oa]|принято?)\b|承認済?|採用|已?接受|已?采纳|승인"
    ),
    Force.PROPOSED: re.compile(r"(?:proposed|proposal|draft|(?:in|under) (?:review|discussion))\b"),
}
_NOT_MEANT = re.compile(r"~~.*?~~|^[-*+ ]*\[ \].*", re.MULTILINE)  # struck out, or not ticked
_CLAUSE_END = re.compile(r"[,;:(|→—–]|\. | - |->| but | and ")
_BEFORE_THE_WORD = re.compile(
    r"(?:\[x\]|[\W\d_]|this (?:adr|decision|record) "
    r"|(?:has been|was|is|now|later|then|since|fully|partly|partially) )*+"
)
# Followed by any other word, it is an adjective or a verb, as in `Deprecated endpoints return 410`.
_AFTER_THE_WORD = re.compile(
    r"[\W_]*(?:$|\d)|[*_]*[^\w\s*]|[\s*_]+(?:by|on|in|as|at|since|because|due|for|after|with|per|see|durch|am|par|por"
    r"|jan\w*|feb\w*|mar\w*|apr\w*|may|ju[nl]\w*|aug\w*|sep\w*|oct\w*|nov\w*|dec\w*)\b|[^\x00-\x7f]"
)
_PARTLY = re.compile(r"\b(?:partly|partial|partially|in part)\b|\bonly\)")
_A_FEW_WORDS = re.compile(r"[^\W\d_]+(?: [^\W\d_]+){0,2}(?= *(?:$|[^\w ]|\d|_))")


def of(typed: str) -> RecordStatus:
    without_titles = LINK.sub("", typed)  # of other records, whose words say nothing of this one
    lines = _NOT_MEANT.sub("", without_titles).lower().strip().split("\n")
    named = [status for line in lines for status in _named_in(line)]
    for force in Force:
        for status in named:
            if status.force is force:
                return status
    words = _A_FEW_WORDS.match(_BEFORE_THE_WORD.sub("", lines[0], count=1))
    if not words or words[0].startswith(("supersedes", "supercedes", "amends", "replaces")):
        return RecordStatus(Force.IN_FORCE)
    return RecordStatus(Force.UNKNOWN, words[0].capitalize())


def _named_in(line: str) -> list[RecordStatus]:
    """Only a word that opens a clause is a status: `Accepted, though Redis was rejected` names one."""
    named = []
    for clause in _CLAUSE_END.split(line):
        words = _BEFORE_THE_WORD.sub("", clause, count=1)
        for force, pattern in _WORDS.items():
            found = pattern.match(words)
            if found and _AFTER_THE_WORD.match(words, found.end()):
                named.append(_status(force, found[0], line))
    return named


def _status(force: Force, word: str, line: str) -> RecordStatus:
    if force is Force.RETIRED and _PARTLY.search(line):
        return RecordStatus(Force.PARTLY_RETIRED, f"Partly {word}")
    return RecordStatus(force, word.capitalize())
