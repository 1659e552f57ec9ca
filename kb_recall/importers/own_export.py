"""Exporting KBs, and taking an export back in."""

from __future__ import annotations

import os
from functools import partial

from kb_recall.changes import create_feature, kb_files, privacy, target
from kb_recall.changes.plans import Edit, JournalAddition, Plan
from kb_recall.changes.purged import Purged
from kb_recall.errors import RefusedError
from kb_recall.importers import export_json, past_lines
from kb_recall.importers.export_json import ExportedJournal, ExportedKb
from kb_recall.importers.intake import A_PREFERENCE, Choices, Intake, check_storable
from kb_recall.importers.item import Skipped
from kb_recall.index.database import Index
from kb_recall.store import files, front_matter, journal, old_format, readme_merge
from kb_recall.store.home import JsonObject
from kb_recall.store.project import PERSONAL_KB, PRIVATE_KBS, STANDING_KBS, is_journal


def export(index: Index, slugs: list[str]) -> JsonObject:
    return export_json.as_json(index.project.name, [_exported_kb(index, slug) for slug in slugs])


def _exported_kb(index: Index, slug: str) -> ExportedKb:
    readme_path = index.project.readme_path(slug)
    text = kb_files.rewritable(readme_path).text
    if old_format.is_old_readme(text):
        raise RefusedError(old_format.ADVICE.format(readme_path))
    past_lines.remember(index.project, slug, text)
    folder = index.project.kb_folder(slug)
    journals = []
    for name in sorted(filter(is_journal, os.listdir(folder))):
        preamble, entries = journal.split(kb_files.rewritable(os.path.join(folder, name)).text)
        journals.append(ExportedJournal(journal.author_of(name), preamble, [journal.parse(each) for each in entries]))
    return ExportedKb(slug, text, journals)


class ExportIntake(Intake):
    """Each note returns to its own author's journal, with its id. READMEs are merged."""

    def __init__(self, index: Index, path: str, choices: Choices) -> None:
        super().__init__(index, ["a kb-recall export"])
        self._source = os.path.basename(path)
        self._choices = choices
        self._purged = Purged.ever_in(index)
        self._readmes: dict[str, str] = {}  # the export's text, by KB
        self._journals: dict[tuple[str, str], list[journal.Record]] = {}  # by KB and file name
        self._preambles: dict[tuple[str, str], str] = {}
        self._known_ids: dict[str, set[str]] = {}
        try:
            kbs = export_json.read(path)
            if choices.slug and len(kbs) != 1:
                raise RefusedError("--feature needs an export of one KB. Without it, each KB keeps its slug.")
            for kb in kbs:
                self._take(self._destination(kb.slug), kb)
        except export_json.DAMAGE as error:
            raise RefusedError(f"{path} is not a whole export ({type(error).__name__}). Export it again.") from None

    def _destination(self, exported_slug: str) -> str:
        if not self._choices.slug:
            return exported_slug
        chosen = target.existing_slug(self.index, self._choices.slug)
        if exported_slug in PRIVATE_KBS and chosen not in PRIVATE_KBS and not self._choices.share:
            self.kept_private["a personal KB"].add(self._source)
            return exported_slug
        return chosen

    def _take(self, slug: str, kb: ExportedKb) -> None:
        is_valid_slug = slug in STANDING_KBS or self.index.feature(slug) or create_feature.is_slug(slug)
        if not is_valid_slug:
            self.skipped.append(Skipped(self._source, 1, f"{slug[:80]!r} is not a valid slug"))
            return
        self.records.setdefault(slug, [])  # the report names it even if nothing in it is new
        self._take_readme(slug, kb)
        self._take_journals(slug, kb)

    def _take_journals(self, slug: str, kb: ExportedKb) -> None:
        preferences = {note.id for note in kb.notes if privacy.is_preference(note.text)}
        purged = self._purged_of(slug, kb)
        for author, preamble, records in kb.journals:
            name = journal.file_name(author)
            if self._is_storable(slug, preamble):
                self._preambles[slug, name] = preamble[: journal.first_entry(preamble)]
            for record in records:
                if purged.covers_record(record):
                    if isinstance(record, journal.NoteRecord):
                        self.purged += 1
                elif journal.subject(record) in preferences and not self._may_hold_preference(slug, record):
                    self.kept_private[A_PREFERENCE].add(self._source)
                    self._take_record(PERSONAL_KB, name, record)
                else:
                    self._take_record(slug, name, record)

    def _purged_of(self, slug: str, kb: ExportedKb) -> Purged:
        """A note with purged words counts as purged under any id, unless it has since been saved here again."""
        with_purged_words = {note.id for note in kb.notes if note.text.digest in self._purged.digests}
        return Purged({*self._purged.ids, *(with_purged_words - self._ids_in(slug))})

    def _may_hold_preference(self, slug: str, record: journal.Record) -> bool:
        """A shared KB may only if it has that note already."""
        return slug in PRIVATE_KBS or journal.subject(record) in self._ids_in(slug)

    def _take_readme(self, slug: str, kb: ExportedKb) -> None:
        project = self.index.project
        text = self._purged.out_of_readme(kb.readme)
        if slug != kb.slug:  # its name, branches and status are not this KB's
            body = "\n".join(text.split("\n")[front_matter.parse(text).end :])
            text = readme_merge.merge("", kb_files.readme_file(project, slug).text, body)
        if not self._is_storable(f"{slug}/README.md", text):
            return
        base = ""
        edit = self._readme_edit(slug, base, text)
        changes_our_readme = edit.file.text and edit.after != edit.file.text
        if changes_our_readme and not self._choices.restore:
            # With what ours once held as the base, what it has since lost stays out.
            lines_if_restored = set(edit.after.split("\n"))
            base = past_lines.common_base(project, slug, text)
            edit = self._readme_edit(slug, base, text)
            if not lines_if_restored.issubset(edit.after.split("\n")):
                self.newer_readmes.append(slug)
        if edit.after != edit.file.text:
            self._readmes[slug] = text
            self.readmes[slug] = edit

    def _take_record(self, slug: str, name: str, record: journal.Record) -> None:
        if record.id in self._ids_in(slug):
            if isinstance(record, journal.NoteRecord):
                self.known += 1
        elif self._is_storable(f"{slug}/{record.id}", str(record)):
            self._journals.setdefault((slug, name), []).append(record)
            self.records[slug].append(record)

    def _ids_in(self, slug: str) -> set[str]:
        if slug not in self._known_ids:
            self._known_ids[slug] = self.index.notes.record_ids(slug)
        return self._known_ids[slug]

    def _is_storable(self, place: str, text: str) -> bool:
        try:
            check_storable(self.index.project, place, text, files.MAX_FILE_BYTES)
        except RefusedError as refusal:
            self.skipped.append(Skipped(self._source, 1, str(refusal)))
            return False
        return True

    def _readme_edit(self, slug: str, base: str, text: str) -> Edit:
        file = kb_files.rewritable(self.index.project.readme_path(slug))
        return Edit(slug, file, readme_merge.merge(base, file.text, text))

    def plan(self) -> Plan:
        project = self.index.project
        additions = [
            JournalAddition(slug, records, name, self._preambles.get((slug, name), ""))
            for (slug, name), records in self._journals.items()
        ]
        remembering = [partial(past_lines.remember, project, slug, text) for slug, text in self._readmes.items()]
        return Plan(list(self.readmes.values()), additions, bookkeeping=remembering, can_be_undone=True)
