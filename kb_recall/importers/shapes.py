"""Telling one record from a list of independent things."""

from __future__ import annotations

import re

from kb_recall.importers import labels
from kb_recall.importers.item import IMPORTABLE_TAGS, SourceItem
from kb_recall.importers.outline import SourceSection
from kb_recall.importers.text_blocks import TextBlock, is_comment, item_content

ENTRY_ID = re.compile(r"\[?(?P<id>(?P<kind>[A-Z]{2,5})-(?P<date>\d{8})-\w{1,8})\]?")  # as in `[LRN-20260301-001]`
_PART_OF_A_LESSON = re.compile(
    r"(?:\w+ ){0,2}(?:mistake|problem|issue|symptom|error|failure|cause|why|reason|context|happened|wrong|fix"
    r"|solution|correction|prevention|rule|lesson|takeaway|impact|date|apply|decision|consequence|detection"
    r"|pattern|example)(?: mode| added| learned| signal)?|symptoms|consequences"
)
_PART_AS_A_HEADING = re.compile(
    r"(?:the |root |reusable |general |key )?(?:mistake|problem|issue|symptoms?|error|cause|context|fix|solution"
    r"|correction|resolution|prevention|rule|lesson|takeaways?|impact|decision|rationale|consequences|summary|details"
    r"|verification|investigation|files|status)|(?:what|why)\b.{0,30}|how to apply|original prompt|related files"
    r"|(?:wrong|correct|right|bad|good|before|after|do|don't)(?: \(.*)?"
)
_LABEL = re.compile(r"(?:[-*+] +)?[*_]*([^\W\d][\w /'-]{0,24}?)[*_]* ?[:：]")
_FIRST_PARTS_OF_A_LESSON = ("date", "mistake", "problem", "symptom")
_CHARS_OF_A_LONG_LIST = 4000
_CHARS_OF_A_FULL_ENTRY = 150  # a shorter item seldom makes sense without its neighbours


def label_in(text: str) -> str:
    """`fix` for `- **Fix:** Retry`."""
    if label := _LABEL.match(text):
        return label[1].lower()
    return ""


def label_of(block: TextBlock) -> str:
    return label_in(block.text)


def is_part_of_a_lesson(block: TextBlock) -> bool:
    return bool(_PART_OF_A_LESSON.fullmatch(label_of(block)))


def opens_a_lesson(block: TextBlock) -> bool:
    return label_of(block) in _FIRST_PARTS_OF_A_LESSON


def is_part_heading(section: SourceSection) -> bool:
    return bool(_PART_AS_A_HEADING.fullmatch(section.name))


def has_parts_of_one_lesson(section: SourceSection) -> bool:
    """Such as a problem and its fix, each once, as subheadings or as labels."""
    if not section.children:
        return _are_labelled_as_parts(section.blocks)
    parts = [child.name for child in section.children if is_part_heading(child)]
    if len(set(parts)) < len(parts):
        return False
    return len(parts) >= 2 or len(parts) == len(section.children)


def _are_labelled_as_parts(blocks: list[TextBlock]) -> bool:
    names = [name for name in map(label_of, blocks) if name]
    parts = {name for name in names if _PART_OF_A_LESSON.fullmatch(name)}
    has_repeats = len(set(names)) < len(names)
    if has_repeats or parts.issubset(IMPORTABLE_TAGS):  # `Rule:` and `Decision:` are two notes
        return False
    return len(parts) >= 2 and len(parts) >= len(names) / 2


def has_a_heading_for_each_entry(section: SourceSection) -> bool:
    """Its subsections have ids, dates or parts of their own."""
    if any(ENTRY_ID.match(each.heading) for each in section.descendants()):
        return True
    entries = [child for child in section.children if _is_dated(child.heading) or _is_a_lesson_itself(child)]
    return len(entries) >= 2 and len(entries) > len(section.children) / 2


def _is_a_lesson_itself(section: SourceSection) -> bool:
    return not is_part_heading(section) and has_parts_of_one_lesson(section)


def _is_dated(text: str) -> bool:
    item, _ = labels.labelled(SourceItem(""), text)
    return bool(item.date)


def has_labelled_entries(blocks: list[TextBlock]) -> bool:
    """Most of its items have a date or a tag of their own, or one is a preference, which is not for the team."""
    items = [item_content(block.text) for block in blocks if block.is_item]
    labelled = 0
    for text in items:
        item, words = labels.labelled(SourceItem(""), text)
        if item.tag == "preference":
            return True
        if words != text and words.strip():
            labelled += 1
    return labelled > len(items) / 2


def has_several_lessons(blocks: list[TextBlock]) -> bool:
    openings = [label_of(block) for block in blocks if opens_a_lesson(block)]
    return len(set(openings)) < len(openings)


def is_only_a_list(blocks: list[TextBlock]) -> bool:
    """Items, with no prose that they could be the details or the steps of."""
    items = [block for block in blocks if block.is_item]
    others = [block for block in blocks if not (block.is_item or block.is_code or block.is_rule)]
    if any(not block.is_lead_in and not is_comment(block.text) for block in others):
        return False
    are_steps = bool(others) and all(block.is_numbered for block in items)
    return bool(items) and not are_steps


def is_a_long_list(blocks: list[TextBlock]) -> bool:
    """Too long to be shown at once, and made of entries that each say enough."""
    sizes = [len(block.text) for block in blocks if block.is_item]
    if sum(sizes) < _CHARS_OF_A_LONG_LIST:
        return False
    return sum(sizes) / len(sizes) >= _CHARS_OF_A_FULL_ENTRY
