"""Claude Code's auto memory, which is one person's and is about one project."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from kb_recall import json_text
from kb_recall.errors import RefusedError
from kb_recall.importers import memory_files
from kb_recall.importers.item import Item
from kb_recall.importers.origin import AUTO_MEMORY, claude_folder
from kb_recall.importers.source_document import Document, Fields
from kb_recall.store import files

NAME = "Claude Code auto memory"
PLACE = re.compile(rf"/memory/memory\.md$|{AUTO_MEMORY.pattern}")
_LONGEST_SLUG = 200  # Claude Code cuts a longer one here, and adds a hash


def recognises(document: Document) -> bool:
    fields = document.fields
    is_topic = fields.word("type") in memory_files.TYPES or "originsessionid" in fields
    return document.name == memory_files.INDEX or document.is_in(PLACE) or (document.is_markdown and is_topic)


def read(documents: list[Document]) -> Iterator[Item]:
    return memory_files.read(documents, _describe, ())


def _describe(document: Document) -> Item:
    return document.item()._replace(scope="personal", tag="rule" if document.fields.word("type") == "feedback" else "")


def folders(project_root: str, user_home: str) -> Iterator[str]:
    """Where the project's auto memory may be."""
    claude = claude_folder(user_home)
    for settings in (
        os.path.join(project_root, ".claude", "settings.local.json"),
        os.path.join(claude, "settings.json"),
    ):
        with suppress(OSError, ValueError, RefusedError):
            if moved := Fields(json_text.loads(files.read(settings).text)).text("automemorydirectory"):
                yield os.path.join(user_home, moved[2:] if moved.startswith(("~/", "~\\")) else moved)
    projects = os.path.join(claude, "projects")
    for root in (project_root, os.path.realpath(project_root)):
        slug = re.sub("[^A-Za-z0-9]", "-", re.sub("[\U00010000-\U0010ffff]", "--", root))  # counted in UTF-16
        yield os.path.join(projects, slug, "memory")
        if len(slug) > _LONGEST_SLUG and os.path.isdir(projects):
            cut = (name for name in sorted(os.listdir(projects)) if name.startswith(slug[:_LONGEST_SLUG]))
            yield from (os.path.join(projects, name, "memory") for name in cut)
