"""Serena's memories: a markdown file for each topic, in `.serena/memories`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.importers import outline, records
from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.source_document import SourceDocument
from kb_recall.importers.succession import FileRecord

NAME = "Serena memories"
FOLDER = r"\.serena/memories"
PLACE = re.compile(rf"/{FOLDER}/.+\.md$")


def recognises(document: SourceDocument) -> bool:
    return document.is_in(PLACE)


def read(documents: list[SourceDocument]) -> Iterator[SourceItem | Scaffolding]:
    return records.linked([_read_file(document) for document in documents])


def _read_file(document: SourceDocument) -> FileRecord | Scaffolding:
    return records.of_file(document, records.under_its_title(outline.of(document)), document.item())
