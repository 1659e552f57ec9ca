"""Any other markdown: a list of lessons, with bullets, numbers or a heading for each, or else one lesson."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.importers import outline, records, rule_reach, scaffolding, shapes
from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.outline import SourceSection
from kb_recall.importers.source_document import SourceDocument
from kb_recall.importers.splitting import lessons_in
from kb_recall.importers.succession import FileRecord

NAME = "list of lessons"
PLACE = re.compile(r"/(?:lessons(?:[-_ ]learn(?:ed|t))?|learnings)\.md$")
_STRUCTURE = re.compile(r"^ {0,3}(?:(?:[-*+–]|\d{1,9}[.)]|#{1,6})[ \t\xa0]+\S|[•・●▪◦]|===|---)", re.MULTILINE)


def recognises(document: SourceDocument) -> bool:
    return document.is_in(PLACE) or (document.is_markdown and bool(_STRUCTURE.search(document.text)))


def read(documents: list[SourceDocument]) -> Iterator[SourceItem | Scaffolding]:
    single_lessons: list[FileRecord | Scaffolding] = []
    for document in documents:
        item = rule_reach.with_globs(document.item(), rule_reach.globs_of(document))
        whole = outline.of(document)
        record = records.under_its_title(whole)
        if scaffolding.TEMPLATE_NAME.fullmatch(document.name):
            yield Scaffolding(document.source, 1, scaffolding.TEMPLATE)
        elif _is_one_lesson(document, record):
            single_lessons.append(records.of_file(document, record, item))
        else:
            yield from lessons_in(document, whole, item)
    yield from records.linked(single_lessons)


def _is_one_lesson(document: SourceDocument, record: SourceSection) -> bool:
    if document.is_in(PLACE) or shapes.has_a_heading_for_each_entry(record):
        return False
    if shapes.has_parts_of_one_lesson(record) or "problemtype" in document.fields:
        return True
    if shapes.has_labelled_entries(list(record.all_blocks())) or shapes.has_several_lessons(record.blocks):
        return False
    if records.has_a_day_of_its_own(document, record):
        return True
    return bool(record.heading) and not record.children and not any(block.is_item for block in record.blocks)
