"""A document that is a list of independent things, as a note for each: its sections, or its list items."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from kb_recall.changes.storable_text import MAX_NOTE_CHARS
from kb_recall.importers import (
    grouping,
    labels,
    list_entries,
    list_forms,
    outline,
    records,
    scaffolding,
    shapes,
    text_blocks,
)
from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.outline import SourceSection
from kb_recall.importers.source_document import SourceDocument
from kb_recall.importers.text_blocks import TextBlock
from kb_recall.importers.titles import titled

# Such a file is named for its reader, and so holds all that there is to say on any subject.
_CATCH_ALL_NAME = re.compile(r"(?:claude|agents?|gemini|copilot-instructions|memory)(?:\.\w+)*\.md\b.*|\.\w+rules")
_MAX_SECTION_CHARS = 4000  # a longer one is split at its subheadings
_MAX_REPEATED_CHARS = 400  # of the front matter, in each note
_WORDS_OF_A_STATEMENT = 4  # a shorter heading only names a topic
_WORD = re.compile(r"[\u3040-\u9fff]{1,3}|\S*\w\S*")  # Chinese and Japanese have no spaces
_LINES_AT_THE_TOP = 6
_CHARS_AT_THE_END = 200


def split(document: SourceDocument, item: SourceItem) -> Iterator[SourceItem | Scaffolding]:
    """The notes of a file of instructions: one if it is short and on one subject, else one for each section."""
    whole = outline.of(document)
    if _is_one_rule(document, whole, item):
        return records.linked([records.of_file(document, records.under_its_title(whole), item)])
    return sections_in(document, whole, item)


def sections_in(document: SourceDocument, whole: SourceSection, item: SourceItem) -> Iterator[SourceItem | Scaffolding]:
    if not item.date:
        item = labels.dated(item, _date_of_the_whole(document))
    whole, role = _without_its_role(whole)
    results = list(_InstructionSplitter(document).notes(whole, item))
    return iter(_with_role(results, role, item))


def lessons_in(document: SourceDocument, whole: SourceSection, item: SourceItem) -> Iterator[SourceItem | Scaffolding]:
    return _LessonSplitter(document).notes(whole, item)


def _without_its_role(top: SourceSection) -> tuple[SourceSection, str]:
    """A document without an opening such as `You are an expert in ...`, and that opening."""
    if not top.blocks and top.level == 0 and len(top.children) == 1:
        title, role = _without_its_role(top.children[0])
        return top._replace(children=[title]), role
    blocks = scaffolding.role_at_the_start(top.blocks)
    return top._replace(blocks=top.blocks[len(blocks) :]), text_blocks.joined(blocks)


def _with_role(results: list[SourceItem | Scaffolding], role: str, item: SourceItem) -> list[SourceItem | Scaffolding]:
    """A role says nothing alone, so it closes the first note."""
    if not role:
        return results
    for at, result in enumerate(results):
        if isinstance(result, SourceItem) and not result.retired and result.tag == item.tag:
            return [*results[:at], result._replace(text=f"{result.text}\n\n{role}"), *results[at + 1 :]]
    return [titled(item, role), *results]


def _is_one_rule(document: SourceDocument, whole: SourceSection, item: SourceItem) -> bool:
    is_catch_all = _CATCH_ALL_NAME.fullmatch(document.name) and not item.files
    if is_catch_all or _has_labelled_entries(whole):
        return False
    has_sections = bool(records.under_its_title(whole).children)
    return len(document.text) <= MAX_NOTE_CHARS or not has_sections


def _has_labelled_entries(section: SourceSection) -> bool:
    return shapes.has_labelled_entries(list(section.all_blocks()))


def _date_of_the_whole(document: SourceDocument) -> str:
    """As typed in a line such as `Last updated: 2026-09-02`, at the top or at the very end."""
    first_lines = document.text.split("\n", _LINES_AT_THE_TOP)[:_LINES_AT_THE_TOP]
    last_line = document.text[-_CHARS_AT_THE_END:].rstrip().rpartition("\n")[2]
    for line in [*first_lines, last_line]:
        if date := labels.stamped_date(line):
            return date
    return ""


class _Splitter:
    """Walks down to the sections that are one note each. `above` is the headings that a section stands under."""

    keeps_lists_whole = False

    def __init__(self, document: SourceDocument) -> None:
        self._document = document
        self._about = ""  # the front matter, if it is short enough to stand in each note

    def notes(self, whole: SourceSection, item: SourceItem) -> Iterator[SourceItem | Scaffolding]:
        about = records.other_front_matter(self._document.fields, item)
        if len(about) > _MAX_REPEATED_CHARS or (about and not self._document.body().strip()):
            yield titled(item, about)
        else:
            self._about = about
        yield from self._top_notes(whole, item, ())

    def _top_notes(
        self, top: SourceSection, item: SourceItem, above: tuple[str, ...]
    ) -> Iterator[SourceItem | Scaffolding]:
        """Of the whole document, or of all that stands under its title."""
        introduction = self._introduction(top)
        if introduction:
            yield Scaffolding(item.source, introduction[0].start + 1, scaffolding.INTRODUCTION)
        rest = top._replace(blocks=top.blocks[len(introduction) :])
        if top.level == 0 and [child.level for child in top.children] == [1]:
            (title,) = top.children
            yield from self._entries(rest.blocks, item, above)
            item, heading = labels.labelled(item, title.heading)
            yield from self._top_notes(title, item, _with_heading(above, heading))
            return
        yield from self._opening_notes(rest, item, above)
        for child in top.children:
            yield from self._section_notes(child, item, above)

    def _section_notes(
        self, section: SourceSection, item: SourceItem, above: tuple[str, ...]
    ) -> Iterator[SourceItem | Scaffolding]:
        line = section.start + 1
        if self._is_scaffolding(section):
            yield Scaffolding(item.source, line, scaffolding.INDEX)
            return
        item, heading = labels.labelled(item._replace(line=line), section.heading)
        is_labelled = heading != section.heading
        section = section._replace(heading=heading)
        says_something = _is_a_statement(heading) or (is_labelled and heading)
        is_blank = all(scaffolding.stands_in_for_text(block.text) for block in section.blocks)
        if is_blank and not section.children and not says_something:
            yield Scaffolding(item.source, line, scaffolding.EMPTY)
            return
        if heading and self._is_one_note(section, is_labelled):
            yield self._note(section, item, above)
            return
        own = section._replace(children=[])
        if heading and own.text() and self._is_one_note(own, is_labelled):
            yield self._note(own, item, above)
        else:
            yield from self._entries(own.blocks, item, _with_heading(above, heading))
        for child in section.children:
            yield from self._section_notes(child, item, _with_heading(above, heading))

    def _introduction(self, top: SourceSection) -> list[TextBlock]:
        """A first paragraph such as `This file provides guidance to ...`."""
        if top.blocks and scaffolding.describes_its_file(top.blocks[0]):
            return top.blocks[:1]
        return []

    def _opening_notes(self, top: SourceSection, item: SourceItem, above: tuple[str, ...]) -> Iterator[SourceItem]:
        """Of what stands above the first section."""
        return self._entries(top.blocks, item, above)

    def _is_scaffolding(self, section: SourceSection) -> bool:
        return bool(scaffolding.CONTENTS_HEADING.fullmatch(section.name))

    def _is_one_note(self, section: SourceSection, is_labelled: bool) -> bool:
        raise NotImplementedError

    def _note(self, section: SourceSection, item: SourceItem, above: tuple[str, ...]) -> SourceItem:
        raise NotImplementedError

    def _entries(self, blocks: list[TextBlock], item: SourceItem, above: tuple[str, ...]) -> Iterator[SourceItem]:
        groups = grouping.groups(blocks, keeps_lists_whole=self.keeps_lists_whole)
        return list_entries.notes(groups, item, self._footer(above))

    def _footer(self, above: tuple[str, ...]) -> str:
        lines = []
        if above:
            lines.append(f"Under: {' > '.join(above)}")
        if self._about:
            lines.append(self._about)
        return "\n".join(lines)


class _InstructionSplitter(_Splitter):
    """An instruction needs its heading and its neighbours to be understood, so a section stays whole."""

    keeps_lists_whole = True

    def _opening_notes(self, top: SourceSection, item: SourceItem, above: tuple[str, ...]) -> Iterator[SourceItem]:
        opening = top._replace(children=[])
        if not top.children or shapes.is_only_a_list(top.blocks) or not self._is_one_note(opening, is_labelled=False):
            yield from self._entries(top.blocks, item, above)
        elif opening.text() and not labels.is_only_a_stamp(opening.text()):
            item = item._replace(line=top.blocks[0].start + 1)
            yield titled(item, opening.text(), heading=_subject(above), footer=self._footer(()))

    def _is_one_note(self, section: SourceSection, is_labelled: bool) -> bool:
        if _has_labelled_entries(section):
            return False
        if not section.children:
            return not shapes.is_a_long_list(section.blocks)
        return shapes.has_parts_of_one_lesson(section) or len(section.text()) <= _MAX_SECTION_CHARS

    def _note(self, section: SourceSection, item: SourceItem, above: tuple[str, ...]) -> SourceItem:
        """A heading such as `Testing` says too little for a title."""
        title = section.heading
        if subject := _subject(above):
            title = f"{subject}: {title}"
            above = above[:-1]
        return titled(item, section.text(), heading=title, footer=self._footer(above))

    def _entries(self, blocks: list[TextBlock], item: SourceItem, above: tuple[str, ...]) -> Iterator[SourceItem]:
        written = [block for block in blocks if not text_blocks.is_comment(block.text)]
        for entry in super()._entries(written, item, above):
            yield self._with_a_subject(entry, above)

    def _with_a_subject(self, entry: SourceItem, above: tuple[str, ...]) -> SourceItem:
        """A label such as `General:` says too little for a title."""
        title, _, body = entry.text.partition("\n")
        is_a_label = title.endswith((":", "：")) and not _is_a_statement(title)
        if not is_a_label or _CATCH_ALL_NAME.fullmatch(self._document.name):
            return entry
        subject = _subject(above) or records.name_as_words(self._document)
        return entry._replace(text=f"{subject}: {title[:-1]}\n{body}")


class _LessonSplitter(_Splitter):
    """A lesson stands alone, be it a list item or all that stands under a heading."""

    def _introduction(self, top: SourceSection) -> list[TextBlock]:
        """A log starts out as a title, a few words on what it is for, and a rule over the entries to come."""
        words = list(takewhile(lambda block: not block.is_item and not block.is_rule, top.blocks))
        ends_in_a_rule = len(top.blocks) == len(words) + 1 and top.blocks[-1].is_rule
        has_ids = any(shapes.ENTRY_ID.match(child.heading) for child in top.children)
        if top.heading and (ends_in_a_rule or has_ids) and not any(map(shapes.is_part_of_a_lesson, words)):
            return words
        return super()._introduction(top)

    def _is_scaffolding(self, section: SourceSection) -> bool:
        return super()._is_scaffolding(section) or bool(scaffolding.GUIDE_HEADING.fullmatch(section.name))

    def _is_one_note(self, section: SourceSection, is_labelled: bool) -> bool:
        if shapes.ENTRY_ID.match(section.heading) or shapes.has_parts_of_one_lesson(section):
            return True
        if section.children:
            tells_a_lesson = is_labelled or any(block.is_paragraph for block in section.blocks)
            is_short = len(section.text()) <= _MAX_SECTION_CHARS
            return tells_a_lesson and is_short and not shapes.has_a_heading_for_each_entry(section)
        blocks = list_forms.with_dated_rows_as_items(section.blocks)
        if shapes.has_labelled_entries(blocks) or shapes.has_several_lessons(blocks) or shapes.is_a_long_list(blocks):
            return False
        names_a_lesson = is_labelled or _is_a_statement(section.heading)
        return names_a_lesson or not shapes.is_only_a_list(blocks)

    def _note(self, section: SourceSection, item: SourceItem, above: tuple[str, ...]) -> SourceItem:
        return records.of_entry(self._document, section, item, self._footer(above))

    def _entries(self, blocks: list[TextBlock], item: SourceItem, above: tuple[str, ...]) -> Iterator[SourceItem]:
        return super()._entries(list_forms.with_dated_rows_as_items(blocks), item, above)


def _with_heading(above: tuple[str, ...], heading: str) -> tuple[str, ...]:
    if heading:
        return (*above, heading)
    return above


def _subject(above: tuple[str, ...]) -> str:
    """The nearest heading, unless that is only a name such as `CLAUDE.md`."""
    if above and not _CATCH_ALL_NAME.fullmatch(above[-1].lower()):
        return above[-1]
    return ""


def _is_a_statement(heading: str) -> bool:
    return len(_WORD.findall(heading)) >= _WORDS_OF_A_STATEMENT
