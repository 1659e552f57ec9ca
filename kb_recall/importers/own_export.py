"""Our own export: JSON that holds every README, note and amendment, and reading it back."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from kb_recall.curation import features, writing
from kb_recall.curation.plans import Edit, Plan, apply
from kb_recall.errors import RefusedError
from kb_recall.importers.importing import Intake
from kb_recall.importers.item import Skipped
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.store import files, front_matter, journal, legacy, readme, readme_merge
from kb_recall.store.note import NoteText
from kb_recall.store.project import STANDING_KBS, is_journal

KEY, VERSION = "kb-recall-export", 1


def export(index: Index, kbs: list[str]) -> dict[str, Any]:
    return {KEY: VERSION, "project": index.project.name, "features": [_exported_kb(index, kb) for kb in kbs]}


def _exported_kb(index: Index, kb: str) -> dict[str, Any]:
    folder = index.project.kb_folder(kb)
    text = writing.rewritable(index.project.readme_path(kb)).text
    if legacy.is_old_readme(text):
        text = legacy.converted(text, kb, legacy.index_rows(index.project).get(kb, {}))
    journals = []
    for name in sorted(filter(is_journal, os.listdir(folder))):
        preamble, entries = journal.split(writing.rewritable(os.path.join(folder, name)).text)
        records = [_exported_record(journal.parse(entry)) for entry in entries]
        journals.append({"author": journal.author_of(name), "preamble": preamble, "entries": records})
    return {"slug": kb, "readme": text, "journals": journals}


def _exported_record(record: journal.Record) -> dict[str, Any]:
    if isinstance(record, journal.Amendment):
        return record._asdict()
    return {"id": record.id, "date": record.date, **record.text._asdict(), "details": record.details}


def is_export(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        start = file.read(200).removeprefix(files.BOM.encode()).lstrip()
    return start.startswith(b"{") and f'"{KEY}"' in files.read(path).text


class ExportIntake(Intake):
    """Each note returns to its own author's journal, with its id. READMEs are merged."""

    def __init__(self, index: Index, path: str, slug: str) -> None:
        super().__init__(index, ["a kb-recall export"])
        self._source = os.path.basename(path)
        self._readmes: dict[str, str] = {}
        self._journals: list[tuple[str, str, str, list[journal.Record]]] = []
        try:
            data = json.loads(files.read(path).text)
            if data[KEY] != VERSION:
                raise RefusedError(f"{path} is in a format that this release does not know. Upgrade kb-recall.")
            if slug and len(data["features"]) != 1:
                raise RefusedError("--feature needs an export of one KB. Without it, each KB keeps its slug.")
            for kb in data["features"]:
                self._take(features.target_kb(index, slug) if slug else kb["slug"], kb)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise RefusedError(f"{path} is not a whole export ({type(error).__name__}). Export it again.") from None

    def _take(self, kb: str, data: dict[str, Any]) -> None:
        if not (kb in STANDING_KBS or self.index.feature(kb) or features.is_slug(kb)):
            self.skipped.append(Skipped(self._source, 1, f"{kb[:80]!r} is not a valid slug"))
            return
        text = readme.without_promoted(files.plain_newlines(data["readme"]), lookup.purged_ids(self.index))
        if kb != data["slug"]:  # its name, branches and status are not this KB's
            body = "\n".join(text.split("\n")[front_matter.parse(text).end :])
            text = readme_merge.merge("", writing.readme_file(self.index.project, kb).text, body)
        if self._is_storable(f"{kb}/README.md", text) and (edit := self._readme_edit(kb, text)).after != edit.file.text:
            self._readmes[kb], self.readmes[kb] = text, edit
        stored = "SELECT id FROM entries WHERE kb = ?1 AND section = '' UNION SELECT id FROM amendments WHERE kb = ?1"
        purged = " UNION SELECT target FROM amendments WHERE kb = ?1 AND kind = 'purge'"
        known = {each for (each,) in self.index.query(stored + purged, kb)}
        for each in data["journals"]:
            records = list(self._new_records(kb, each["entries"], known))
            preamble = journal.split(each["preamble"])[0] if self._is_storable(kb, each["preamble"]) else ""
            self._journals.append((kb, journal.file_name(each["author"]), preamble, records))
            self.records[kb] += records

    def _new_records(self, kb: str, entries: list[dict[str, Any]], known: set[str]) -> Iterator[journal.Record]:
        for entry in entries:
            record = _imported_record(entry)
            if record.id in known:
                self.known += isinstance(record, journal.Note)
            elif self._is_storable(f"{kb}/{record.id}", str(record)):
                yield record

    def _is_storable(self, place: str, text: str) -> bool:
        try:
            self._check_storable(place, text, files.MAX_FILE_BYTES)
        except RefusedError as refusal:
            self.skipped.append(Skipped(self._source, 1, str(refusal)))
            return False
        return True

    def _readme_edit(self, kb: str, text: str) -> Edit:
        file = writing.rewritable(self.index.project.readme_path(kb))
        return Edit(kb, file, readme_merge.merge("", file.text, text))

    def write(self) -> None:
        with writing.writing(self.index):
            edits = [self._readme_edit(kb, text) for kb, text in self._readmes.items()]
            for kb, name, preamble, records in self._journals:
                if records:
                    file = writing.rewritable(os.path.join(self.index.project.kb_folder(kb), name))
                    edits.append(Edit(kb, file, journal.prepend(file.text or preamble, records)))
            apply(self.index, Plan("", edits))


def _imported_record(entry: dict[str, Any]) -> journal.Record:
    """Raises ValueError for what we would not have written."""
    record: journal.Record
    if "target" in entry:
        record = journal.Amendment(**entry)
        words = [record.target, record.kind]
    else:
        links = tuple((kind, target) for kind, target in entry["links"])
        text = NoteText(entry["tag"], entry["title"], files.plain_newlines(entry["body"]), links)
        record = journal.Note(entry["id"], entry["date"], text, dict(entry["details"]))
        words = [text.tag, text.title, *(part for link in links for part in link)]
    if re.search(r"[\r\n]", "".join([record.id, record.date, *words])):
        raise ValueError("a line break outside a body")
    return record
