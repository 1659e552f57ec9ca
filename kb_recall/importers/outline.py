"""A document as a tree of sections."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb_recall.importers import list_forms, text_blocks
from kb_recall.importers.source_document import SourceDocument
from kb_recall.importers.text_blocks import TextBlock

_MAX_HEADING_CHARS = 200
_ALL_BOLD = re.compile(r"\*\*([^*]+)\*\*")
_AROUND_A_NAME = re.compile(r"^[\W\d_]+|[\W_]+$")


class SourceSection(NamedTuple):
    heading: str
    level: int  # 0 for the whole document
    start: int  # its heading's line, zero-based
    blocks: list[TextBlock]  # those above its first subsection
    children: list[SourceSection]

    @property
    def name(self) -> str:
        return plain_name(self.heading)

    def descendants(self) -> Iterator[SourceSection]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def all_blocks(self) -> Iterator[TextBlock]:
        yield from self.blocks
        for section in self.descendants():
            yield from section.blocks

    def text(self) -> str:
        """All that stands under its heading, but for comments."""
        blocks = list(self.blocks)
        for section in self.descendants():
            heading = f"{'#' * section.level} {section.heading}"
            blocks.append(TextBlock("heading", section.start, section.start + 1, heading))
            blocks += section.blocks
        return text_blocks.joined([block for block in blocks if not text_blocks.is_comment(block.text)])


def plain_name(heading: str) -> str:
    """`key files` for `3. **Key Files:**`."""
    return " ".join(_AROUND_A_NAME.sub("", heading).lower().split())


def of(document: SourceDocument) -> SourceSection:
    lines = list_forms.with_markdown_markers(document.text).split("\n")
    whole = SourceSection("", 0, 0, [], [])
    path = [whole]
    for block in text_blocks.blocks(lines, document.body_start):
        if not _is_true_heading(block):
            path[-1].blocks.append(_as_content(block))
            continue
        while path[-1].level >= block.heading_level:
            path.pop()
        section = SourceSection(_without_bold(block.text), block.heading_level, block.start, [], [])
        path[-1].children.append(section)
        path.append(section)
    return whole


def _is_true_heading(block: TextBlock) -> bool:
    if not block.heading_level or len(block.text) > _MAX_HEADING_CHARS:
        return False
    # `---` right under a sentence is meant as a rule between entries.
    is_underlined = block.end > block.start + 1
    is_sentence = "\n" in block.text or block.text.endswith((".", "。"))
    return not (is_underlined and is_sentence)


def _as_content(block: TextBlock) -> TextBlock:
    if block.heading_level:
        return block._replace(kind="paragraph")
    return block


def _without_bold(heading: str) -> str:
    if bold := _ALL_BOLD.fullmatch(heading):
        return bold[1]
    return heading
