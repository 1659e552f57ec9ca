"""Kiro's steering files. Its specs are plans for one piece of work, and are not read."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.importers import rule_reach
from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.rule_reach import Activation
from kb_recall.importers.source_document import SourceDocument

NAME = "Kiro steering"
FOLDER = r"\.kiro/steering"
PLACE = re.compile(rf"/{FOLDER}/.+\.md$")


def recognises(document: SourceDocument) -> bool:
    return document.is_in(PLACE) or document.fields.word("inclusion") in ("always", "filematch", "manual", "auto")


def read(documents: list[SourceDocument]) -> Iterator[SourceItem | Scaffolding]:
    return rule_reach.read_rules(documents, _activation)


def _activation(document: SourceDocument) -> Activation:
    inclusion = document.fields.word("inclusion")
    if not inclusion:
        return rule_reach.by_globs(document, otherwise=Activation.ALWAYS)
    if inclusion == "always":
        return Activation.ALWAYS
    if inclusion in ("manual", "auto"):
        return Activation.ON_REQUEST
    return rule_reach.by_globs(document, otherwise=Activation.ON_REQUEST)
