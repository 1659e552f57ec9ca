"""The table of outside formats, and what the module of each provides."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Protocol

from kb_recall.importers import agentsmesh, claude_memory, cline, cursor, instructions, lessons, reporecall
from kb_recall.importers.item import Scaffolding, Skipped, SourceItem
from kb_recall.importers.source_document import SourceDocument


class Format(Protocol):
    NAME: str
    PLACE: re.Pattern[str]  # searched for in `comparable(path)` to pick the format's files out of a project

    def recognises(self, document: SourceDocument) -> bool: ...

    def read(self, documents: list[SourceDocument]) -> Iterator[SourceItem | Skipped | Scaffolding]: ...


# The first to recognise a file reads it.
FORMATS: tuple[Format, ...] = (agentsmesh, reporecall, claude_memory, cursor, instructions, cline, lessons)
# These may be recognised by a common name or by their shape alone, so a file that links to them knows better.
GENERIC_FORMATS: tuple[Format, ...] = (cline, lessons)


def recognised(document: SourceDocument) -> Format | None:
    for candidate in FORMATS:
        if candidate.recognises(document):
            return candidate
    return None
