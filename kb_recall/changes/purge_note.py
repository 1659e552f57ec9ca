"""Purging: taking a note's text out of every journal and README. A record of its id stops it from coming back."""

from __future__ import annotations

from typing import NamedTuple

from kb_recall.changes import journal_records, kb_files, retire_note
from kb_recall.changes.plans import Edit, Plan
from kb_recall.changes.purged import Purged
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.store import journal
from kb_recall.store.note import RETIRING
from kb_recall.store.project import PROJECT_KB


class Purge(NamedTuple):
    plan: Plan
    note: Note


def plan_purge(index: Index, note_id: str, *, force: bool) -> Purge:
    index.refresh()
    note = lookup.note(index, note_id)
    if not force:
        retire_note.refuse_if_golden(note)
    if note.file != kb_files.own_journal_name(index.project):
        raise RefusedError(f"Only its author, {note.author}, can purge {note.id}. Without --purge it is retired.")
    retires = [link.target for link in index.links.outgoing(note.row) if link.kind in RETIRING]
    details = journal_records.without_empty({"retires": retires})
    purged = Purged({note.id}, {note.digest})
    edits = _readmes_without(index, purged)
    for slug in dict.fromkeys(copy.slug for copy in index.notes.copies_of(note)):  # an import may have made some
        edits += _journals_without(index, slug, purged, journal_records.amendment(index, note, "purge", details))
    return Purge(Plan(edits), note)


def plan_removal_of_copies(index: Index, purged: Purged) -> Plan:
    """A teammate may have promoted or amended a note before its purge reached them."""
    edits = _readmes_without(index, purged)
    for (slug, name), ids in index.amendments.remains_of_purged().items():
        edits.append(_journal_without(index, slug, name, Purged(ids)))
    return Plan(edits)


def _readmes_without(index: Index, purged: Purged) -> list[Edit]:
    slugs = index.items.slugs_holding(purged.ids, purged.digests)
    if purged.digests and PROJECT_KB not in slugs and index.feature(PROJECT_KB):
        slugs.append(PROJECT_KB)  # a finished feature's copy has other words before it, and so another digest
    edits = []
    for slug in slugs:
        file = kb_files.readme_file(index.project, slug)
        edits.append(Edit(slug, file, purged.out_of_readme(file.text)))
    return edits


def _journals_without(index: Index, slug: str, purged: Purged, record: journal.Amendment) -> list[Edit]:
    """The user's own journal also gains `record`."""
    own_name = kb_files.own_journal_name(index.project)
    own = _journal_without(index, slug, own_name, purged)
    edits = [own._replace(after=journal.prepend(own.after, [record]))]
    for name in index.notes.journals_naming(record.target, slug):
        if name != own_name:
            edits.append(_journal_without(index, slug, name, purged))
    return edits


def _journal_without(index: Index, slug: str, name: str, purged: Purged) -> Edit:
    file = kb_files.journal_file(index.project, slug, name)
    return Edit(slug, file, purged.out_of_journal(file.text))
