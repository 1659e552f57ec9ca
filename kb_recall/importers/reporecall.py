"""Reporecall's memories: Claude Code's front matter, plus class, scope, status, pins and related code."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator

from kb_recall.importers import memory_files
from kb_recall.importers.item import Item, Scope
from kb_recall.importers.origin import AUTO_MEMORY
from kb_recall.importers.source_document import Document

NAME = "Reporecall"
PLACE = re.compile(r"/reporecall-memories/(?:[^/]+/)?[^/]+\.md$")
_OWN_KEYS = ("class", "scope", "pinned", "confidence", "supersedesid", "relatedfiles", "relatedsymbols")
_SCOPES: dict[str, Scope] = {"global": "global", "user": "global", "project": "project", "branch": "branch"}


def recognises(document: Document) -> bool:
    fields = document.fields
    if document.is_in(AUTO_MEMORY) or "originsessionid" in fields:
        return False
    has_own_keys = fields.word("type") in memory_files.TYPES and any(key in fields for key in _OWN_KEYS)
    return document.is_in(PLACE) or (document.is_markdown and has_own_keys)


def read(documents: list[Document]) -> Iterator[Item]:
    items = list(memory_files.read(documents, _describe, (*_OWN_KEYS, "id")))
    first = {item.source: item for item in reversed(items)}
    memories = [(document, first[document.source]) for document in documents if document.source in first]
    by_id = {name: item for document, item in memories for name in _ids(document)}
    replacing = {}
    for document, item in memories:
        old = by_id.get(document.fields.word("supersedesid"))
        if old and old is not item:
            replacing[old.source] = item
    for item in items:
        new = replacing.get(item.source)
        # A retired memory that nothing replaces must not take a current one with it.
        if new and (item.retired or not new.retired or new.source in replacing):
            item = item._replace(retired=True, replaced_by=new.key)
        yield item


def _ids(document: Document) -> set[str]:
    """Reporecall's own id is a hash of the file's path. People write the name."""
    own = hashlib.sha256(document.path.encode(errors="replace")).hexdigest()[:16]
    names = (document.fields.word("id"), document.fields.word("name"), document.name, document.name.removesuffix(".md"))
    return {own, *names} - {""}


def _describe(document: Document) -> Item:
    fields = document.fields
    kind = fields.word("class") or ("rule" if fields.word("type") == "feedback" else "fact")
    return document.item()._replace(
        tag="rule" if kind == "rule" else "",
        scope=_scope(document),
        pinned=fields.flag("pinned"),
        confidence=_hundredths(fields.word("confidence")),
        files=fields.items("relatedfiles"),
        keywords=fields.items("relatedsymbols"),
    )


def _scope(document: Document) -> Scope:
    fields, kind = document.fields, document.fields.word("type")
    scope = _SCOPES.get(fields.word("scope") or ("project" if kind == "project" else kind and "global"), "personal")
    is_private = document.private or kind == "user" or fields.word("sourcekind") == "claude_auto"
    return "personal" if is_private and scope != "global" else scope


def _hundredths(typed: str) -> int | None:
    """0.85, 0,85, 85% or 85."""
    if not (found := re.fullmatch(r"(\d{0,3}[.,]?\d{1,20}) ?(%?)", typed)):
        return None
    number = float(found[1].replace(",", "."))
    hundredths = round(number if found[2] or number > 1 else number * 100)
    return hundredths if hundredths <= 100 else None
