"""What an audit can find."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from kb_recall.index.records import Knowledge

Arguments = tuple[str, ...]  # of `recall`


class FindingKind(StrEnum):
    """In the order in which they are listed."""

    UNREADABLE = "unreadable"
    CONFLICT = "conflict"
    STALE = "stale"
    DUPLICATE = "duplicate"
    CONTRADICTION = "contradiction"
    REPEATED_MISS = "repeated miss"
    WORTH_PROMOTING = "worth promoting"
    FAILING = "failing"
    NEVER_DELIVERED = "never delivered"
    MOVED = "moved"
    DEAD_TRIGGER = "dead trigger"
    BROAD_TRIGGER = "broad trigger"
    BROKEN_REFERENCE = "broken reference"
    OVERSIZED = "oversized"
    LEFT_BEHIND = "left behind"
    MERGED = "merged"


class TriggerRepair(NamedTuple):
    list_name: str  # files, commands or keywords
    old: str
    new: str = ""  # empty to drop the trigger


class AuditFinding(NamedTuple):
    kind: FindingKind
    slug: str  # empty if it concerns no one KB
    text: str  # what is wrong, and what to do
    notes: tuple[Knowledge, ...] = ()
    # The repairs that need no judgement:
    trigger: TriggerRepair | None = None  # to its first note
    is_mergeable: bool = False  # its first note into its second
    stale_anchor: str = ""  # the code that has changed or gone, unless the note's own work did that
    commands: tuple[Arguments, ...] = ()  # those that the text advises
