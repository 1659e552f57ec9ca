"""Rows of the index. Plain classes: `typing` and `dataclasses` are too slow for the hook to import."""

from __future__ import annotations

from kb_recall import json_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Where an entry stands in an opening.
CURATED_WARNING, WARNING, HANDOFF, OVERVIEW, NOTE, CURATED, SUMMARY = range(7)
NOTE_TIERS, CURATED_TIERS = (WARNING, HANDOFF, NOTE), (CURATED_WARNING, OVERVIEW, CURATED)
# Values of `retired` other than the id of the note that retired it.
FORGOTTEN, ABANDONED = "forgotten", "abandoned"
TRIGGER_LISTS = ("files", "commands", "keywords")
FLAGS = ("always", "guard", "pinned")


class Row:
    """Takes its columns in the order of a subclass's annotations."""

    def __init__(self, values: tuple[Any, ...]) -> None:
        self.__dict__.update(zip(type(self).__annotations__, values, strict=True))

    @classmethod
    def columns(cls) -> str:
        return ", ".join(cls.__annotations__)


class Entry(Row):
    """A note, or an item of a README."""

    row: int
    kb: str
    file: str
    id: str
    section: str
    position: int
    author: str
    date: str
    time: str
    tag: str
    tier: int
    digest: str
    retired: str
    twin: int  # a promoted note's README item, and that item's note
    rival: int  # another version of this note, as a merge by hand or by lines may leave
    confidence: int  # in hundredths
    always: bool
    guard: bool
    pinned: bool
    golden: bool
    stale: str
    title: str
    body: str
    source: str  # an item as its README has it
    details: str  # JSON, with amendments applied

    @property
    def key(self) -> str:
        """What counts as the same thing when delivering."""
        return self.id or self.digest

    def detail(self) -> dict[str, Any]:
        detail: dict[str, Any] = json_text.loads(self.details)
        return detail

    def triggers(self, kind: str) -> list[str]:
        return texts(self.detail().get(kind))

    def fingerprints(self) -> dict[str, Any]:
        """By anchor."""
        code = self.detail().get("code")
        return code if isinstance(code, dict) else {}

    def lacking(self, details: dict[str, Any]) -> dict[str, Any]:
        """The triggers and flags among `details` that this note does not have."""
        lists = {
            name: [each for each in texts(details.get(name)) if each not in self.triggers(name)]
            for name in TRIGGER_LISTS
        }
        flags = {flag: details.get(flag) is True and not getattr(self, flag) for flag in FLAGS}
        return {name: value for name, value in (lists | flags).items() if value}


class Feature(Row):
    slug: str
    name: str
    summary: str
    status: str
    branches: str  # one a line, as are tickets
    tickets: str
    activity: str
    conflicts: int

    @property
    def branch_list(self) -> list[str]:
        return self.branches.splitlines()

    @property
    def ticket_list(self) -> list[str]:
        return self.tickets.splitlines()


def texts(value: object) -> list[str]:
    """A list of text out of details that anyone may have edited."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str) and item]
