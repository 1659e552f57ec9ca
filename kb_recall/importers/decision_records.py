"""Architecture decision records, in Nygard's form or in MADR's: a file for each decision."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kb_recall.errors import RefusedError
from kb_recall.importers import outline, records, scaffolding, shapes, splitting, status
from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.outline import SourceSection
from kb_recall.importers.source_document import SourceDocument
from kb_recall.importers.succession import FileRecord
from kb_recall.importers.text_blocks import FENCE, LINK
from kb_recall.safe_text import clipped
from kb_recall.store import files

NAME = "decision records"
FOLDER = r"\.?adrs?|\.?decisions|(?:architecture|architectural|design)[-_]decisions|[a-z_-]*decision[-_](?:records|log)"
_NUMBERED = r"(?:[a-z]{1,5}[-_]?)?\d+[^/]*\.md"
PLACE = re.compile(rf"/(?:{FOLDER})/(?:[^/]+\.md|[^/]+/{_NUMBERED})$")
POINTER = ".adr-dir"  # adr-tools notes in it where the records are
_DECISION = re.compile(r"^#{1,3} +[\W\d]*(?:decision|decision outcome)\W*$", re.IGNORECASE | re.MULTILINE)
_CONTEXT = re.compile(r"^#{1,3} +[\W\d]*(?:context|consequences|considered options)\b", re.IGNORECASE | re.MULTILINE)
_QUOTATION = r"(?<!\w)(?:[\"“„].{1,300}?[\"”“]|['‘].{1,300}?['’])(?![^\W_])"
_END_OF_A_CHOICE = r",?\sbecause\b|\.\s|\n\n|\Z|(?<=[\"”“'’])[*_]*(?:\n|,(?!\s*[\"“„'‘]))"
_CHOSEN = re.compile(
    rf"chosen options?[*_:\s]*+(?P<choice>(?>{_QUOTATION}|.)+?)(?:{_END_OF_A_CHOICE})", re.IGNORECASE | re.DOTALL
)
_IN_QUOTES = re.compile(r"[\"“„'‘](.+)[\"”“'’]")
_OVER_OPTIONS = re.compile(r"(?:pros and cons of the |considered |other )?(?:options|alternatives)(?: considered)?")
_OPTION_NUMBER = re.compile(r"\b(?:option|alternative) (\w{1,2})\b", re.IGNORECASE)
_CHARS_OF_A_CHOICE = 160


def recognises(document: SourceDocument) -> bool:
    if not document.is_markdown:
        return False
    return document.is_in(PLACE) or _has_one_decision(document) or _is_pointed_to(document)


def folder_named_in(pointer: str) -> str:
    """Empty if there is no such file, or if it leads out of its own folder."""
    with suppress(OSError, RefusedError):
        top = os.path.dirname(pointer)
        folder = os.path.normpath(os.path.join(top, files.read(pointer).text.strip().replace("\\", "/")))
        if Path(folder).is_relative_to(top):
            return folder
    return ""


def read(documents: list[SourceDocument]) -> Iterator[SourceItem | Scaffolding]:
    decisions: list[FileRecord | Scaffolding] = []
    for document in documents:
        whole = outline.of(document)
        record = records.under_its_title(whole)
        if _is_a_log(document, record):
            yield from splitting.lessons_in(document, whole, document.item()._replace(tag="decision"))
        else:
            decisions.append(_read_file(document, record))
    yield from records.linked(decisions)


def _is_a_log(document: SourceDocument, record: SourceSection) -> bool:
    """Some projects keep all of their decisions in one file."""
    return not re.fullmatch(_NUMBERED, document.name) and shapes.has_a_heading_for_each_entry(record)


def _has_one_decision(document: SourceDocument) -> bool:
    prose = FENCE.sub("", document.text)
    return len(_DECISION.findall(prose)) == 1 and bool(_CONTEXT.search(prose))


def _is_pointed_to(document: SourceDocument) -> bool:
    folder = Path(document.path).parent
    pointers = [above / POINTER for above in folder.parents if (above / POINTER).is_file()]
    return any(folder_named_in(str(pointer)) == str(folder) for pointer in pointers)


def _read_file(document: SourceDocument, record: SourceSection) -> FileRecord | Scaffolding:
    if reason := scaffolding.why_no_record(document.name):
        return Scaffolding(document.source, 1, reason)
    record = _with_its_choice(record._replace(heading=record.heading or document.fields.text("title")))
    result = records.of_file(document, record, document.item()._replace(tag="decision"))
    if isinstance(result, Scaffolding):
        return result
    is_a_decision = result.status_text or re.fullmatch(_NUMBERED, document.name) or _DECISION.search(document.text)
    if not is_a_decision:
        return Scaffolding(document.source, 1, "it has no number, status or decision.")
    if result.status.force is status.Force.UNKNOWN:  # such as `pending` or `on hold`
        return result._replace(item=records.with_label(result.item, result.status.word))
    return result


def _with_its_choice(record: SourceSection) -> SourceSection:
    """MADR's title may name only the question. However the note is cut, no other option must pass for the answer."""
    outcomes = [section.text() for section in record.children if section.name.startswith("decision")]
    chosen = _CHOSEN.search("\n\n".join(outcomes))
    if not chosen:
        return record
    choice = _unquoted(" ".join(chosen["choice"].split()).strip("*_.,: "))
    children = [_with_others_marked(section, choice) for section in record.children]
    record = record._replace(children=children)
    is_in_the_title = _words(choice) <= _words(record.heading)
    if is_in_the_title or not record.heading or scaffolding.PLACEHOLDER.fullmatch(record.heading):
        return record
    return record._replace(heading=f"{record.heading} (chosen: {clipped(choice, _CHARS_OF_A_CHOICE)})")


def _unquoted(choice: str) -> str:
    """Several options keep their quotes, which tell them apart."""
    quoted = _IN_QUOTES.fullmatch(choice)
    if not quoted or len(re.findall(_QUOTATION, choice)) > 1:
        return choice
    return quoted[1].strip("*_.,: ")


def _with_others_marked(section: SourceSection, choice: str) -> SourceSection:
    """Only where it is plain which option was chosen."""
    if not _OVER_OPTIONS.fullmatch(section.name):
        return section
    chosen = [option for option in section.children if _words(option.heading) == _words(choice)]
    chosen = chosen or [option for option in section.children if _is_named_by(option, choice)]
    if len(chosen) != 1:
        return section
    options = []
    for option in section.children:
        if option is not chosen[0]:
            option = option._replace(heading=f"{option.heading} (not chosen)")
        options.append(option)
    return section._replace(children=options)


def _is_named_by(option: SourceSection, choice: str) -> bool:
    number = _OPTION_NUMBER.match(option.heading)
    if number and number[1].lower() in _OPTION_NUMBER.findall(choice.lower()):
        return True
    return _words(option.heading) <= _words(choice) or _words(choice) <= _words(option.heading)


def _words(text: str) -> set[str]:
    without_targets = LINK.sub(lambda link: link[0].partition("](")[0], text)
    return set(re.findall(r"\w+", without_targets.lower()))
