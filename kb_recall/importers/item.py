"""What a reader makes of another tool's file."""

from __future__ import annotations

from typing import Literal, NamedTuple

from kb_recall.store.note import TAGS

IMPORTABLE_TAGS = tuple(tag for tag in TAGS if tag not in ("handoff", "MISS"))  # those belong to one conversation
MAX_RECORD_CHARS = 100_000  # as much of a note as is searched

# The team's KB for every branch, the current branch's KB, a private KB for this project, a private one for all.
Scope = Literal["project", "branch", "personal", "global"]


class SourceItem(NamedTuple):
    text: str  # a title line, then the body
    source: str = ""  # the file's short name; it is committed and shared, so never an absolute path
    line: int = 1
    key: str = ""  # which record it is, however it is reworded; empty for an entry of a list, which has no name
    tag: str = ""
    date: str = ""
    files: tuple[str, ...] = ()
    except_files: tuple[str, ...] = ()  # globs for which `files` do not hold
    commands: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    always: bool = False
    on_request: bool = False  # it stays out of openings
    pinned: bool = False
    confidence: int | None = None  # hundredths
    scope: Scope = "project"
    retired: bool = False  # rejected, deprecated, superseded or struck out
    replaced_by: str = ""  # the key of its successor, which need not be among the items
    warning: str = ""  # what could not be carried over, such as an ambiguous date; the item is still good

    @property
    def is_retired(self) -> bool:
        return self.retired or bool(self.replaced_by)


class Skipped(NamedTuple):
    source: str
    line: int
    reason: str


class Scaffolding(NamedTuple):
    """A template, an index, a stub or a generated block: read without fault, and of no use as a note."""

    source: str
    line: int
    reason: str


class Found(NamedTuple):
    items: list[SourceItem]
    skipped: list[Skipped]  # what could not be read
    scaffolding: list[Scaffolding]
    formats: list[str]
    private_because: dict[str, str]  # by source, for those whose place makes them one person's
    paths: dict[str, str]  # by source, of each file that was read
