"""A document as notes. Each list item is its own, so that adding one leaves the text of the others as it was."""

from __future__ import annotations

from collections.abc import Iterator

from kb_recall.importers import grouping, labels, list_forms, long_text, text_blocks
from kb_recall.importers.grouping import BlockGroup
from kb_recall.importers.item import SourceItem
from kb_recall.importers.sections import SourceSection, sections
from kb_recall.importers.source_document import DATE_KEYS, SourceDocument
from kb_recall.importers.text_blocks import item_content
from kb_recall.importers.titles import titled_notes

TRIGGER_KEYS = ("globs", "paths", "applyto")
_MAX_PREFIX_CHARS = 50  # of a heading that goes before each title under it
_MAX_REPEATED_CHARS = 400  # of the front matter, in each note
_LINES_AT_THE_TOP = 6
_CHARS_AT_THE_END = 200


def split(document: SourceDocument, item: SourceItem, *, lessons: bool = False) -> Iterator[SourceItem]:
    """The notes of a file of instructions or, with `lessons`, of a list whose every entry stands alone."""
    about = _other_front_matter(document, item)
    is_all_there_is = not document.body().strip()
    if about and (len(about) > _MAX_REPEATED_CHARS or is_all_there_is):
        yield from titled_notes(item, about)
        about = ""

    lines = list_forms.with_markdown_markers(document.text).split("\n")
    blocks = text_blocks.blocks(lines, document.body_start)
    if lessons:
        blocks = list_forms.with_dated_rows_as_items(blocks)
    elif not item.date:
        item = labels.dated(item, _date_of_the_whole(document, lines))
    for section in sections(blocks, item, lines):
        yield from _SectionSplitter(section, lines, about, lessons).notes()


def triggered(document: SourceDocument, item: SourceItem) -> SourceItem:
    """`item` with the globs of the front matter, under any of the names that agents give them."""
    globs = [glob for key in TRIGGER_KEYS for glob in document.fields.items(key)]
    if excluded := [glob for glob in globs if glob.startswith("!")]:
        item = item._replace(warning=f"a trigger cannot exclude files, so {', '.join(excluded)} is left out.")
    if included := [glob for glob in globs if not glob.startswith("!")]:
        item = item._replace(files=tuple(included))
    return item


def _other_front_matter(document: SourceDocument, item: SourceItem) -> str:
    used = ["alwaysapply", *TRIGGER_KEYS]
    if item.date:
        used += DATE_KEYS
    return "\n".join(document.fields.others(*used))


def _date_of_the_whole(document: SourceDocument, lines: list[str]) -> str:
    """As typed in a line such as `Last updated: 2026-09-02`, at the top or at the very end."""
    last_line = document.text[-_CHARS_AT_THE_END:].rstrip().rpartition("\n")[2]
    for line in [*lines[:_LINES_AT_THE_TOP], last_line]:
        if date := labels.stamped_date(line):
            return date
    return ""


class _SectionSplitter:
    """A heading is never lost: it is a note's title, or stands before the title, or is named in the footer."""

    def __init__(self, section: SourceSection, lines: list[str], about: str, lessons: bool) -> None:
        self._section = section
        self._lines = lines
        self._lessons = lessons
        self._footer = _footer(section.above, about)
        self._footer_with_heading = _footer(section.path, about)

    def notes(self) -> Iterator[SourceItem]:
        section = self._section
        if section.heading and not section.blocks:
            yield from self._under_heading(section.item, "")
        for group in grouping.groups(section, lessons=self._lessons):
            yield from self._notes_of(group)

    def _notes_of(self, group: BlockGroup) -> Iterator[SourceItem]:
        first = group.blocks[0]
        item = self._section.item._replace(line=first.start + 1)
        item, text = _as_entry(item, self._text_of(group))
        if not self._section.heading and text_blocks.is_leftover(text):
            return
        if group.is_list_entry and item.date and _is_date_over_a_list(first.text):
            yield from self._entries_of_one_day(group, item)
        else:
            yield from self._titled(group, item, text)

    def _text_of(self, group: BlockGroup) -> str:
        first = group.blocks[0]
        text = first.text
        if len(group.blocks) > 1:
            text = "\n".join(self._lines[first.start : group.blocks[-1].end])
        if group.is_list_entry:
            return item_content(text)
        return text

    def _entries_of_one_day(self, group: BlockGroup, day: SourceItem) -> Iterator[SourceItem]:
        first = group.blocks[0]
        lines = item_content(first.text).split("\n") + self._lines[first.end : group.blocks[-1].end]
        for block in text_blocks.blocks(lines, start=1):
            entry, text = _as_entry(day._replace(line=day.line + block.start), item_content(block.text))
            yield from titled_notes(entry, text, prefix=group.lead_in, footer=self._footer_with_heading)

    def _titled(self, group: BlockGroup, item: SourceItem, text: str) -> Iterator[SourceItem]:
        section = self._section
        is_prose_under_subheading = not group.is_list_entry and section.is_below_the_title and section.heading
        if is_prose_under_subheading:
            if self._opens_section(group) and len(text) <= long_text.USUAL_CHARS:
                item = item._replace(line=section.item.line)
            return self._under_heading(item, text)
        if group.lead_in:
            return titled_notes(item, text, prefix=group.lead_in, footer=self._footer_with_heading)
        if self._heading_is_a_prefix():
            return titled_notes(item, text, prefix=section.heading, footer=self._footer)
        if self._heading_is_title_of(group):
            return self._under_heading(item, text)
        return titled_notes(item, text, footer=self._footer_with_heading)

    def _opens_section(self, group: BlockGroup) -> bool:
        return group.blocks[0] is self._section.blocks[0]

    def _heading_is_a_prefix(self) -> bool:
        """An instruction needs its heading to be understood, while a lesson stands alone."""
        if self._lessons:
            return False
        return self._section.is_below_the_title and len(self._section.heading) <= _MAX_PREFIX_CHARS

    def _heading_is_title_of(self, group: BlockGroup) -> bool:
        if not self._section.heading:
            return False
        if group.is_whole_lesson:
            return True
        return self._section.is_labelled and self._opens_section(group) and not group.is_list_entry

    def _under_heading(self, item: SourceItem, text: str) -> Iterator[SourceItem]:
        return titled_notes(item, text, heading=self._section.heading, footer=self._footer)


def _footer(headings: tuple[str, ...], about: str) -> str:
    lines = []
    if headings:
        lines.append(f"Under: {' > '.join(headings)}")
    if about:
        lines.append(about)
    return "\n".join(lines)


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
