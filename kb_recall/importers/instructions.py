"""`CLAUDE.md`, `AGENTS.md` and their like, the files that they include with `@path`, and folders of rules."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator

from kb_recall.importers import rule_reach
from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.rule_reach import Activation
from kb_recall.importers.source_document import SourceDocument, comparable
from kb_recall.importers.splitting import split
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
    folders = _folders_of(documents)
    for document in documents:
        is_on_request = document.name.endswith(".instructions.md")  # Copilot's, unless it has `applyTo`
        activation = rule_reach.by_globs(document, Activation.ON_REQUEST if is_on_request else Activation.GENERAL)
        item = rule_reach.rule(document, activation, folders[document.path])
        document.text = _CODE_OR_INCLUDE_LINE.sub(r"\1", document.text)  # those files are read in their own right
        yield from split(document, item)


def _folders_of(documents: list[SourceDocument]) -> dict[str, str]:
    """By path, the folder that each is for. An included file is for that of the file which includes it."""
    folders: dict[str, str] = {}
    for document in documents:  # each comes after the one that led to it
        folder = folders.setdefault(document.path, rule_reach.folder_of(document))
        for path in included(document):
            folders[path] = posixpath.commonpath([folder, folders.get(path, folder)])
    return folders
