"""Which blocks of a section belong together in one note."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb_recall.importers.item import IMPORTABLE_TAGS
from kb_recall.importers.sections import SourceSection
from kb_recall.importers.text_blocks import TextBlock, is_comment, is_leftover

_MAX_BLOCKS_OF_ONE_LESSON = 30
_NUMBERED = re.compile(r" *\d")
_LABEL = re.compile(r"(?:[-*+] +)?[*_]*([^\W\d][\w /'-]{0,24}?)[*_]* ?[:：]")
_PART_OF_A_LESSON = re.compile(
    r"(?:\w+ ){0,2}(?:mistake|problem|issue|symptoms?|error|failure|cause|why|reason|context|happened|wrong|fix"
    r"|solution|correction|prevention|rule|lesson|takeaway|impact|date|apply|decision|consequences?|detection"
    r"|pattern|example)(?: mode| added| learned| signal)?"
)
_FIRST_PARTS_OF_A_LESSON = ("date", "mistake", "problem", "symptom")


class BlockGroup(NamedTuple):
    """The blocks of one note."""

    blocks: list[TextBlock]
    lead_in: str = ""  # of the list that they are in
    is_whole_lesson: bool = False  # all of a section, whose heading is its title

    @property
    def is_list_entry(self) -> bool:
        """One list item, and any code that follows it."""
        first, *others = self.blocks
        has_next_item = bool(others) and others[0].is_item
        return first.is_item and not has_next_item and not self.is_whole_lesson


def groups(section: SourceSection, *, lessons: bool) -> Iterator[BlockGroup]:
    """With `lessons`, the document is a list whose every entry stands alone."""
    if _is_one_lesson(section):
        yield BlockGroup(section.blocks, is_whole_lesson=True)
        return
    lead_in = ""
    group: list[TextBlock] = []
    for block in section.blocks:
        if group and _continues(group, block, lessons, has_heading=section.is_below_the_title):
            group.append(block)
            continue
        if not block.is_item:
            next_lead_in = ""
        elif group and group[-1].is_lead_in:  # it belongs to the list that starts here
            next_lead_in = _as_one_plain_line(group.pop().text)
        else:
            next_lead_in = lead_in
        if group:
            yield BlockGroup(group, lead_in)
        lead_in = next_lead_in
        group = [] if block.is_rule else [block]
    if group:
        yield BlockGroup(group, lead_in)


def _as_one_plain_line(text: str) -> str:
    return " ".join(text.replace("**", "").split())


def _label(block: TextBlock) -> str:
    """`fix` for `- **Fix:** Retry`."""
    if label := _LABEL.match(block.text):
        return label[1].lower()
    return ""


def _is_one_lesson(section: SourceSection) -> bool:
    """A heading over the parts of one lesson (`Mistake:`, `Fix:`), as opposed to one over a list of lessons."""
    if not section.is_below_the_title and not section.is_labelled:
        return False
    if len(section.blocks) > _MAX_BLOCKS_OF_ONE_LESSON:
        return False
    labels = [label for label in map(_label, section.blocks) if label]
    has_repeats = len(set(labels)) < len(labels)
    if len(labels) < 2 or has_repeats:
        return False
    is_every_block_labelled = len(labels) == len(section.blocks)
    if section.is_labelled and section.heading and is_every_block_labelled:  # in any language
        return True
    return _are_parts_of_a_lesson(labels)


def _are_parts_of_a_lesson(labels: list[str]) -> bool:
    parts = {label for label in labels if _PART_OF_A_LESSON.fullmatch(label)}
    if parts.issubset(IMPORTABLE_TAGS):  # `Rule:` and `Decision:` are two notes
        return False
    return len(parts) >= 2 and len(parts) >= len(labels) / 2


def _continues(group: list[TextBlock], block: TextBlock, lessons: bool, has_heading: bool) -> bool:
    first = group[0]
    last = group[-1]
    if block.is_rule or is_comment(block.text) or is_comment(last.text):
        return False
    if block.is_code or is_leftover(block.text):
        return True
    group_is_a_lesson = _label(first) in _FIRST_PARTS_OF_A_LESSON
    if group_is_a_lesson and _PART_OF_A_LESSON.fullmatch(_label(block)):
        starts_the_next_lesson = _label(block) == _label(first)
        return not starts_the_next_lesson
    if block.is_item:
        # In a list of lessons, numbers only count them, unless prose under a heading leads up to them.
        may_be_steps = not lessons or (has_heading and not first.is_item)
        return may_be_steps and _is_next_step(group, block)
    if first.is_item or last.is_item:
        return False
    return last.is_lead_in or has_heading or not block.is_paragraph


def _is_next_step(group: list[TextBlock], item: TextBlock) -> bool:
    """Numbered steps mean nothing apart."""
    last = group[-1]
    if not _is_numbered(item):
        return False
    if last.is_paragraph:
        return last.is_lead_in
    return _is_numbered(last) or _is_numbered(group[0])


def _is_numbered(block: TextBlock) -> bool:
    return bool(_NUMBERED.match(block.text))
