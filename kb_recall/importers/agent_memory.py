"""What Claude Code's subagents remember, in `.claude/agent-memory`. In a project, that folder is the team's."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.importers import memory_files
from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.source_document import SourceDocument

NAME = "Claude Code agent memory"
FOLDER = r"\.claude/agent-memory(?:-local)?"
PLACE = re.compile(rf"/{FOLDER}/.+\.md$")
_NAME_OF_A_PROFILE = re.compile(r"user(?:[-_](?:profile|role|preferences?|prefs|background))?\.md")


def recognises(document: SourceDocument) -> bool:
    return document.is_in(PLACE)


def read(documents: list[SourceDocument]) -> Iterator[SourceItem | Scaffolding]:
    return memory_files.read(documents, _describe, used_keys=())


def _describe(document: SourceDocument) -> SourceItem:
    item = document.item()
    memory_type = document.fields.word("type")
    is_about_the_person = memory_type == "user" or _NAME_OF_A_PROFILE.fullmatch(document.name)
    if is_about_the_person and not document.private:
        return item._replace(scope="personal")
    if memory_type == "feedback":
        return item._replace(tag="rule")
    return item
