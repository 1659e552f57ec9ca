"""The records that make the KBs follow their sources, but for what a person has decided."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from typing import NamedTuple

from kb_recall.changes import journal_records
from kb_recall.changes.plans import Plan
from kb_recall.errors import RefusedError
from kb_recall.importers import note_diffs
from kb_recall.importers.comparing import Comparison, NewText, SameText, names_beside
from kb_recall.importers.earlier_notes import EarlierNote
from kb_recall.importers.incoming import Incoming, ReachChecker, record_of, widened
from kb_recall.importers.intake import Intake, check_storable
from kb_recall.importers.item import MAX_RECORD_CHARS, Skipped
from kb_recall.importers.places import SourceFile
from kb_recall.index.note_details import StoredDetails, texts
from kb_recall.index.records import Note
from kb_recall.store import journal, marks
from kb_recall.store.project import PRIVATE_KBS


class _Standing(NamedTuple):
    """The note that has an item's words, or is about to."""

    incoming: Incoming
    slug: str
    id: str


class Following:
    """It fills in `intake`."""

    def __init__(self, intake: Intake, comparison: Comparison) -> None:
        self._intake = intake
        self._comparison = comparison
        self._project = intake.index.project
        self._reaches = ReachChecker(self._project, intake.warnings)
        self._signature = journal_records.signature(self._project)
        self._muted = marks.read(self._project.home, "muted")
        self._to_mute: list[str] = []
        self._amended: list[Note] = []
        self._diff: list[str] = []
        self._new_reaches: dict[tuple[str, str], StoredDetails] = {}  # by digest and slug
        self._links: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by the id of a new note
        self._by_record: dict[str, list[_Standing]] = defaultdict(list)

        unread = {each.source for each in intake.skipped}
        taken = [(new, self._place(new)) for new in comparison.new if self._can_take(new)]
        for same in comparison.same:
            self._know(_Standing(same.copies[0], same.earlier.note.slug, same.earlier.note.id))
        for new, standing in taken:
            self._follow_new(new, standing)
        for same in comparison.same:
            self._follow_same(same)
        for earlier in comparison.deleted:
            if earlier.source.name not in unread:  # it may be in the part that could not be read
                self._follow_deletion(earlier)
        notes = [(standing.slug, self._note_record(new, standing)) for new, standing in taken]
        for slug, note in sorted(notes, key=lambda pair: pair[1].date, reverse=True):
            intake.records[slug].append(note)
        intake.known += comparison.known
        intake.purged += comparison.purged
        intake.behind = sorted(source.name for source in comparison.behind)

    def side_effects(self) -> Plan:
        """All of the plan but the records."""
        muting = [partial(marks.add, self._project.home, "muted", note_id) for note_id in self._to_mute]
        return Plan(diff_of_notes=self._diff, built_on=self._amended, bookkeeping=muting)

    def _can_take(self, new: NewText) -> bool:
        item = new.first.item
        if new.predecessors and all(each.is_retired for each in new.predecessors):
            self._intake.known += 1  # a person retired this very record
            return False
        try:
            check_storable(self._project, "the item", item.text, MAX_RECORD_CHARS)
            self._new_reaches[new.first.digest, new.first.slug] = self._reach_of(new.copies)
        except RefusedError as refusal:
            self._skip(new.first, refusal)
            return False
        if item.warning:
            self._intake.warnings.append(Skipped(item.source, item.line, item.warning))
        return True

    def _reach_of(self, copies: list[Incoming]) -> StoredDetails:
        return self._reaches.reach_of([each.item for each in copies])

    def _skip(self, incoming: Incoming, refusal: RefusedError) -> None:
        self._intake.skipped.append(Skipped(incoming.item.source, incoming.item.line, str(refusal)))

    def _place(self, new: NewText) -> _Standing:
        """A rewording stays in the KB that the person once chose for it."""
        slug = new.first.slug
        if new.predecessors and _can_link(slug, new.predecessors[0].note.slug) and slug not in PRIVATE_KBS:
            slug = new.predecessors[0].note.slug
        standing = _Standing(new.first, slug, self._comparison.new_id(new.first.digest, slug))
        self._know(standing)
        return standing

    def _know(self, standing: _Standing) -> None:
        if standing.incoming.record:
            self._by_record[standing.incoming.record].append(standing)

    def _successor(self, retired: _Standing) -> _Standing | None:
        """The record that the source names in its place: in the same file if it has one, or else in another."""
        named = self._by_record.get(record_of(retired.incoming.item.replaced_by), [])
        others = [each for each in named if each.id != retired.id and _can_link(each.slug, retired.slug)]
        return min(others, key=lambda each: each.incoming.source != retired.incoming.source, default=None)

    def _follow_new(self, new: NewText, standing: _Standing) -> None:
        current = [each for each in new.predecessors if not each.is_retired]
        replaced = [each for each in current if not each.is_curated]
        for earlier in current:
            if earlier.is_curated:
                self._keep(earlier, standing)
            else:
                self._retire(earlier, standing)
        if replaced:
            self._diff += note_diffs.of_rewording([each.note for each in replaced], new.first)
            self._pass_on_choices(replaced, standing)
        if new.first.item.is_retired:
            details = self._forgetting(standing.slug, standing.id, new.first.source, self._successor(standing))
            self._amend_new(standing, "forget", details)

    def _pass_on_choices(self, replaced: list[EarlierNote], standing: _Standing) -> None:
        """The triggers, flags and mutes that people gave the notes go to their successor, and stay theirs."""
        chosen: dict[str, object] = {}
        for earlier in replaced:
            for name, value in earlier.reach_set_by_a_person().items():
                if isinstance(value, list):
                    chosen[name] = list(dict.fromkeys(texts(chosen.get(name)) + texts(value)))
                else:
                    chosen[name] = chosen.get(name) or value
        if chosen:
            self._amend_new(standing, "edit", chosen)
        if all(each.note.id in self._muted for each in replaced):
            self._to_mute.append(standing.id)

    def _follow_same(self, same: SameText) -> None:
        """The note keeps its id, and with it its outcomes, when only its file or its reach has changed."""
        earlier = same.earlier
        incoming = same.copies[0]
        if incoming.item.is_retired:
            self._follow_retirement(earlier, incoming)
            return
        if incoming.slug in PRIVATE_KBS and earlier.note.slug not in PRIVATE_KBS:
            return  # neither the name nor the reach of a private file goes to the team
        is_followed = self._comparison.is_followed(earlier)
        source = incoming.source if is_followed else earlier.source
        also_in = self._comparison.other_files_with(same, source)
        wanted: dict[str, object] = {"source": source.name, "also_in": also_in}
        stored = earlier.stored
        if self._may_have_another_reach(earlier, also_in):
            has_unread_copy = any(self._comparison.is_unread(SourceFile(name, source.root)) for name in also_in)
            wanted |= self._reach_that_follows(same, is_whole=is_followed and not has_unread_copy)
        changed = {name: value for name, value in wanted.items() if (value or None) != (stored.get(name) or None)}
        if not changed or not all(map(self._comparison.may_change, (earlier.source, incoming.source))):
            return
        provenance: dict[str, object] = {}
        if is_followed:
            provenance = self._provenance_of(incoming, earlier.provenance.first)
        elif earlier.provenance.round:  # without it, the new reach would pass for a person's
            provenance = {"source": source.name, "imported": earlier.provenance.as_stored()}
        self._amend(earlier.note, "edit", changed | provenance)
        if source != earlier.source:  # so that a checkout that still has the old file knows that it is behind
            self._amend(earlier.note, "moved", self._imprint_of(earlier.source))
        self._diff += note_diffs.of_reach(earlier.note, stored, changed)
        self._intake.updated += 1

    def _may_have_another_reach(self, earlier: EarlierNote, also_in: list[str]) -> bool:
        """A note of release 1.0 waits for an import of its own file."""
        has_copies = bool(also_in or earlier.stored.get("also_in"))
        if self._comparison.is_followed(earlier):
            return has_copies or not self._comparison.is_same_version(earlier)
        return has_copies and bool(earlier.provenance.round)

    def _follow_retirement(self, earlier: EarlierNote, incoming: Incoming) -> None:
        if not (self._comparison.is_followed(earlier) and self._comparison.may_change(earlier.source)):
            return
        if earlier.is_curated:
            self._keep(earlier)
            return
        self._retire(earlier, self._successor(_Standing(incoming, earlier.note.slug, earlier.note.id)))
        self._diff += note_diffs.of_deletion(earlier.note)

    def _reach_that_follows(self, same: SameText, *, is_whole: bool) -> dict[str, object]:
        """All of the sources' but what a person has set. It can only grow while some of them were not read."""
        theirs = set(same.earlier.reach_set_by_a_person())
        if "files" in theirs:
            theirs.add("except_files")
        try:
            reach = self._reach_of(same.copies)
        except RefusedError as refusal:
            self._skip(same.copies[0], refusal)
            return {}
        if not is_whole:
            reach = widened(reach, same.earlier.stored)
        return {name: value for name, value in reach.items() if name not in theirs}

    def _follow_deletion(self, earlier: EarlierNote) -> None:
        if earlier.is_curated or earlier.note.golden or earlier.reach_set_by_a_person():
            self._keep(earlier)
        else:
            self._retire(earlier, None)
            self._diff += note_diffs.of_deletion(earlier.note)

    def _keep(self, earlier: EarlierNote, successor: _Standing | None = None) -> None:
        self._intake.kept.append(earlier.note)
        if successor and _can_link(successor.slug, earlier.note.slug):
            self._links[successor.id].append(("relates", earlier.note.id))

    def _retire(self, earlier: EarlierNote, successor: _Standing | None) -> None:
        note = earlier.note
        self._amend(note, "forget", self._forgetting(note.slug, note.id, earlier.source, successor))
        self._intake.retired += 1

    def _forgetting(self, slug: str, note_id: str, source: SourceFile, successor: _Standing | None) -> StoredDetails:
        """Even a superseded note gets the amendment, which says that an import and no person retired it."""
        details = self._imprint_of(source)
        if successor and _can_link(successor.slug, slug):
            self._links[successor.id].append(("supersedes", note_id))
            details["into"] = successor.id
        return details

    def _amend(self, note: Note, kind: str, details: StoredDetails) -> None:
        self._intake.records[note.slug].append(journal_records.amendment(self._intake.index, note, kind, details))
        self._amended.append(note)

    def _amend_new(self, standing: _Standing, kind: str, details: StoredDetails) -> None:
        signed = {**self._signature, **details}
        amendment = journal.Amendment(journal.new_id(), journal.today(), standing.id, kind, signed)
        self._intake.records[standing.slug].append(amendment)

    def _imprint_of(self, source: SourceFile) -> dict[str, object]:
        return {"source": source.name, "imported": self._comparison.versions.provenance(source).as_stored()}

    def _provenance_of(self, incoming: Incoming, first: str) -> dict[str, object]:
        provenance = self._comparison.versions.provenance(incoming.source)
        provenance = provenance._replace(record=incoming.record, digest=incoming.digest, first=first)
        return {"source": incoming.source.name, "imported": provenance.as_stored()}

    def _note_record(self, new: NewText, standing: _Standing) -> journal.NoteRecord:
        item = new.first.item
        reach = self._new_reaches[new.first.digest, new.first.slug]
        provenance = self._provenance_of(new.first, _first_wording(new))
        details = {**self._signature, **provenance, **reach, "source_confidence": item.confidence}
        details["also_in"] = names_beside(new.first.source, new.copies, standing.slug)
        if item.date:
            del details["at"]  # so that it sorts by its own day
        text = new.first.text._replace(links=(*new.first.text.links, *self._links[standing.id]))
        date = item.date or journal.today()
        return journal.NoteRecord(standing.id, date, text, journal_records.without_empty(details))


def _first_wording(new: NewText) -> str:
    """The id of the note with which its line of rewordings began. Empty if it begins one."""
    replaced = [each for each in new.predecessors if not each.is_retired and not each.is_curated]
    return min((each.provenance.first or each.note.id for each in replaced), default="")


def _can_link(slug: str, other_slug: str) -> bool:
    """A personal note and a shared one cannot name each other."""
    return (slug in PRIVATE_KBS) == (other_slug in PRIVATE_KBS)
