"""Which record replaces which, where either of the two says so."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from kb_recall.importers import status
from kb_recall.importers.item import SourceItem
from kb_recall.importers.outline import SourceSection
from kb_recall.importers.source_document import SourceDocument
from kb_recall.importers.text_blocks import LINK

_NEWER = re.compile(rf"(?:{status.SUPERSEDED}|deprecated|obsoleted)[ _-]?(?:by|in favou?r of)\b(.*)", re.IGNORECASE)
_OLDER = re.compile(
    r"(?:^|[,;(|.] ?)[-*+>_| ]{0,8}+(?:this (?:adr|decision|record) )?(?:super[sc]edes|replaces)\b(.*)",
    re.IGNORECASE | re.MULTILINE,
)
_REFERENCE = re.compile(
    rf"(?:[\s*_`\"':|,&]|and\b|\[(?![^\[\]]*\]\()|\](?!\())*+"
    rf"(?:{LINK.pattern}|(?P<name>[\w./-]+\.md|\d+-[^\W\d][\w-]*)"
    r"|(?:(?:adr|decision)[ #-]*|(?=0)|(?=\d+ *(?:$|[^\w ]|and\b)))(?P<number>\d{1,8})\b(?!-\d))",
    re.IGNORECASE,
)
_OVER_RELATIONS = re.compile(r"decision(?! drivers)|consequences|links|meta|more information|notes|references|relat")
_IN_PART = re.compile(
    r"\b(?:parts?|partly|partial|partially|sections?|portions?)\b|\bonly\W*$|\d['’]s\b", re.IGNORECASE
)
_NUMBER_OF_A_FILE = re.compile(r"(?:[a-z]{1,5}[-_ ]?)?(\d+)(?!\d|-\d\d-\d\d)", re.IGNORECASE)


class FileRecord(NamedTuple):
    """A file that is one note."""

    document: SourceDocument
    item: SourceItem
    status: status.RecordStatus
    status_text: str
    record: SourceSection


def linked(files: list[FileRecord]) -> Iterator[SourceItem]:
    """Their items, each retired in favour of its successor if it has one."""
    names = _Names()
    claims: dict[str, str] = {}  # the newer record's source, by the older one's
    for file in files:
        if _can_replace(file):
            for older in _older_ones(file, names):
                claims[older] = file.item.source
    for file in files:
        item = file.item
        newer = _newer_one(file, names) or claims.get(item.source, "")
        is_kept_in_part = file.status.force is status.Force.PARTLY_RETIRED
        if newer and newer != item.source and not is_kept_in_part:
            item = item._replace(retired=True, replaced_by=newer)
        yield item


def _can_replace(file: FileRecord) -> bool:
    """What is only proposed, or was rejected, replaces nothing."""
    was_superseded = re.match(status.SUPERSEDED, file.status.word.lower())
    return bool(was_superseded) or file.status.force in (status.Force.IN_FORCE, status.Force.PARTLY_RETIRED)


def _older_ones(file: FileRecord, names: _Names) -> Iterator[str]:
    document = file.document
    claims = [*document.fields.items("supersedes"), *_OLDER.findall(_about_itself(file))]
    for claim in claims:
        if not _IN_PART.search(LINK.sub("", claim)):
            yield from names.sources_in(claim, document)


def _about_itself(file: FileRecord) -> str:
    """Its context and its options may speak of what other records replace, or of what this one might have."""
    sections = [section for section in file.record.children if _OVER_RELATIONS.match(section.name)]
    blocks = [block for section in [file.record, *sections] for block in section.blocks if not block.is_code]
    return "\n".join([file.status_text, *(block.text for block in blocks)])


def _newer_one(file: FileRecord, names: _Names) -> str:
    """A record that is not marked as retired may still speak of something in it that was replaced."""
    if not file.item.retired:
        return ""
    for claim in _NEWER.findall(_about_itself(file)):
        for source in names.sources_in(claim, file.document):
            return source
    return ""


class _Names:
    """Finds a record by a link, by its file's name or by its number."""

    def __init__(self) -> None:
        self._by_folder: dict[str, dict[int, list[str]]] = {}

    def sources_in(self, text: str, document: SourceDocument) -> Iterator[str]:
        """Those of the references that `text` opens with."""
        at = 0
        while reference := _REFERENCE.match(text, at):
            at = reference.end()
            if name := self._file_name(reference, os.path.dirname(document.path)):
                yield posixpath.normpath(posixpath.join(posixpath.dirname(document.source), name))

    def _file_name(self, reference: re.Match[str], folder: str) -> str:
        if reference["number"]:
            return self._numbered(folder, int(reference["number"]))
        path = unquote(reference["target"] or reference["name"] or "").partition("#")[0].removesuffix(".md") + ".md"
        for name in (path, posixpath.basename(path)):
            if os.path.isfile(os.path.join(folder, name)):
                return name
        return ""

    def _numbered(self, folder: str, number: int) -> str:
        """Empty if two files have that number."""
        if folder not in self._by_folder:
            self._by_folder[folder] = _names_by_number(folder)
        names = self._by_folder[folder].get(number, [])
        if len(names) == 1:
            return names[0]
        return ""


def _names_by_number(folder: str) -> dict[int, list[str]]:
    names: dict[int, list[str]] = {}
    for name in os.listdir(folder):
        number = _NUMBER_OF_A_FILE.match(name)
        if number and name.lower().endswith(".md"):
            names.setdefault(int(number[1]), []).append(name)
    return names
