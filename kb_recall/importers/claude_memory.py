"""Claude Code's auto memory, which is one person's and is about one project."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.importers import memory_files
from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.origin import AUTO_MEMORY
from kb_recall.importers.source_document import SourceDocument

NAME = "Claude Code auto memory"
PLACE = re.compile(rf"/memory/memory\.md$|{AUTO_MEMORY.pattern}")


def recognises(document: SourceDocument) -> bool:
    fields = document.fields
    is_topic = fields.word("type") in memory_files.TYPES or "originsessionid" in fields
    return document.name == memory_files.INDEX or document.is_in(PLACE) or (document.is_markdown and is_topic)


def read(documents: list[SourceDocument]) -> Iterator[SourceItem | Scaffolding]:
    return memory_files.read(documents, _describe, used_keys=())


def _describe(document: SourceDocument) -> SourceItem:
    tag = "rule" if document.fields.word("type") == "feedback" else ""
    return document.item()._replace(scope="personal", tag=tag)
