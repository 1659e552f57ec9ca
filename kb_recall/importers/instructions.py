"""`CLAUDE.md`, `AGENTS.md` and their like, the files that they include with `@path`, and folders of rules."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator

from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.source_document import SourceDocument, comparable
from kb_recall.importers.splitting import split, triggered
from kb_recall.importers.text_blocks import FENCE
from kb_recall.store import includes

NAME = "CLAUDE.md or AGENTS.md"
PLACE = re.compile(
    r"/(?:(?:claude|agents|gemini)(?:\.local|\.override)?\.md|\.claude/rules/.+\.md|\.clinerules(?:/[^/]+\.md)?"
    r"|\.github/(?:copilot-instructions|instructions/[^/]+)\.md)$"
)
_LOADED_BY_AGENTS = re.compile(
    r"/(?:(?:claude|agents|gemini)(?:\.\w+)?\.md|\.claude/rules|\.github/(?:copilot-)?instructions(?:/.+)?\.md)$"
)
_NAME = re.compile(r"(?:claude|agents?|gemini)(?:\.\w+)?\.md\b")
_CODE_OR_INCLUDE_LINE = re.compile(
    rf"({FENCE.pattern})|^(?:[-*] )?@[^\s@`]+\.mdc?[ \t]*$", re.IGNORECASE | re.MULTILINE
)


def recognises(document: SourceDocument) -> bool:
    return document.is_in(PLACE) or bool(_NAME.match(document.name))


def is_loaded_by_agents(path: str) -> bool:
    """Of a file, or a folder of rules. To import such a one gains little."""
    return bool(_LOADED_BY_AGENTS.search(comparable(path)))


def included(document: SourceDocument) -> list[str]:
    return includes.paths_in(document.text, os.path.dirname(document.path))


def read(documents: list[SourceDocument]) -> Iterator[SourceItem | Scaffolding]:
    for document in documents:
        item = document.item()
        folder = posixpath.dirname(document.source)
        if folder and _NAME.match(document.name) and not folder.startswith((".", "~")):
            item = item._replace(files=(f"{folder}/**",))  # one in a subfolder is about that folder
        document.text = _CODE_OR_INCLUDE_LINE.sub(r"\1", document.text)  # those files are read in their own right
        yield from split(document, triggered(document, item))
