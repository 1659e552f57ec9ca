"""The table of outside formats, and what the module of each provides."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Protocol

from kb_recall.importers import (
    agent_memory,
    agentsmesh,
    claude_memory,
    cline,
    cursor,
    decision_records,
    instructions,
    kiro,
    lesson_files,
    lessons,
    mulch,
    reporecall,
    serena,
    windsurf,
)
from kb_recall.importers.item import Scaffolding, Skipped, SourceItem
from kb_recall.importers.source_document import SourceDocument


class Format(Protocol):
    NAME: str
    PLACE: re.Pattern[str]  # searched for in `comparable(path)` to pick the format's files out of a project

    def recognises(self, document: SourceDocument) -> bool: ...

    def read(self, documents: list[SourceDocument]) -> Iterator[SourceItem | Skipped | Scaffolding]: ...


# The first to recognise a file reads it.
FORMATS: tuple[Format, ...] = (
    agentsmesh,
    mulch,
    serena,
    agent_memory,
    reporecall,
    kiro,
    windsurf,
    claude_memory,
    cursor,
    instructions,
    lesson_files,
    cline,
    decision_records,
    lessons,
)
# These may be recognised by a common name or by their shape alone, so a file that links to them knows better.
GENERIC_FORMATS: tuple[Format, ...] = (cline, decision_records, lessons)


def recognised(document: SourceDocument) -> Format | None:
    for candidate in FORMATS:
        if candidate.recognises(document):
            return candidate
    return None
