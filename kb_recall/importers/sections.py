"""A document's blocks under their headings, and the dates and tags that those headings state."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb_recall.importers import labels
from kb_recall.importers.item import SourceItem
from kb_recall.importers.text_blocks import TextBlock

_MAX_HEADING_CHARS = 200


class SourceSection(NamedTuple):
    level: int  # 0 before the first heading
    heading: str  # without its date and tag
    above: tuple[str, ...]  # the headings that it stands under
    item: SourceItem  # with the date and tag that it and the headings above it state
    is_labelled: bool  # whether its own heading states one
    blocks: list[TextBlock]

    @property
    def is_below_the_title(self) -> bool:
        return self.level > 1

    @property
    def path(self) -> tuple[str, ...]:
        if self.heading:
            return (*self.above, self.heading)
        return self.above


def sections(blocks: list[TextBlock], item: SourceItem, lines: list[str]) -> Iterator[SourceSection]:
    """A heading that has only other headings under it is no section: it lives on in their `above`."""
    path = [SourceSection(0, "", (), item, False, [])]
    for block in blocks:
        current = path[-1]
        if not _is_true_heading(block):
            _add(current, block)
            continue
        if current.blocks or block.heading_level <= current.level:
            yield current
        while path[-1].level >= block.heading_level:
            path.pop()
        path.append(_opened(block, parent=path[-1]))
    if not _is_only_a_title(path[-1], lines):
        yield path[-1]


def _is_true_heading(block: TextBlock) -> bool:
    if not block.heading_level or len(block.text) > _MAX_HEADING_CHARS:
        return False
    # `---` right under a sentence is meant as a rule between entries.
    is_underlined = block.end > block.start + 1
    is_sentence = "\n" in block.text or block.text.endswith((".", "。"))
    return not (is_underlined and is_sentence)


def _add(section: SourceSection, block: TextBlock) -> None:
    if block.heading_level:
        section.blocks.append(block._replace(kind="paragraph"))
    elif section.blocks or not block.is_rule:
        section.blocks.append(block)


def _opened(heading: TextBlock, parent: SourceSection) -> SourceSection:
    item, words = labels.labelled(parent.item, heading.text)
    if bold := re.fullmatch(r"\*\*([^*]+)\*\*", words):
        words = bold[1]
    is_labelled = words != heading.text or item.date != parent.item.date
    item = item._replace(line=heading.start + 1)
    return SourceSection(heading.heading_level, words, parent.path, item, is_labelled, [])


def _is_only_a_title(last: SourceSection, lines: list[str]) -> bool:
    if last.level != 1 or last.blocks:
        return False
    return not any(line.strip() for line in lines[: last.item.line - 1])
