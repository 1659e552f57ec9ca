"""Our own export: JSON that holds every README, note and amendment, and reading it back."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from kb_recall.changes import features, privacy, retire_note, writing
from kb_recall.changes.plans import Edit, Plan, apply
from kb_recall.changes.purged import Purged
from kb_recall.errors import RefusedError
from kb_recall.importers import past_lines
from kb_recall.importers.importing import A_PREFERENCE, Choices, Intake
from kb_recall.importers.item import Skipped
from kb_recall.index.database import Index
from kb_recall.store import files, front_matter, journal, old_format, readme_merge
from kb_recall.store.note import NoteText
from kb_recall.store.project import PERSONAL_KB, PRIVATE_KBS, STANDING_KBS, is_journal

KEY, VERSION = "kb-recall-export", 1


def export(index: Index, kbs: list[str]) -> dict[str, Any]:
    return {KEY: VERSION, "project": index.project.name, "features": [_exported_kb(index, kb) for kb in kbs]}


def _exported_kb(index: Index, kb: str) -> dict[str, Any]:
    folder = index.project.kb_folder(kb)
    text = writing.rewritable(index.project.readme_path(kb)).text
    if old_format.is_old_readme(text):
        raise RefusedError(old_format.ADVICE.format(index.project.readme_path(kb)))
    past_lines.remember(index.project, kb, text)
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

    def __init__(self, index: Index, path: str, choices: Choices) -> None:
        super().__init__(index, ["a kb-recall export"])
        self._source = os.path.basename(path)
        self._choices = choices
        self._purged = Purged.ever_in(index)
        self._readmes: dict[str, tuple[str, str]] = {}  # by KB: the base of the merge, and the export's text
        self._journals: dict[tuple[str, str], list[journal.Record]] = {}  # by KB and file name
        self._preambles: dict[tuple[str, str], str] = {}
        self._known_ids: dict[str, set[str]] = {}
        try:
            data = json.loads(files.read(path).text)
            if data[KEY] != VERSION:
                raise RefusedError(f"{path} is in a format that this release does not know. Upgrade kb-recall.")
            if choices.slug and len(data["features"]) != 1:
                raise RefusedError("--feature needs an export of one KB. Without it, each KB keeps its slug.")
            for kb in data["features"]:
                self._take(self._destination(kb["slug"]), kb)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise RefusedError(f"{path} is not a whole export ({type(error).__name__}). Export it again.") from None

    def _destination(self, exported_kb: str) -> str:
        if not self._choices.slug:
            return exported_kb
        chosen = features.target_kb(self.index, self._choices.slug)
        if exported_kb in PRIVATE_KBS and chosen not in PRIVATE_KBS and not self._choices.share:
            self.kept_private["a personal KB"].add(self._source)
            return exported_kb
        return chosen

    def _take(self, kb: str, data: dict[str, Any]) -> None:
        if not (kb in STANDING_KBS or self.index.feature(kb) or features.is_slug(kb)):
            self.skipped.append(Skipped(self._source, 1, f"{kb[:80]!r} is not a valid slug"))
            return
        self._take_readme(kb, data)
        journals = [(each, list(map(_imported_record, each["entries"]))) for each in data["journals"]]
        notes = [record for _, records in journals for record in records if isinstance(record, journal.NoteRecord)]
        preferences = {note.id for note in notes if privacy.is_preference(note.text)}
        purged_words = {note.id for note in notes if note.text.digest in self._purged.digests}
        saved_again = purged_words & self._ids_in(kb)
        purged = Purged({*self._purged.ids, *(purged_words - saved_again)})
        for each, records in journals:
            name = journal.file_name(each["author"])
            if self._is_storable(kb, each["preamble"]):
                self._preambles[kb, name] = journal.split(each["preamble"])[0]
            for record in records:
                if purged.covers_record(record):
                    self.purged += isinstance(record, journal.NoteRecord)
                elif journal.subject(record) in preferences and not self._may_hold_preference(kb, record):
                    self.kept_private[A_PREFERENCE].add(self._source)
                    self._take_record(PERSONAL_KB, name, record)
                else:
                    self._take_record(kb, name, record)

    def _may_hold_preference(self, kb: str, record: journal.Record) -> bool:
        """A shared KB may only if it has that note already."""
        return kb in PRIVATE_KBS or journal.subject(record) in self._ids_in(kb)

    def _take_readme(self, kb: str, data: dict[str, Any]) -> None:
        project = self.index.project
        text = self._purged.out_of_readme(files.plain_newlines(data["readme"]))
        if kb != data["slug"]:  # its name, branches and status are not this KB's
            body = "\n".join(text.split("\n")[front_matter.parse(text).end :])
            text = readme_merge.merge("", writing.readme_file(project, kb).text, body)
        if not self._is_storable(f"{kb}/README.md", text):
            return
        base = ""
        edit = with_everything = self._readme_edit(kb, base, text)
        if edit.file.text and edit.after != edit.file.text and not self._choices.restore:
            base = past_lines.common_base(project, kb, text)
            edit = self._readme_edit(kb, base, text)
        if set(with_everything.after.split("\n")) - set(edit.after.split("\n")):
            self.newer_readmes.append(kb)
        if edit.after != edit.file.text:
            self._readmes[kb] = base, text
            self.readmes[kb] = edit

    def _take_record(self, kb: str, name: str, record: journal.Record) -> None:
        if record.id in self._ids_in(kb):
            self.known += isinstance(record, journal.NoteRecord)
        elif self._is_storable(f"{kb}/{record.id}", str(record)):
            self._journals.setdefault((kb, name), []).append(record)
            self.records[kb].append(record)

    def _ids_in(self, kb: str) -> set[str]:
        if kb not in self._known_ids:
            self._known_ids[kb] = self.index.notes.record_ids(kb)
        return self._known_ids[kb]

    def _is_storable(self, place: str, text: str) -> bool:
        try:
            self._check_storable(place, text, files.MAX_FILE_BYTES)
        except RefusedError as refusal:
            self.skipped.append(Skipped(self._source, 1, str(refusal)))
            return False
        return True

    def _readme_edit(self, kb: str, base: str, text: str) -> Edit:
        file = writing.rewritable(self.index.project.readme_path(kb))
        return Edit(kb, file, readme_merge.merge(base, file.text, text))

    def write(self) -> None:
        project = self.index.project
        with writing.writing(self.index):
            edits = [self._readme_edit(kb, base, text) for kb, (base, text) in self._readmes.items()]
            for (kb, name), records in self._journals.items():
                file = writing.rewritable(os.path.join(project.kb_folder(kb), name))
                start = file.text or self._preambles.get((kb, name), "")
                edits.append(Edit(kb, file, journal.prepend(start, records)))
            apply(self.index, Plan("", edits))
            for kb, (_, text) in self._readmes.items():
                past_lines.remember(project, kb, text)
            retire_note.remove_purged_copies(self.index)  # the export may have brought a purge


def _imported_record(entry: dict[str, Any]) -> journal.Record:
    """Raises ValueError for what we would not have written."""
    record: journal.Record
    if "target" in entry:
        record = journal.Amendment(**entry)
        words = [record.target, record.kind]
    else:
        links = tuple((kind, target) for kind, target in entry["links"])
        text = NoteText(entry["tag"], entry["title"], files.plain_newlines(entry["body"]), links)
        record = journal.NoteRecord(entry["id"], entry["date"], text, dict(entry["details"]))
        words = [text.tag, text.title, *(part for link in links for part in link)]
    if re.search(r"[\r\n]", "".join([record.id, record.date, *words])):
        raise ValueError("a line break outside a body")
    return record
