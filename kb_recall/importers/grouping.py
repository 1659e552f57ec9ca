"""Which blocks of a list belong together in one entry."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from kb_recall.importers import shapes
from kb_recall.importers.text_blocks import TextBlock, is_comment, is_leftover, item_content, joined


class BlockGroup(NamedTuple):
    """The blocks of one note."""

    blocks: list[TextBlock]
    lead_in: str = ""  # of the list that they are in

    def text(self) -> str:
        """One list item, and any code that follows it, loses its marker."""
        first, *others = self.blocks
        has_next_item = bool(others) and others[0].is_item
        if first.is_item and not has_next_item:
            return item_content(joined(self.blocks))
        return joined(self.blocks)


def groups(blocks: list[TextBlock], *, keeps_lists_whole: bool) -> Iterator[BlockGroup]:
    """With `keeps_lists_whole`, only an item with neither a lead-in nor a number stands alone."""
    lead_in = ""
    group: list[TextBlock] = []
    for block in blocks:
        if group and _continues(group, block, keeps_lists_whole):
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


def _continues(group: list[TextBlock], block: TextBlock, keeps_lists_whole: bool) -> bool:
    first = group[0]
    last = group[-1]
    if block.is_rule or is_comment(block.text) or is_comment(last.text):
        return False
    if block.is_code or is_leftover(block.text):
        return True
    if shapes.opens_a_lesson(first) and shapes.is_part_of_a_lesson(block):
        starts_the_next_lesson = shapes.label_of(block) == shapes.label_of(first)
        return not starts_the_next_lesson
    if block.is_item:
        return keeps_lists_whole and _is_a_joint_list(group, block)
    if first.is_item or last.is_item:
        return False
    return last.is_lead_in or not block.is_paragraph


def _is_a_joint_list(group: list[TextBlock], item: TextBlock) -> bool:
    """The items under a lead-in, and numbered steps, mean little apart."""
    if group[-1].is_lead_in:
        return True
    has_a_lead_in = group[0].is_lead_in and (group[-1].is_item or group[-1].is_code)
    return has_a_lead_in or (item.is_numbered and group[0].is_numbered)
