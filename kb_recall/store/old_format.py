"""Recognising what kb-recall 0.3.0 stored. `setup/migration.py` converts it; everything else only names it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb_recall.store import front_matter, markdown, readme
from kb_recall.store.note import ID, NoteText

ADVICE = "{} has text in kb-recall 0.3.0's format. Run `recall setup`, which converts it."
_SECTION = re.compile(rf"^[ \t]*<({'|'.join(readme.SECTIONS)})>(.*?)</\1>", re.MULTILINE | re.DOTALL | re.IGNORECASE)
_MARKER = re.compile(rf"^<!-- from:({ID}) ?([\d-]*) -->[ \t]*$", re.MULTILINE)
_TAGGED_LINE = re.compile(r"^(?:\*\*)?\[[a-z]+\]", re.MULTILINE)


class TaggedSection(NamedTuple):
    key: str
    body: str
    start: int
    end: int


class PromotedBlock(NamedTuple):
    note: NoteText
    id: str
    date: str
    start: int
    end: int


def is_old_readme(text: str) -> bool:
    return bool(tagged_sections(text))


def is_old_feature_list(text: str) -> bool:
    """Such a features.md is where the old release kept each feature's branches."""
    header = next((line for line in text.split("\n") if line.lstrip().startswith("|")), "")
    return "last updated" in header.lower()


def has_new_front_matter(text: str) -> bool:
    return "name" in front_matter.parse(text).fields


def tagged_sections(text: str) -> list[TaggedSection]:
    """Those such as `<overview>`. In a code block or in a note, a tag is only text."""
    if "</" not in text:
        return []
    sections: list[TaggedSection] = []
    for found in _SECTION.finditer(text):
        stands_alone = found[0].startswith(f"<{found[1]}>\n")
        if not stands_alone and has_new_front_matter(text):
            continue
        since_last_section = text[sections[-1].end if sections else 0 : found.start(1)]
        if not _ends_in_an_example(since_last_section):
            sections.append(TaggedSection(found[1].lower(), found[2], found.start(), found.end()))
    return sections


def _ends_in_an_example(text: str) -> bool:
    lines = text.split("\n")
    kind = markdown.blocks(lines)[-1].kind
    is_indented = lines[-1][0].isspace()
    return kind in ("fence", "code_block") or (kind == "item" and is_indented)


def promoted_blocks(text: str) -> Iterator[PromotedBlock]:
    """A block ran from its note's tag to its marker. With no tag, only its last paragraph is surely the note's."""
    position = 0
    for marker in _MARKER.finditer(text):
        before = text[position : marker.start()].rstrip()
        tags = [tag.start() for tag in _TAGGED_LINE.finditer(before)]
        start = tags[-1] if tags else before.rfind("\n\n") + 1
        yield PromotedBlock(NoteText.parse(before[start:]), marker[1], marker[2], position + start, marker.end())
        position = marker.end()
