"""A purge's record is part of a KB's history, which may be replaced by an older one. So this machine keeps a copy."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import NamedTuple

from kb_recall.changes import kb_files
from kb_recall.changes.plans import JournalAddition, Plan
from kb_recall.index.database import Index
from kb_recall.index.queries.amendments import PlacedPurge
from kb_recall.store import journal, marks
from kb_recall.store.project import PRIVATE_KBS, Project

_MARKS = "known-purges"


class _KnownPurge(NamedTuple):
    place: PlacedPurge
    entry: str  # the record, as its journal had it


def ids(index: Index) -> set[str]:
    """Of the notes that are purged, whether or not a journal still says so."""
    return index.amendments.purged_ids() | {known.place.target for known in _read(index.project)}


def remember(index: Index) -> None:
    """Only a purge in the note's own journal removes it. Any other must remain possible to take back."""
    project = index.project
    known = {each.place for each in _read(project)}
    new = {place for place in index.amendments.placed_purges() - known if place.slug not in PRIVATE_KBS}
    still_there = {note.id for note in index.notes.with_ids(place.target for place in new)}
    new = {place for place in new if place.target not in still_there}
    for slug, name in {(place.slug, place.journal_name) for place in new}:
        _, entries = journal.split(kb_files.journal_file(project, slug, name).text)
        for entry in entries:
            record = journal.parse(entry)
            place = PlacedPurge(slug, name, journal.subject(record))
            if journal.is_purge(record) and place in new:
                marks.append(project.state(_MARKS), json.dumps([*place, entry]) + "\n")


def plan_lost_records(index: Index) -> Plan:
    """Puts each back beside its note if that has returned, and otherwise where it stood, if that journal is left."""
    known = _read(index.project)
    recorded = index.amendments.placed_purges()
    recorded_ids = {place.target for place in recorded}
    returned = index.notes.with_ids({each.place.target for each in known})
    entries: dict[PlacedPurge, str] = {}
    for place, entry in known:
        slugs = [note.slug for note in returned if (note.id, note.file) == (place.target, place.journal_name)]
        if not slugs and place.target not in recorded_ids and _has_its_journal(index.project, place):
            slugs = [place.slug]
        entries |= {place._replace(slug=slug): entry for slug in slugs}
    additions = [
        JournalAddition(place.slug, [journal.parse(entry)], place.journal_name)
        for place, entry in entries.items()
        if place not in recorded
    ]
    return Plan(additions=additions)


def _has_its_journal(project: Project, place: PlacedPurge) -> bool:
    return bool(kb_files.journal_file(project, place.slug, place.journal_name).text)


def _read(project: Project) -> list[_KnownPurge]:
    known = []
    for mark in sorted(marks.read(project, _MARKS)):
        with suppress(ValueError):  # a write may have been cut short
            slug, name, target, entry = json.loads(mark)
            known.append(_KnownPurge(PlacedPurge(slug, name, target), entry))
    return known
