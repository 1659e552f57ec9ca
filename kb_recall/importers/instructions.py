"""`CLAUDE.md`, `AGENTS.md` and their like, the files that they include with `@path`, and folders of rules."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator

from kb_recall.importers.item import SourceItem
from kb_recall.importers.source_document import SourceDocument
from kb_recall.importers.splitting import split, triggered
from kb_recall.importers.text_blocks import FENCE

NAME = "CLAUDE.md or AGENTS.md"
PLACE = re.compile(
    r"/(?:(?:claude|agents|gemini)(?:\.local|\.override)?\.md|\.claude/rules/.+\.md|\.clinerules(?:/[^/]+\.md)?"
    r"|\.github/(?:copilot-instructions|instructions/[^/]+)\.md)$"
)
_NAME = re.compile(r"(?:claude|agents?|gemini)(?:\.\w+)?\.md\b")
_INCLUDE = re.compile(r"(?<!\S)@([^\s@`]+\.mdc?)\b", re.IGNORECASE)
_CODE_OR_INCLUDE_LINE = re.compile(
    rf"({FENCE.pattern})|^(?:[-*] )?@[^\s@`]+\.mdc?[ \t]*$", re.IGNORECASE | re.MULTILINE
)


def recognises(document: SourceDocument) -> bool:
    return document.is_in(PLACE) or bool(_NAME.match(document.name))


def included(document: SourceDocument) -> list[str]:
    folder = os.path.dirname(document.path)
    names = _INCLUDE.findall(FENCE.sub("", document.text))
    return [os.path.normpath(os.path.join(folder, os.path.expanduser(name))) for name in names]


def read(documents: list[SourceDocument]) -> Iterator[SourceItem]:
    for document in documents:
        item = document.item()
        folder = posixpath.dirname(document.source)
        if folder and _NAME.match(document.name) and not folder.startswith((".", "~")):
            item = item._replace(files=(f"{folder}/**",))  # one in a subfolder is about that folder
        document.text = _CODE_OR_INCLUDE_LINE.sub(r"\1", document.text)  # those files are read in their own right
        yield from split(document, triggered(document, item))
