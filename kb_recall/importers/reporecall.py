"""Reporecall's memories: Claude Code's front matter, plus class, scope, status, pins and related code."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator

from kb_recall.importers import memory_files
from kb_recall.importers.item import Scaffolding, Scope, SourceItem
from kb_recall.importers.origin import AUTO_MEMORY
from kb_recall.importers.source_document import SourceDocument

NAME = "Reporecall"
PLACE = re.compile(r"/reporecall-memories/(?:[^/]+/)?[^/]+\.md$")
_OWN_KEYS = ("class", "scope", "pinned", "confidence", "supersedesid", "relatedfiles", "relatedsymbols")
_SCOPES: dict[str, Scope] = {"global": "global", "user": "global", "project": "project", "branch": "branch"}


def recognises(document: SourceDocument) -> bool:
    fields = document.fields
    if document.is_in(AUTO_MEMORY) or "originsessionid" in fields:
        return False
    has_own_keys = fields.word("type") in memory_files.TYPES and any(key in fields for key in _OWN_KEYS)
    return document.is_in(PLACE) or (document.is_markdown and has_own_keys)


def read(documents: list[SourceDocument]) -> Iterator[SourceItem | Scaffolding]:
    results = list(memory_files.read(documents, _describe, (*_OWN_KEYS, "id")))
    yield from (result for result in results if isinstance(result, Scaffolding))
    items = [result for result in results if isinstance(result, SourceItem)]
    successors = _successors(documents, items)
    for item in items:
        successor = successors.get(item.source)
        if not successor:
            yield item
            continue
        # A retired memory that nothing replaces must not take a current one with it.
        is_dead_end = successor.retired and successor.source not in successors
        if is_dead_end and not item.retired:
            yield item
        else:
            yield item._replace(retired=True, replaced_by=successor.key)


def _successors(documents: list[SourceDocument], items: list[SourceItem]) -> dict[str, SourceItem]:
    """The memory that supersedes each, by the source of the older one."""
    first_items = {item.source: item for item in reversed(items)}
    documents = [document for document in documents if document.source in first_items]
    sources_by_id = {name: document.source for document in documents for name in _ids(document)}
    successors = {}
    for document in documents:
        older = sources_by_id.get(document.fields.word("supersedesid"))
        if older and older != document.source:
            successors[older] = first_items[document.source]
    return successors


def _ids(document: SourceDocument) -> set[str]:
    """Reporecall's own id is a hash of the file's path. People write the name."""
    own = hashlib.sha256(document.path.encode(errors="replace")).hexdigest()[:16]
    names = (document.fields.word("id"), document.fields.word("name"), document.name, document.name.removesuffix(".md"))
    return {own, *names} - {""}


def _describe(document: SourceDocument) -> SourceItem:
    fields = document.fields
    is_rule = fields.word("type") == "feedback"
    if stated_class := fields.word("class"):
        is_rule = stated_class == "rule"
    return document.item()._replace(
        tag="rule" if is_rule else "",
        scope=_scope(document),
        pinned=fields.flag("pinned"),
        confidence=_hundredths(fields.word("confidence")),
        files=fields.items("relatedfiles"),
        keywords=fields.items("relatedsymbols"),
    )


def _scope(document: SourceDocument) -> Scope:
    fields = document.fields
    scope = _stated_scope(fields.word("scope"), fields.word("type"))
    is_private = document.private or fields.word("type") == "user" or fields.word("sourcekind") == "claude_auto"
    if is_private and scope != "global":
        return "personal"
    return scope


def _stated_scope(scope: str, memory_type: str) -> Scope:
    """What is not understood stays private."""
    if scope:
        return _SCOPES.get(scope, "personal")
    if memory_type == "project":
        return "project"
    if memory_type:
        return "global"
    return "personal"


def _hundredths(typed: str) -> int | None:
    """0.85, 0,85, 85% or 85."""
    found = re.fullmatch(r"(?P<number>\d{0,3}[.,]?\d{1,20}) ?(?P<percent>%?)", typed)
    if not found:
        return None
    number = float(found["number"].replace(",", "."))
    is_a_fraction = number <= 1 and not found["percent"]
    if is_a_fraction:
        number *= 100
    if round(number) > 100:
        return None
    return round(number)
