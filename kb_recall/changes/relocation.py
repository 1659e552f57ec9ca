"""Carrying records and README text from one KB to another, as a plan."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from kb_recall.changes import carried_items, kb_files
from kb_recall.changes.plans import Edit, Plan
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.store import journal, readme
from kb_recall.store.project import PRIVATE_KBS

# A detail of every carried record. Since it differs from move to move, no merge can take a record that has just come
# to a KB for the copy that a teammate has just taken out of it, and drop both.
_CARRIED_BY = "move"


class Relocation:
    """Holds the new text of each file. The files that gain are written first, so that a kill loses nothing."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._project = index.project
        self._edits: dict[tuple[str, str], Edit] = {}  # by slug and file name
        self._gaining: list[tuple[str, str]] = []

    def plan(self) -> Plan:
        order = dict.fromkeys([*self._gaining, *self._edits])
        return Plan([self._edits[key] for key in order if not self._edits[key].is_empty])

    def add_records(self, slug: str, journal_name: str, records: Sequence[journal.Record]) -> None:
        self._add_entries(slug, journal_name, [str(record) for record in records])

    def carry_records(self, source: str, destination: str, move_ids: Mapping[str, str]) -> None:
        """Each note, and each of its amendments, goes to the journal of the same name. So it keeps its author.

        `move_ids` has the id of each note's move. The record of a purge stays, since merges of its journal need it.
        What teammates wrote of a note that becomes personal is copied, since it is not ours to remove.
        """
        for name in self._index.notes.journals_naming(move_ids, source):
            edit = self._journal(source, name)
            preamble, entries = journal.split(edit.after)
            kept = []
            carried = []
            for entry in entries:
                record = journal.parse(entry)
                if journal.subject(record) in move_ids and not journal.is_purge(record):
                    carried.append(_as_carried(entry, record, move_ids[journal.subject(record)]))
                else:
                    kept.append(entry)
            self._add_entries(destination, name, carried)
            if not leaves_the_team(source, destination) or name == kb_files.own_journal_name(self._project):
                self._rewrite_journal(edit, preamble, kept)

    def drop_records(self, slug: str, journal_name: str, is_dropped: Callable[[journal.Record], bool]) -> None:
        edit = self._journal(slug, journal_name)
        preamble, entries = journal.split(edit.after)
        self._rewrite_journal(edit, preamble, [entry for entry in entries if not is_dropped(journal.parse(entry))])

    def carry_items(self, source: str, destination: str, is_carried: Callable[[readme.Item], bool]) -> None:
        """Each goes to the section, and the subheading, that it stood under."""
        text = self.readme_text(source)
        found = [each for each in carried_items.of(text) if is_carried(each.item)]
        if found:
            self.set_readme(destination, carried_items.added(self.readme_text(destination), found), gains=True)
            self.set_readme(source, readme.without_items(text, [each.item for each in found]))

    def readme_text(self, slug: str) -> str:
        return self._readme(slug).after

    def set_readme(self, slug: str, text: str, *, gains: bool = False) -> None:
        edit = self._readme(slug)
        self._edits[slug, edit.name] = edit._replace(after=text)
        if gains:
            self._gaining.append((slug, edit.name))

    def _readme(self, slug: str) -> Edit:
        if edit := self._edits.get((slug, "README.md")):
            return edit
        file = kb_files.readme_file(self._project, slug)
        return Edit(slug, file, file.text)

    def _journal(self, slug: str, name: str) -> Edit:
        if edit := self._edits.get((slug, name)):
            return edit
        file = kb_files.journal_file(self._project, slug, name)
        return Edit(slug, file, file.text)

    def _add_entries(self, slug: str, name: str, entries: list[str]) -> None:
        """They take the place of any copies that the journal has already."""
        if not entries:
            return
        edit = self._journal(slug, name)
        start = edit.after or kb_files.blank_journal(self._project, slug, name)
        preamble, present = journal.split(start)
        arriving = set(map(_identity, entries))
        others = [entry for entry in present if _identity(entry) not in arriving]
        spaced = [entry.rstrip() + "\n\n" for entry in entries]
        if not others:
            spaced[-1] = spaced[-1].removesuffix("\n")
        self._rewrite_journal(edit, journal.prepend(preamble, []), spaced + others)
        self._gaining.append((slug, name))

    def _rewrite_journal(self, edit: Edit, preamble: str, entries: list[str]) -> None:
        text = preamble + "".join(entries)
        if len(journal.split(text)[1]) != len(entries):  # under a note of 0.3.0's, a plain bullet is part of the body
            raise RefusedError(
                f"Nothing was moved: two notes in {edit.file.path} would run together. "
                "Give each note that was typed there a tag or a date."
            )
        self._edits[edit.slug, edit.name] = edit._replace(after=text)


def leaves_the_team(source: str, destination: str) -> bool:
    return source not in PRIVATE_KBS and destination in PRIVATE_KBS


def _as_carried(entry: str, record: journal.Record, move_id: str) -> str:
    """An entry that could not be read in full goes as it was typed."""
    if isinstance(record, journal.NoteRecord) and record.problem:
        return entry
    return str(record._replace(details={**record.details, _CARRIED_BY: move_id}))


def _identity(entry: str) -> tuple[str, str]:
    """Another wording of a note is no copy of it."""
    record = journal.parse(entry)
    if isinstance(record, journal.NoteRecord):
        return record.id, record.text.digest
    return record.id, ""
