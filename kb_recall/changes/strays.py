"""What a merge, or a kill, leaves behind: in a KB that a note was moved out of, or in a README after a rewording.

Each plan depends only on the files, so two clones that make it at once write the same, and their commits merge.
"""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from kb_recall.changes import crossed_corrections, fold_kb, journal_records, kb_files, move_notes, reword_note
from kb_recall.changes.plans import Plan
from kb_recall.changes.relocation import Relocation
from kb_recall.index import whereabouts
from kb_recall.index.database import Index
from kb_recall.index.queries.amendments import FOLD, MOVE, PlacedMove
from kb_recall.index.records import Note
from kb_recall.index.whereabouts import NotePlace
from kb_recall.store import journal
from kb_recall.store.project import PRIVATE_KBS

Planner = Callable[[], Plan]


def planners(index: Index) -> Iterator[Planner]:
    """Each plan is to be applied before the next is made."""
    yield from _for_moved_notes(index)
    yield from _for_rewordings(index)
    yield from _for_folded_kbs(index)
    yield from crossed_corrections.planners(index)
    for note in index.notes.rewordings_that_a_readme_lacks():
        yield partial(reword_note.plan_catching_up, index, note)


def _moved(index: Index) -> dict[str, NotePlace]:
    return whereabouts.by_target(index.amendments.moves(MOVE))


def _for_moved_notes(index: Index) -> Iterator[Planner]:
    moved = _moved(index)
    routes: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for note_id, slug in index.notes.places_naming(moved):
        place = moved[note_id]
        if slug in place.former_slugs:
            routes[slug, place.slug][note_id] = place.newest.id
    for (source, destination), move_ids in sorted(routes.items()):
        yield partial(_plan_gathering, index, source, destination, move_ids)
    for purge in sorted(index.amendments.placed_purges()):
        if purge.target in moved and purge.slug not in PRIVATE_KBS:
            yield partial(_plan_passing_on, index, purge.slug, purge.journal_name, moved[purge.target])


def _plan_gathering(index: Index, source: str, destination: str, move_ids: dict[str, str]) -> Plan:
    relocation = Relocation(index)
    relocation.carry_records(source, destination, move_ids)
    move_notes.carry_promoted(relocation, source, destination, set(move_ids))
    return relocation.plan()


def _plan_passing_on(index: Index, slug: str, journal_name: str, place: NotePlace) -> Plan:
    """A purge acts on the journal that it stands in, so it is copied to where the note went."""
    note_id = place.newest.target
    relocation = Relocation(index)
    holders = {(note.slug, note.file) for note in index.notes.with_ids([note_id])}
    if slug != place.slug and (place.slug, journal_name) in holders:
        _, entries = journal.split(kb_files.journal_file(index.project, slug, journal_name).text)
        records = [record for record in map(journal.parse, entries) if journal.subject(record) == note_id]
        relocation.add_records(place.slug, journal_name, list(filter(journal.is_purge, records)))
    return relocation.plan()


def _for_rewordings(index: Index) -> Iterator[Planner]:
    """A rewording takes its note's place, also where its editor had not yet heard of the move."""
    followed: set[str] = set()
    while late := [each for each in _late_rewordings(index) if each[0].id not in followed]:
        for note, place in late:
            followed.add(note.id)
            yield partial(_plan_following, index, [note], place.newest)


def _late_rewordings(index: Index) -> Iterator[tuple[Note, NotePlace]]:
    moved = _moved(index)
    for old_id, note in index.notes.superseding(moved):
        if note.details.editor and note.id not in moved and note.slug in moved[old_id].former_slugs:
            yield note, moved[old_id]


def _plan_following(index: Index, notes: list[Note], leader: PlacedMove) -> Plan:
    """Moves notes of one KB to where `leader` stands, as of its time, so that a person's later move prevails."""
    relocation = Relocation(index)
    records = {note.id: _derived_move(index, note, leader) for note in notes}
    for name in sorted({note.file for note in notes}):
        own_ids = dict.fromkeys(note.id for note in notes if note.file == name)
        relocation.add_records(leader.slug, name, [records[note_id] for note_id in own_ids])
    relocation.carry_records(notes[0].slug, leader.slug, {note_id: record.id for note_id, record in records.items()})
    move_notes.carry_promoted(relocation, notes[0].slug, leader.slug, set(records))
    return relocation.plan()


def _derived_move(index: Index, note: Note, leader: PlacedMove) -> journal.Amendment:
    time = journal_records.time_after_amendments(index, note, leader.time)
    record_id = hashlib.blake2b(f"{note.id} {leader.id} {time}".encode(), digest_size=4).hexdigest()
    return journal.Amendment(record_id, note.date, note.id, MOVE, {"at": time, "from": note.slug, "to": leader.slug})


def _for_folded_kbs(index: Index) -> Iterator[Planner]:
    folds = [fold for fold in index.amendments.moves(FOLD) if fold.slug not in PRIVATE_KBS]
    folded = {feature.slug for feature in index.features.folded()}
    newest = {fold.source: fold for fold in folds if fold.source in folded}
    in_force: dict[str, PlacedMove] = {}
    for fold in sorted(newest.values(), key=lambda fold: (fold.time, fold.id), reverse=True):
        if _last_stop(fold.slug, in_force) == fold.source:  # two people folded two KBs into each other
            yield partial(_plan_reopening, index, fold.source)
        else:
            in_force[fold.source] = fold
    for fold in folds:
        if (winner := in_force.get(fold.source)) and fold.slug != winner.slug:
            yield partial(_plan_overruling, index, fold, winner.slug)
    for slug, fold in sorted(in_force.items()):
        leader = fold._replace(slug=_last_stop(fold.slug, in_force))
        if notes := index.notes.all_in(slug):
            yield partial(_plan_following, index, notes, leader)
        yield partial(_plan_emptying, index, slug, leader.slug)


def _last_stop(slug: str, in_force: dict[str, PlacedMove]) -> str:
    while slug in in_force:
        slug = in_force[slug].slug
    return slug


def _plan_reopening(index: Index, slug: str) -> Plan:
    relocation = Relocation(index)
    fold_kb.reopen(relocation, slug)
    return relocation.plan()


def _plan_overruling(index: Index, fold: PlacedMove, destination: str) -> Plan:
    relocation = Relocation(index)
    fold_kb.overrule(relocation, fold, destination)
    return relocation.plan()


def _plan_emptying(index: Index, slug: str, destination: str) -> Plan:
    relocation = Relocation(index)
    fold_kb.empty_into(index, relocation, slug, destination)
    return relocation.plan()
