"""Purging: taking a note's text out of every journal and README. A record of its id stops it from coming back."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kb_recall.changes import journal_records, kb_files, retire_note
from kb_recall.changes.plans import Edit, Plan
from kb_recall.changes.purged import Purged
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.provenance import Provenance, record_mark
from kb_recall.index.records import FORGOTTEN, Note
from kb_recall.store import journal
from kb_recall.store.note import RETIRING
from kb_recall.store.project import PROJECT_KB


class Purge(NamedTuple):
    plan: Plan
    notes: list[Note]


def plan_purge(index: Index, note_ids: Sequence[str], *, force: bool) -> Purge:
    """All of them, or none if one is refused."""
    index.refresh()
    notes = list({note.row: note for note in (lookup.note(index, each) for each in note_ids)}.values())
    records: dict[str, list[journal.Amendment]] = defaultdict(list)  # by slug
    for note in notes:
        _check_purgeable(index, note, force=force)
        for slug in dict.fromkeys(copy.slug for copy in index.notes.copies_of(note)):  # an import may have made some
            records[slug].append(_record_of_purge(index, note))
    edits = _readmes_without(index, Purged({note.id for note in notes}, {note.digest for note in notes}))
    for slug, own_records in records.items():
        edits += _journals_without(index, slug, own_records)
    return Purge(Plan(edits), notes)


def _check_purgeable(index: Index, note: Note, *, force: bool) -> None:
    if not force:
        retire_note.refuse_if_golden(note)
    if note.file != kb_files.own_journal_name(index.project):
        writer = f"editor, {note.details.editor}" if note.details.editor else f"author, {note.author}"
        raise RefusedError(f"Only its {writer}, can purge {note.id}. Without --purge it is retired.")


def _record_of_purge(index: Index, note: Note) -> journal.Amendment:
    retires = [link.target for link in index.links.outgoing(note.row) if link.kind in RETIRING]
    details = journal_records.without_empty({"retires": retires, "record": _imported_record(note)})
    return journal_records.amendment(index, note, "purge", details)


def _imported_record(note: Note) -> str:
    """Empty for a wording that was replaced, since the record's later ones are still wanted."""
    provenance = Provenance.of(json.loads(note.details_json))
    if not provenance or not provenance.record or note.retired not in (None, FORGOTTEN):
        return ""
    return record_mark(provenance.root, note.details.source, provenance.record)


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


def _journals_without(index: Index, slug: str, records: list[journal.Amendment]) -> list[Edit]:
    """The user's own journal also gains the `records` of the purges."""
    purged = Purged({record.target for record in records})
    own_name = kb_files.own_journal_name(index.project)
    own = _journal_without(index, slug, own_name, purged)
    edits = [own._replace(after=journal.prepend(own.after, list(records)))]
    for name in index.notes.journals_naming(purged.ids, slug):
        if name != own_name:
            edits.append(_journal_without(index, slug, name, purged))
    return edits


def _journal_without(index: Index, slug: str, name: str, purged: Purged) -> Edit:
    file = kb_files.journal_file(index.project, slug, name)
    return Edit(slug, file, purged.out_of_journal(file.text))
