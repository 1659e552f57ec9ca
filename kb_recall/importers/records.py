"""One record as one note: whole, with its title, date and status, and with its list of files for triggers."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.importers import facts, labels, listed_files, scaffolding, shapes, stated_status, status, succession
from kb_recall.importers.fields import Fields
from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.outline import SourceSection
from kb_recall.importers.source_document import DATE_KEYS, SourceDocument
from kb_recall.importers.status import Force, RecordStatus
from kb_recall.importers.succession import FileRecord
from kb_recall.importers.text_blocks import TextBlock, is_comment, is_leftover, item_content
from kb_recall.importers.titles import split_title, titled
from kb_recall.store import markdown

_NO_FIELDS = Fields({})
_REACH_KEYS = ("alwaysapply", "globs", "paths", "applyto", "inclusion", "filematchpattern", "trigger")
_WEBSITE_KEYS = ("parent", "grandparent", "navorder", "layout", "permalink", "sidebarposition", "sidebarlabel")
_DATE_NAMES = ("date", "decision date", "decided", "created", "logged", "time", "last updated", "updated", "datum")
_DATE_IN_A_NAME = re.compile(r"20\d\d-?(?:0\d|1[0-2])-?[0-3]\d(?!\d)")
_THE_POINT = re.compile(
    r"(?:the )?decisions?(?: outcome)?|what (?:i|we) learn(?:ed|t)"
    r"|(?:key )?(?:lessons?|learnings?|takeaways?)(?: learned)?"
    r"|(?:the |reusable |general )rule|tl;dr"
)
_STANDS_FOR_THE_POINT = re.compile(r"(?:the )?proposal")
_BLOCKS_ABOVE_A_TITLE = 3  # such as a badge or a link back
_TAGS_BY_KIND = {"ERR": "bug", "FEAT": "idea"}
_SUMMARY_NAMES = ("summary", "learning", "lesson", "requested capability")


def under_its_title(whole: SourceSection) -> SourceSection:
    """A document as one section, whose heading is its title, if it has one."""
    above = [block for block in whole.blocks if not is_comment(block.text)]
    if not whole.children or len(above) > _BLOCKS_ABOVE_A_TITLE:
        return whole
    first, *others = whole.children
    follows_prose = first.level > 1 and any(map(_is_prose, above))
    is_a_closing_line = bool(above) and not first.blocks and not first.children and not others
    if follows_prose or is_a_closing_line or not _is_a_title(first, others):
        return whole
    return first._replace(blocks=whole.blocks + first.blocks, children=first.children + others)


def of_file(document: SourceDocument, record: SourceSection, item: SourceItem) -> FileRecord | Scaffolding:
    """`record` is the document under its title."""
    if scaffolding.PLACEHOLDER.fullmatch(record.heading):
        return Scaffolding(document.source, 1, scaffolding.TEMPLATE)
    fields = document.fields
    if not fields.text("description") and all(_says_nothing(block.text) for block in record.all_blocks()):
        return Scaffolding(document.source, 1, scaffolding.EMPTY)
    item, title = labels.labelled(item._replace(key=item.source), _title(record, fields))
    item = _dated(with_listed_files(item, record, fields, document), record, document.name)
    text = _with_the_point_first(record).text()
    if title:
        item = titled(item, markdown.paragraphs(text, other_front_matter(fields, item, title)), heading=title)
    else:
        item = _untitled(item, record, text, document)
    status_text = stated_status.of_file(record, fields, item)
    its_status = status.of(status_text)
    return FileRecord(document, _with_status(item, its_status), its_status, status_text, record)


def linked(results: list[FileRecord | Scaffolding]) -> Iterator[SourceItem | Scaffolding]:
    """The files of one folder or format, in which one may supersede another."""
    yield from (result for result in results if isinstance(result, Scaffolding))
    yield from succession.linked([result for result in results if isinstance(result, FileRecord)])


def of_entry(document: SourceDocument, entry: SourceSection, item: SourceItem, footer: str) -> SourceItem:
    """One lesson of a list that has a heading for each."""
    item = with_listed_files(item, entry, _NO_FIELDS, document)
    if entry_id := shapes.ENTRY_ID.match(entry.heading):
        item = item._replace(key=entry_id["id"], tag=_TAGS_BY_KIND.get(entry_id["kind"], item.tag))
        item = _dated(item._replace(date=""), entry, entry_id["date"])
        item = _under_its_summary(item, entry)
    else:
        item = _dated(item, entry, "")
        item = titled(item, entry.text(), heading=entry.heading, footer=footer)
    return _with_status(item, status.of(stated_status.in_fields(entry, _NO_FIELDS)))


def has_a_day_of_its_own(document: SourceDocument, record: SourceSection) -> bool:
    """A list grows over time, while a record is written on one day."""
    return bool(_DATE_IN_A_NAME.match(document.name)) or any(facts.stated(record, document.fields, ("date",)))


def other_front_matter(fields: Fields, item: SourceItem, title: str = "") -> str:
    """What has no place of its own in a note."""
    used = [*_REACH_KEYS, *_WEBSITE_KEYS]
    used += [key for key in ("title", "description") if fields.text(key) == title]
    if item.date:
        used += DATE_KEYS
    return "\n".join(fields.others(*used))


def with_listed_files(item: SourceItem, record: SourceSection, fields: Fields, document: SourceDocument) -> SourceItem:
    """A rule that states its own reach keeps it."""
    if item.files or item.always:
        return item
    return item._replace(files=listed_files.of(record, fields, document))


def with_label(item: SourceItem, label: str) -> SourceItem:
    """Before its title, which is shown even when the rest is cut."""
    if item.text.lower().startswith(f"{label.lower()}:"):
        return item
    return item._replace(text=f"{label}: {item.text}")


def _is_a_title(first: SourceSection, others: list[SourceSection]) -> bool:
    """As opposed to the first of a record's parts, such as `Context`."""
    if first.level == 1 and not others:
        return True
    return (first.level == 1 or not others) and not shapes.is_part_heading(first)


def _is_prose(block: TextBlock) -> bool:
    """As opposed to a badge, a link back or a line such as `Status: draft`."""
    is_a_sentence = block.text[:1].isalpha() and block.text.endswith((".", "。"))
    return block.is_paragraph and is_a_sentence and not shapes.label_of(block)


def _says_nothing(text: str) -> bool:
    return (
        is_comment(text) or is_leftover(text) or scaffolding.stands_in_for_text(text) or not any(map(str.isalnum, text))
    )


def _title(record: SourceSection, fields: Fields) -> str:
    return " ".join((record.heading or fields.text("title")).split())


def _untitled(item: SourceItem, record: SourceSection, text: str, document: SourceDocument) -> SourceItem:
    """Its title is all that it says, or else its description, its opening sentence or its file's name."""
    fields = document.fields
    if len(record.blocks) == 1 and not record.children and text:
        item, words = labels.labelled(item, item_content(text))
        return titled(item, words or text, footer=other_front_matter(fields, item))
    if description := fields.text("description"):
        title, _ = split_title(description)
    elif record.blocks and record.blocks[0].is_paragraph and text.partition("\n")[0].endswith("."):
        return titled(item, text, footer=other_front_matter(fields, item))
    else:
        title = name_as_words(document)
    return titled(item, markdown.paragraphs(text, other_front_matter(fields, item, title)), heading=title)


def name_as_words(document: SourceDocument) -> str:
    stem = document.source.rpartition("/")[2].lstrip(".").partition(".")[0]
    words = re.sub(r"[-_]+", " ", _DATE_IN_A_NAME.sub("", stem)).strip() or stem
    return words[:1].upper() + words[1:]


def _under_its_summary(item: SourceItem, entry: SourceSection) -> SourceItem:
    """Its heading is only an id and a category."""
    footer = f"Entry: {entry.heading}"
    for section in entry.children:
        if section.name in _SUMMARY_NAMES and section.text():
            rest = entry._replace(blocks=[], children=[child for child in entry.children if child is not section])
            top = entry._replace(children=[])
            return titled(item, markdown.paragraphs(section.text(), rest.text(), top.text()), footer=footer)
    for summary in facts.stated(entry, _NO_FIELDS, _SUMMARY_NAMES):
        return titled(item, entry.text(), heading=split_title(summary)[0], footer=footer)
    return titled(item, entry.text(), heading=entry.heading)


def _with_the_point_first(record: SourceSection) -> SourceSection:
    """A long note is shown from its start, where the decision or the lesson must not be crowded out."""
    has_a_point = any(_THE_POINT.fullmatch(section.name) for section in record.children)

    def place(section: SourceSection) -> int:
        if section.name in status.NAMES:
            return 0
        if _THE_POINT.fullmatch(section.name):
            return 1
        if _STANDS_FOR_THE_POINT.fullmatch(section.name) and not has_a_point:
            return 1
        return 2

    return record._replace(children=sorted(record.children, key=place))


def _dated(item: SourceItem, record: SourceSection, name: str) -> SourceItem:
    """With the date that it states, or else the one in `name`."""
    for typed in facts.stated(record, _NO_FIELDS, _DATE_NAMES):
        if not item.date and not item.warning:
            item = labels.dated(item, labels.first_date(typed))
    if not item.date and (in_name := _DATE_IN_A_NAME.search(name)):
        return labels.dated(item._replace(warning=""), in_name[0])
    return item


def _with_status(item: SourceItem, its_status: RecordStatus) -> SourceItem:
    if its_status.force in (Force.IN_FORCE, Force.UNKNOWN):
        return item
    return with_label(item, its_status.word)._replace(retired=its_status.force is Force.RETIRED)
