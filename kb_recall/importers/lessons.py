"""A plain markdown list of lessons: bullets, numbers, or a heading for each."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.importers.item import SourceItem
from kb_recall.importers.source_document import SourceDocument
from kb_recall.importers.splitting import split, triggered

NAME = "list of lessons"
PLACE = re.compile(r"/(?:lessons(?:[-_ ]learn(?:ed|t))?|learnings)\.md$")
_STRUCTURE = re.compile(r"^ {0,3}(?:(?:[-*+–]|\d{1,9}[.)]|#{1,6})[ \t\xa0]+\S|[•・●▪◦]|===|---)", re.MULTILINE)


def recognises(document: SourceDocument) -> bool:
    return document.is_in(PLACE) or (document.is_markdown and bool(_STRUCTURE.search(document.text)))


def read(documents: list[SourceDocument]) -> Iterator[SourceItem]:
    for document in documents:
        yield from split(document, triggered(document, document.item()), lessons=True)
