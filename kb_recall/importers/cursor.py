"""Cursor's rules: `.mdc` files, and the older `.cursorrules`, which always applies."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.importers import rule_reach
from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.rule_reach import Activation
from kb_recall.importers.source_document import SourceDocument

NAME = "Cursor rules"
PLACE = re.compile(r"(?:\.mdc|\.cursorrules|/\.cursor/rules/.+\.md)$")


def recognises(document: SourceDocument) -> bool:
    return document.is_in(PLACE) or "alwaysapply" in document.fields


def read(documents: list[SourceDocument]) -> Iterator[SourceItem | Scaffolding]:
    return rule_reach.read_rules(documents, _activation)


def _activation(document: SourceDocument) -> Activation:
    if document.fields.flag("alwaysapply") or document.name.endswith(".cursorrules"):
        return Activation.ALWAYS
    return rule_reach.by_globs(document, otherwise=Activation.ON_REQUEST)
