"""A Cline memory bank: six fixed files, and any others in `memory-bank/`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.importers import outline, splitting
from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.source_document import SourceDocument

NAME = "Cline memory bank"
PLACE = re.compile(r"/(?:memory[-_]?bank|cline_docs)/(?:[^/]+/)?[^/]+\.md$")
_FIXED_NAME = re.compile(r"(?:project[-_]?brief|(?:product|active|tech)[-_]?context|system[-_]?patterns|progress)\.md")


def recognises(document: SourceDocument) -> bool:
    return document.is_in(PLACE) or bool(_FIXED_NAME.fullmatch(document.name))


def read(documents: list[SourceDocument]) -> Iterator[SourceItem | Scaffolding]:
    for document in documents:
        yield from splitting.sections_in(document, outline.of(document), document.item())
