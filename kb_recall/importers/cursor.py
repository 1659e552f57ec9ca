"""Cursor's rules: `.mdc` files, and the older `.cursorrules`, which always applies."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.source_document import SourceDocument
from kb_recall.importers.splitting import split, triggered

NAME = "Cursor rules"
PLACE = re.compile(r"(?:\.mdc|\.cursorrules|/\.cursor/rules/.+\.md)$")


def recognises(document: SourceDocument) -> bool:
    return document.is_in(PLACE) or "alwaysapply" in document.fields


def read(documents: list[SourceDocument]) -> Iterator[SourceItem | Scaffolding]:
    for document in documents:
        always = document.fields.flag("alwaysapply") or document.name.endswith(".cursorrules")
        item = document.item()._replace(tag="rule", always=always)
        yield from split(document, triggered(document, item))
