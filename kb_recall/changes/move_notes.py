"""Moving notes, or whole KBs, to another KB."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from kb_recall.changes import fold_kb, journal_records, kb_files, reword_note, target
from kb_recall.changes.plans import MovedNote, Plan
from kb_recall.changes.relocation import Relocation, leaves_the_team
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.queries.amendments import MOVE
from kb_recall.index.records import Note
from kb_recall.store import choices, journal, readme, withheld
from kb_recall.store.note import ID, RETIRING
from kb_recall.store.project import PERSONAL_KB, PRIVATE_KBS, PROJECT_KB, STANDING_KBS


class NoteMove(NamedTuple):
    plan: Plan
    destination: str
    notes: list[Note]  # as they were
    whole_slugs: list[str]  # the KBs of which everything moves
    source_slugs: set[str]
    private_slugs: set[str]  # among the sources and the destination

    @property
    def changes_audience(self) -> bool:
        return not self.plan.is_empty and bool(self.private_slugs)

    @property
    def slugs_losing_copies(self) -> list[str]:
        """The other KBs whose READMEs had a copy of a note that becomes personal."""
        if self.destination not in PRIVATE_KBS:
            return []
        edited = {edit.slug for edit in self.plan.edits if edit.is_readme}
        return sorted(edited - {self.destination, *self.source_slugs})

    @property
    def empties_the_project_kb(self) -> bool:
        return not self.plan.is_empty and PROJECT_KB in self.whole_slugs


class _Journey(NamedTuple):
    note: Note
    destination: str

    @property
    def changes_readers(self) -> bool:
        return _has_other_readers(self.note.slug, self.destination)


def plan_move(index: Index, sources: Sequence[str], typed_destination: str) -> NoteMove:
    """Each source is a note's id or a KB's slug."""
    index.refresh()
    destination = lookup.exact_slug(index, typed_destination)
    whole_slugs = list(dict.fromkeys(lookup.exact_slug(index, each) for each in sources if _names_a_kb(index, each)))
    named = target.current_notes(index, [each for each in sources if not _names_a_kb(index, each)])
    for slug in whole_slugs:
        _check_whole_kb(index, slug, destination)
        named += _notes_of(index, slug, destination)
    notes = list({note.row: note for note in named if note.slug != destination}.values())
    _check_notes(index, notes, destination)
    notes += _earlier_wordings_to_withdraw(index, notes, destination)

    relocation = Relocation(index)
    carry_notes(index, relocation, {destination: notes})
    for slug, ids in _ids_by_slug(notes).items():
        if slug not in whole_slugs:
            carry_promoted(relocation, slug, destination, ids)
    _withdraw_copies(index, relocation, {note.id for note in notes if leaves_the_team(note.slug, destination)})
    folded = [slug for slug in whole_slugs if slug not in STANDING_KBS and destination not in PRIVATE_KBS]
    for slug in whole_slugs:
        if slug in folded:
            fold_kb.fold(index, relocation, slug, destination)
        else:
            _carry_readme(index, relocation, slug, destination, {note.id for note in notes})
    plan = relocation.plan()._replace(
        built_on=notes,
        bookkeeping=[partial(choices.end_all_of, index.project, slug) for slug in folded],
        can_be_undone=True,
        action="move",
        moves=[MovedNote(note.id, note.slug, destination) for note in notes],
    )
    source_slugs = {*whole_slugs, *(note.slug for note in notes)}
    private_slugs = withheld.private_among(index.project, [destination, *source_slugs])
    _check_withheld(destination, source_slugs, private_slugs)
    return NoteMove(plan, destination, notes, whole_slugs, source_slugs, private_slugs)


def carry_notes(index: Index, relocation: Relocation, by_destination: Mapping[str, Sequence[Note]]) -> None:
    """Whether a link still reaches depends on where both its notes end up, so all destinations come at once."""
    journeys = {note.row: _Journey(note, slug) for slug, notes in by_destination.items() for note in notes}
    _leave_retiring_to_links(index, relocation, journeys)
    for destination, notes in by_destination.items():
        _carry_to(index, relocation, notes, destination)
    _keep_retired(index, relocation, journeys)


def _carry_to(index: Index, relocation: Relocation, notes: Sequence[Note], destination: str) -> None:
    """The records of the moves are written first. From then on any sync can complete them."""
    own_journal = kb_files.own_journal_name(index.project)
    records: dict[tuple[str, str], journal.Amendment] = {}
    for note in notes:
        route = {"from": note.slug, "to": destination}
        records[note.slug, note.id] = journal_records.amendment(index, note, MOVE, route)
    if destination not in PRIVATE_KBS:
        relocation.add_records(destination, own_journal, list(records.values()))
    for slug, ids in _ids_by_slug(notes).items():
        if destination in PRIVATE_KBS:
            relocation.drop_records(slug, own_journal, partial(_is_a_move_of, ids))
        relocation.carry_records(slug, destination, {note_id: records[slug, note_id].id for note_id in ids})


def carry_promoted(relocation: Relocation, source: str, destination: str, ids: set[str]) -> None:
    """A copy that was promoted from another KB, or left by a finished feature, is the README's own and stays."""
    relocation.carry_items(source, destination, lambda item: item.origin in ids and not item.via)


def _withdraw_copies(index: Index, relocation: Relocation, ids: set[str]) -> None:
    """Of notes that become personal, those that were promoted to the project or left there by `finish`."""
    for slug in index.items.slugs_holding(ids, []):
        if slug not in PRIVATE_KBS:
            text = relocation.readme_text(slug)
            copies = [item for item in readme.items_of(text) if item.origin in ids and item.via]
            relocation.set_readme(slug, readme.without_items(text, copies))


def _is_a_move_of(ids: set[str], record: journal.Record) -> bool:
    return isinstance(record, journal.Amendment) and record.kind == MOVE and record.target in ids


def _names_a_kb(index: Index, typed: str) -> bool:
    """A slug may be made of hex digits. A note of that id is then named as `SLUG/ID`."""
    last_part = typed.strip().strip("[]").removeprefix("id:").rpartition("/")[2]
    return index.feature(typed.strip()) is not None or not re.fullmatch(ID, last_part)


def _check_withheld(destination: str, source_slugs: set[str], private_slugs: set[str]) -> None:
    """The records of such a move would stay here, so teammates would only see their notes go."""
    is_withheld = destination in private_slugs and destination not in PRIVATE_KBS
    if is_withheld and not source_slugs <= private_slugs:
        raise RefusedError(
            f"Nothing was moved: your ignore rule keeps {destination} from the team, who would lose these notes. "
            f"To make a note of yours personal, move it to {PERSONAL_KB}."
        )


def _check_whole_kb(index: Index, slug: str, destination: str) -> None:
    if slug == destination:
        raise RefusedError(f"{slug} cannot be moved into itself. Name another KB after --to.")
    if problems := index.problems(slug):
        raise RefusedError(f"Nothing was moved, since {slug} could not be read in full. {problems[0]}")
    source = index.feature(slug)
    receiver = index.feature(destination)
    if source and source.is_active and source.branches and receiver and not receiver.is_active:
        raise RefusedError(
            f"{destination} is {receiver.status}, so it cannot take the branches of {slug}. "
            f"Reopen it first, with `recall finish {destination} --reopen`."
        )


def _notes_of(index: Index, slug: str, destination: str) -> list[Note]:
    """Retired notes are a KB's history, and go too. They never leave a personal KB."""
    notes = index.notes.all_in(slug)
    if not _has_other_readers(slug, destination):
        return notes
    retired_ids = index.entries.retired_ids(slug)
    current = [note for note in notes if note.id not in retired_ids]
    if not leaves_the_team(slug, destination):
        return current
    own_journal = kb_files.own_journal_name(index.project)
    own_retired = [note for note in notes if note.id in retired_ids and note.file == own_journal]
    return current + _free_to_go(index, own_retired, current)


def _free_to_go(index: Index, retired: list[Note], current: list[Note]) -> list[Note]:
    """The retired notes that can go with the current ones. One whose successor stays behind would be current again."""
    going = {note.row for note in [*current, *retired]}
    waiting = [note.row for note in retired if not going.issuperset(_successor_rows(index, note.row))]
    while waiting:
        row = waiting.pop()
        going.discard(row)
        links = index.links.outgoing(row)
        waiting += [link.target_row for link in links if link.kind in RETIRING and link.target_row in going]
    return [note for note in retired if note.row in going]


def _successor_rows(index: Index, row: int) -> list[int]:
    return [link.row for link in index.links.incoming(row) if link.kind in RETIRING]


def _earlier_wordings_to_withdraw(index: Index, notes: list[Note], destination: str) -> list[Note]:
    """They say much the same as a note that becomes personal. Those in a teammate's journal are not ours to take."""
    own_journal = kb_files.own_journal_name(index.project)
    leaving = [note for note in notes if leaves_the_team(note.slug, destination)]
    earlier = {each.row: each for note in leaving for each in reword_note.earlier_wordings(index, note)}
    return [note for note in earlier.values() if note.file == own_journal]


def _carry_readme(index: Index, relocation: Relocation, slug: str, destination: str, moved_ids: set[str]) -> None:
    staying = index.entries.retired_ids(slug) - moved_ids if _has_other_readers(slug, destination) else set()
    relocation.carry_items(slug, destination, lambda item: not item.origin or item.origin not in staying)


def _has_other_readers(source: str, destination: str) -> bool:
    return source in PRIVATE_KBS or destination in PRIVATE_KBS


def _check_notes(index: Index, notes: list[Note], destination: str) -> None:
    own_journal = kb_files.own_journal_name(index.project)
    holders = {note.id: note for note in index.notes.with_ids(note.id for note in notes) if note.slug == destination}
    for note in notes:
        if leaves_the_team(note.slug, destination) and note.file != own_journal:
            raise RefusedError(
                f"{note.id} is in the journal of {journal.author_of(note.file)}, so it is not yours to take from the "
                "team. `recall forget` retires it."
            )
        if leaves_the_team(note.slug, destination) and _is_reworded_from_a_teammate(note) and not note.retired:
            raise RefusedError(
                f"{note.id} is your rewording of a note by {note.author}, so it is not yours to take from the team. "
                "`recall forget` retires it."
            )
        if note.tag == "preference" and note.slug in PRIVATE_KBS and destination not in PRIVATE_KBS:
            raise RefusedError(
                f"Nothing was moved: {note.id} is a [preference], which stays personal. "
                f'First give it another tag, with `recall edit {note.id} --text "[rule] ..."`.'
            )
        holder = holders.setdefault(note.id, note)
        if holder.slug != note.slug and holder.digest != note.digest:
            raise RefusedError(
                f"Nothing was moved: {note.slug}/{note.id} and {holder.slug}/{holder.id} are different notes with "
                "one id. Give one of them another id in its journal."
            )


def _is_reworded_from_a_teammate(note: Note) -> bool:
    return note.details.editor not in ("", note.author)


def _keep_retired(index: Index, relocation: Relocation, journeys: Mapping[int, _Journey]) -> None:
    """A link does not reach between a personal KB and the team's, so what a note has replaced would come back."""
    for journey in journeys.values():
        if not journey.changes_readers:
            continue
        links = [link for link in index.links.outgoing(journey.note.row) if link.kind in RETIRING]
        for replaced in index.notes.at([link.target_row for link in links if link.target_row]):
            slug = journeys[replaced.row].destination if replaced.row in journeys else replaced.slug
            if not _links_reach(journey.destination, slug):
                record = journal_records.amendment(index, replaced, "forget", {"replaced_by": journey.note.id})
                relocation.add_records(slug, kb_files.own_journal_name(index.project), [record])


def _leave_retiring_to_links(index: Index, relocation: Relocation, journeys: Mapping[int, _Journey]) -> None:
    """Takes back `_keep_retired` for notes that return, or undoing their rewording would leave no wording current."""
    if not any(journey.changes_readers for journey in journeys.values()):
        return
    destinations = {journey.note.id: journey.destination for journey in journeys.values()}
    for forgetting in index.amendments.standing_in_for_links():
        successor_slug = destinations.get(str(forgetting.details["replaced_by"]))
        replaced_slug = destinations.get(forgetting.target, forgetting.slug)
        if successor_slug and _links_reach(successor_slug, replaced_slug):
            for slug, journal_name in index.amendments.places_of(forgetting):
                relocation.drop_records(slug, journal_name, partial(_has_id, forgetting.id))


def _has_id(record_id: str, record: journal.Record) -> bool:
    return record.id == record_id


def _links_reach(source: str, destination: str) -> bool:
    return source == destination or not _has_other_readers(source, destination)


def _ids_by_slug(notes: Sequence[Note]) -> dict[str, set[str]]:
    ids = defaultdict(set)
    for note in notes:
        ids[note.slug].add(note.id)
    return ids
