"""The entries of a list as notes, each with what it says of itself."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from kb_recall.importers import labels, scaffolding, text_blocks
from kb_recall.importers.grouping import BlockGroup
from kb_recall.importers.item import SourceItem
from kb_recall.importers.text_blocks import item_content
from kb_recall.importers.titles import titled


def notes(groups: Iterable[BlockGroup], item: SourceItem, footer: str) -> Iterator[SourceItem]:
    for group in groups:
        first = group.blocks[0]
        entry, text = _as_entry(item._replace(line=first.start + 1), group.text())
        if entry.date and first.is_item and _is_date_over_a_list(first.text):
            yield from _entries_of_one_day(group, entry, footer)
        elif _says_something(text):
            yield titled(entry, text, prefix=group.lead_in, footer=footer)


def _says_something(text: str) -> bool:
    return not (text_blocks.is_leftover(text) or labels.is_only_a_stamp(text) or scaffolding.stands_in_for_text(text))


def _entries_of_one_day(group: BlockGroup, day: SourceItem, footer: str) -> Iterator[SourceItem]:
    for block in text_blocks.blocks(group.text().split("\n"), start=1):
        entry, text = _as_entry(day._replace(line=day.line + block.start), item_content(block.text))
        yield titled(entry, text, prefix=group.lead_in, footer=footer)


def _as_entry(item: SourceItem, text: str) -> tuple[SourceItem, str]:
    """What the text says of itself: its date and tag, or that it is struck out or commented out."""
    if _is_struck_out(text):
        item = item._replace(retired=True)
        text = text.replace("~~", "")
    elif text_blocks.is_comment(text):
        item = item._replace(retired=True)
        text = text.strip()[len("<!--") : -len("-->")].strip()
    item, words = labels.labelled(item, text)
    if "\n" in words:
        item = labels.dated(item, labels.stamped_date(words))
    if not words.strip():  # it was only labels, which now have to be its title
        words = text.replace("[", "").replace("]", "")
    return item, words


def _is_struck_out(text: str) -> bool:
    has_one_pair = text.count("~~") == 2 and "~~~" not in text
    return has_one_pair and text.startswith("~~") and text.rstrip(". ").endswith("~~")


def _is_date_over_a_list(item: str) -> bool:
    """A list item that is only a date, with that day's entries under it."""
    first_line, _, rest = item_content(item).partition("\n")
    if not rest.lstrip().startswith(("- ", "* ", "+ ")):
        return False
    read, words = labels.labelled(SourceItem(""), first_line)
    return bool(read.date) and not words.strip()
