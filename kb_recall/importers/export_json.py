"""The JSON of our own export, which holds every README, note and amendment."""

from __future__ import annotations

import json
import os
import re
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.store import files, journal
from kb_recall.store.home import JsonObject
from kb_recall.store.note import NoteText

KEY = "kb-recall-export"
VERSION = 1
# What reading or using an export raises if a part is missing, or is of the wrong type.
DAMAGE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class ExportedJournal(NamedTuple):
    author: str
    preamble: str
    records: list[journal.Record]


class ExportedKb(NamedTuple):
    slug: str
    readme: str
    journals: list[ExportedJournal]

    @property
    def notes(self) -> list[journal.NoteRecord]:
        records = [record for each in self.journals for record in each.records]
        return [record for record in records if isinstance(record, journal.NoteRecord)]


def is_export(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        start = file.read(200).removeprefix(files.BOM.encode()).lstrip()
    return start.startswith(b"{") and f'"{KEY}"' in files.read(path).text


def as_json(project_name: str, kbs: list[ExportedKb]) -> JsonObject:
    return {KEY: VERSION, "project": project_name, "features": [_kb_as_json(kb) for kb in kbs]}


def _kb_as_json(kb: ExportedKb) -> JsonObject:
    journals = [
        {"author": author, "preamble": preamble, "entries": [_record_as_json(record) for record in records]}
        for author, preamble, records in kb.journals
    ]
    return {"slug": kb.slug, "readme": kb.readme, "journals": journals}


def _record_as_json(record: journal.Record) -> JsonObject:
    if isinstance(record, journal.Amendment):
        return record._asdict()
    return {"id": record.id, "date": record.date, **record.text._asdict(), "details": record.details}


def read(path: str) -> list[ExportedKb]:
    """Raises one of `DAMAGE` for what we would not have written."""
    data = json.loads(files.read(path).text)
    if data[KEY] != VERSION:
        raise RefusedError(f"{path} is in a format that this release does not know. Upgrade kb-recall.")
    return [_read_kb(kb) for kb in data["features"]]


def _read_kb(kb: JsonObject) -> ExportedKb:
    journals = [
        ExportedJournal(each["author"], each["preamble"], [_read_record(entry) for entry in each["entries"]])
        for each in kb["journals"]
    ]
    return ExportedKb(kb["slug"], files.plain_newlines(kb["readme"]), journals)


def _read_record(entry: JsonObject) -> journal.Record:
    if "target" in entry:
        amendment = journal.Amendment(**entry)
        _require_one_line(amendment.id, amendment.date, amendment.target, amendment.kind)
        return amendment
    links = tuple((kind, target) for kind, target in entry["links"])
    _require_one_line(entry["id"], entry["date"], entry["tag"], entry["title"])
    for kind, target in links:
        _require_one_line(kind, target)
    text = NoteText(entry["tag"], entry["title"], files.plain_newlines(entry["body"]), links)
    return journal.NoteRecord(entry["id"], entry["date"], text, dict(entry["details"]))


def _require_one_line(*texts: str) -> None:
    """Or the text could pass for another entry of the journal."""
    if re.search(r"[\r\n]", "".join(texts)):
        raise ValueError("a line break outside a body")
