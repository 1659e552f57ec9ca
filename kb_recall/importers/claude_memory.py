"""Claude Code's auto memory, which is one person's and is about one project."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from kb_recall.errors import RefusedError
from kb_recall.importers import memory_files
from kb_recall.importers.fields import Fields
from kb_recall.importers.item import SourceItem
from kb_recall.importers.origin import AUTO_MEMORY, claude_folder
from kb_recall.importers.source_document import SourceDocument
from kb_recall.store import files, outside_json

NAME = "Claude Code auto memory"
PLACE = re.compile(rf"/memory/memory\.md$|{AUTO_MEMORY.pattern}")
_LONGEST_NAME = 200  # Claude Code cuts a longer one here, and adds a hash


def recognises(document: SourceDocument) -> bool:
    fields = document.fields
    is_topic = fields.word("type") in memory_files.TYPES or "originsessionid" in fields
    return document.name == memory_files.INDEX or document.is_in(PLACE) or (document.is_markdown and is_topic)


def read(documents: list[SourceDocument]) -> Iterator[SourceItem]:
    return memory_files.read(documents, _describe, used_keys=())


def _describe(document: SourceDocument) -> SourceItem:
    tag = "rule" if document.fields.word("type") == "feedback" else ""
    return document.item()._replace(scope="personal", tag=tag)


def folders(project_root: str, user_home: str) -> Iterator[str]:
    """Where the project's auto memory may be."""
    claude = claude_folder(user_home)
    project_settings = os.path.join(project_root, ".claude", "settings.local.json")
    user_settings = os.path.join(claude, "settings.json")
    for settings in (project_settings, user_settings):
        if moved := _memory_folder_set_in(settings):
            yield os.path.join(user_home, re.sub(r"^~[/\\]", "", moved))
    projects = os.path.join(claude, "projects")
    for root in (project_root, os.path.realpath(project_root)):
        for name in _folder_names(root, projects):
            yield os.path.join(projects, name, "memory")


def _memory_folder_set_in(settings_path: str) -> str:
    try:
        settings = Fields(outside_json.parse_with_comments(files.read(settings_path).text))
    except (OSError, ValueError, RefusedError):
        return ""
    return settings.text("automemorydirectory")


def _folder_names(project_root: str, projects: str) -> list[str]:
    """What Claude Code may call a project's folder: its path, with a dash for each UTF-16 unit that is not plain."""
    name = re.sub("[\U00010000-\U0010ffff]", "--", project_root)
    name = re.sub("[^A-Za-z0-9]", "-", name)
    if len(name) <= _LONGEST_NAME or not os.path.isdir(projects):
        return [name]
    return [name, *(cut for cut in sorted(os.listdir(projects)) if cut.startswith(name[:_LONGEST_NAME]))]
