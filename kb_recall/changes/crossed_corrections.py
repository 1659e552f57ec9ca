"""Corrections that teammates made before they knew of each other's, and that together would lose something.

Like the plans of `strays`, each depends only on the files.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from functools import partial

from kb_recall.changes.plans import Plan
from kb_recall.changes.relocation import Relocation
from kb_recall.index.database import Index
from kb_recall.index.note_details import texts
from kb_recall.index.queries.amendments import Amended
from kb_recall.index.records import Note
from kb_recall.store import journal
from kb_recall.store.project import PRIVATE_KBS


def planners(index: Index) -> Iterator[Callable[[], Plan]]:
    for merge in _merges_that_close_a_circle(index):
        yield partial(_plan_dropping, index, merge)
    tried: set[str] = set()
    while missed := [each for each in _missed_trigger_edits(index) if _derived_id(*each) not in tried]:
        for edit, rewording in missed:
            tried.add(_derived_id(edit, rewording))
            yield partial(_plan_repeating, index, edit, rewording)


def _merges_that_close_a_circle(index: Index) -> list[Amended]:
    """Notes that were merged into each other would all be retired. The earlier merges hold."""
    merged_into: dict[str, str] = {}
    closing = []
    for merge in index.amendments.merges():
        survivor = texts(merge.details["into"])[0]
        while survivor in merged_into:
            survivor = merged_into[survivor]
        if survivor == merge.target:
            closing.append(merge)
        else:
            merged_into.setdefault(merge.target, survivor)
    return closing


def _plan_dropping(index: Index, merge: Amended) -> Plan:
    relocation = Relocation(index)
    for slug, journal_name in index.amendments.places_of(merge):
        relocation.drop_records(slug, journal_name, lambda record: record.id == merge.id)
    return relocation.plan()


def _missed_trigger_edits(index: Index) -> Iterator[tuple[Amended, Note]]:
    """Each change of a note's triggers that its rewording does not have, with that rewording."""
    for edit in index.amendments.trigger_edits_of_superseded():
        for _, note in index.notes.superseding([edit.target]):
            is_rewording = bool(note.details.editor) and (note.slug in PRIVATE_KBS) == (edit.slug in PRIVATE_KBS)
            if not is_rewording or edit.id in texts(note.stored_details.get("includes")):
                continue
            if _derived_id(edit, note) not in index.amendments.ids_of_edits(note.id, note.slug):
                yield edit, note


def _derived_id(edit: Amended, rewording: Note) -> str:
    return hashlib.blake2b(f"{edit.id} {rewording.id}".encode(), digest_size=4).hexdigest()


def _plan_repeating(index: Index, edit: Amended, rewording: Note) -> Plan:
    record_id = _derived_id(edit, rewording)
    record = journal.Amendment(record_id, rewording.date, rewording.id, edit.kind, dict(edit.details))
    _, journal_name = index.amendments.places_of(edit)[0]
    relocation = Relocation(index)
    relocation.add_records(rewording.slug, journal_name, [record])
    return relocation.plan()
