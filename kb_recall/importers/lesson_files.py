"""Folders with a file for each lesson: `docs/solutions` and `.learnings`. A few of their files are logs of many."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.importers import outline, records, scaffolding, shapes, splitting
from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.outline import SourceSection
from kb_recall.importers.source_document import SourceDocument
from kb_recall.importers.succession import FileRecord

NAME = "folder of lessons"
FOLDER = r"docs?/solutions|\.learnings"
PLACE = re.compile(rf"/(?:{FOLDER})/.+\.md$")
_FOLDER_WHEN_NAMED = re.compile(r"/(?:lessons(?:[-_]learn(?:ed|t))?|learnings|solutions|post-?mortems)/[^/]+\.md$")
_NAME_OF_A_LOG = re.compile(r"(?:lessons|learnings|errors|gotchas|feature[-_]requests|critical-patterns)\.md")


def recognises(document: SourceDocument) -> bool:
    return document.is_in(PLACE) or document.is_in(_FOLDER_WHEN_NAMED)


def read(documents: list[SourceDocument]) -> Iterator[SourceItem | Scaffolding]:
    lessons: list[FileRecord | Scaffolding] = []
    for document in documents:
        whole = outline.of(document)
        record = records.under_its_title(whole)
        if reason := scaffolding.why_no_record(document.name):
            yield Scaffolding(document.source, 1, reason)
        elif _is_a_log(document, record):
            yield from splitting.lessons_in(document, whole, document.item())
        else:
            lessons.append(records.of_file(document, record, document.item()))
    yield from records.linked(lessons)


def _is_a_log(document: SourceDocument, record: SourceSection) -> bool:
    if _NAME_OF_A_LOG.fullmatch(document.name):
        return True
    if "title" in document.fields or shapes.has_parts_of_one_lesson(record):
        return False
    if not records.has_a_day_of_its_own(document, record) and shapes.is_a_long_list(list(record.all_blocks())):
        return True
    is_a_bare_list = not record.heading and not record.children and shapes.is_only_a_list(record.blocks)
    return is_a_bare_list or shapes.has_a_heading_for_each_entry(record) or shapes.has_labelled_entries(record.blocks)
