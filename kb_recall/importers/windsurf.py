"""Windsurf's rules: the files in `.windsurf/rules`, and the older `.windsurfrules`, which always applies."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.importers import rule_reach
from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.rule_reach import Activation
from kb_recall.importers.source_document import SourceDocument

NAME = "Windsurf rules"
FOLDER = r"\.windsurf/rules"
PLACE = re.compile(rf"/(?:{FOLDER}/.+\.md|\.windsurfrules(?:\.md)?)$")
_ON_REQUEST = ("model_decision", "manual")


def recognises(document: SourceDocument) -> bool:
    return document.is_in(PLACE) or document.fields.word("trigger") in ("always_on", "glob", *_ON_REQUEST)


def read(documents: list[SourceDocument]) -> Iterator[SourceItem | Scaffolding]:
    return rule_reach.read_rules(documents, _activation)


def _activation(document: SourceDocument) -> Activation:
    """Windsurf takes a rule that names no trigger for a manual one."""
    trigger = document.fields.word("trigger").replace("-", "_")
    if trigger in ("always_on", "always") or document.name.startswith(".windsurfrules"):
        return Activation.ALWAYS
    if trigger in _ON_REQUEST:
        return Activation.ON_REQUEST
    return rule_reach.by_globs(document, otherwise=Activation.ON_REQUEST)
