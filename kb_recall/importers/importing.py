"""Turning imported items into notes: where each goes, and which cannot be taken."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from kb_recall.changes import already_saved, create_feature, journal_records, privacy, storable_text, target
from kb_recall.changes.plans import JournalAddition, Plan, combined
from kb_recall.changes.purged import Purged
from kb_recall.changes.reach import NoteReach
from kb_recall.changes.trigger_checks import MatchesEverythingError, TriggerChecker
from kb_recall.errors import RefusedError
from kb_recall.importers.intake import A_PREFERENCE, Choices, Intake
from kb_recall.importers.item import MAX_RECORD_CHARS, Found, Skipped, SourceItem
from kb_recall.index.database import Index
from kb_recall.index.note_details import Flags, Triggers
from kb_recall.store import journal
from kb_recall.store.note import NoteText
from kb_recall.store.project import GLOBAL_KB, PERSONAL_KB, PRIVATE_KBS, PROJECT_KB


class _Placed(NamedTuple):
    """An item of the source, and the note that stands for it here."""

    item: SourceItem
    slug: str
    note_id: str


class _NewNote(NamedTuple):
    placed: _Placed
    text: NoteText
    reach: NoteReach


class ItemIntake(Intake):
    def __init__(self, index: Index, found: Found, choices: Choices) -> None:
        super().__init__(index, found.formats)
        self.skipped += found.skipped
        self.scaffolding += found.scaffolding
        self._found = found
        self._share = choices.share
        self._chosen_slug = target.existing_slug(index, choices.slug) if choices.slug else ""
        self._checker = TriggerChecker(index.project, with_remarks=False)
        self._verdicts: dict[tuple[str, str], str | RefusedError] = {}  # by a trigger's list and spelling
        self._signature = journal_records.signature(index.project)
        self._used_ids = index.entries.ids()
        self._purged = Purged.ever_in(index)
        self._purging_slugs = index.amendments.purging_slugs()
        # Retired notes count as known, so that importing again does not bring them back.
        self._stored = index.entries.digests_with_slugs()
        self._shared_digests = {digest for digest, slug in self._stored if slug not in PRIVATE_KBS}
        self._new: dict[tuple[str, str], _NewNote] = {}  # by digest and slug
        self._outdated: list[_Placed] = []  # imported before, and since retired in the source
        self._take_all(found.items)
        self._file_records()

    def plan(self) -> Plan:
        plans = []
        for slug, records in self.records.items():
            if not records:
                continue
            if not slug:
                feature = create_feature.plan_feature(self.index, create_feature.FeatureDraft())
                plans.append(feature.plan)
                slug = feature.slug
            plans.append(Plan(additions=[JournalAddition(slug, records)]))
        return combined(plans)

    def _take_all(self, items: list[SourceItem]) -> None:
        texts = [NoteText.parse(item.text) for item in items]
        digests = [text.digest for text in texts]
        in_force = {digest for item, digest in zip(items, digests, strict=True) if not item.is_retired}
        for item, text, digest in zip(items, texts, digests, strict=True):
            slug = self._destination(item, text)
            if item.is_retired and digest in in_force:  # the source has taken it up again
                self.known += 1
            elif self._was_purged(item, digest):
                self.purged += 1
            elif self._is_stored(digest, slug):
                self.known += 1
                if item.is_retired:
                    self._outdated += self._imported_before(item, digest, slug)
            else:
                self._take_new(item, text._replace(tag=item.tag or text.tag), digest, slug)
        self.retired = len(self._outdated)

    def _destination(self, item: SourceItem, text: NoteText) -> str:
        """Naming a KB of the team's does not publish what is private."""
        if self._chosen_slug in PRIVATE_KBS:
            return self._chosen_slug
        if reason := self._why_private(item, text):
            self.kept_private[reason].add(item.source)
            return GLOBAL_KB if item.scope == "global" else PERSONAL_KB
        if self._chosen_slug:
            return self._chosen_slug
        return self._slug_of_branch if item.scope == "branch" else PROJECT_KB

    def _why_private(self, item: SourceItem, text: NoteText) -> str:
        if item.scope in ("personal", "global") and not self._share:
            return self._found.private_because.get(item.source, "personal in its own tool")
        if item.tag == "preference" or privacy.is_preference(text):
            return A_PREFERENCE
        return ""

    @cached_property
    def _slug_of_branch(self) -> str:
        return target.slug_if_any(self.index, "")

    def _was_purged(self, item: SourceItem, digest: str) -> bool:
        if any(_id_for(digest, slug) in self._purged.ids for slug in self._purging_slugs):
            return True
        if not self._purged.digests:
            return False
        # A source may have it as we once showed it, or with the heading that it stood under before its title.
        return self._purged.covers_text(already_saved.as_saved(item.text)) or digest in self._purged.digests

    def _is_stored(self, digest: str, slug: str) -> bool:
        """In any shared KB, unless the person has chosen where it should be."""
        if (digest, slug) in self._stored:
            return True
        return not self._chosen_slug and digest in self._shared_digests

    def _imported_before(self, item: SourceItem, digest: str, slug: str) -> list[_Placed]:
        """The current notes that this very source gave. One that a person saved is theirs to retire."""
        notes = self.index.notes.current_with_digest(digest, slug)
        return [_Placed(item, slug, note.id) for note in notes if note.details.source == item.source]

    def _take_new(self, item: SourceItem, text: NoteText, digest: str, slug: str) -> None:
        try:
            self._check_storable("the item", item.text, MAX_RECORD_CHARS)
            if item.warning:
                self.warnings.append(Skipped(item.source, item.line, item.warning))
            reach = self._reach_of(item)
        except RefusedError as refusal:
            self.skipped.append(Skipped(item.source, item.line, str(refusal)))
            return
        if first := self._new.get((digest, slug)):
            self._new[digest, slug] = first._replace(reach=first.reach.plus(reach))
            self.known += 1
        elif text.title:
            self._new[digest, slug] = _NewNote(_Placed(item, slug, self._new_id(digest, slug)), text, reach)

    def _new_id(self, digest: str, slug: str) -> str:
        note_id = _id_for(digest, slug)
        if note_id in self._used_ids:
            note_id = journal.new_id()
        self._used_ids.add(note_id)
        return note_id

    def _reach_of(self, item: SourceItem) -> NoteReach:
        triggers = Triggers(
            files=self._vetted(item, "files", item.files),
            commands=self._vetted(item, "commands", item.commands),
            keywords=self._vetted(item, "keywords", item.keywords),
        )
        return NoteReach(triggers, Flags(always=item.always, pinned=item.pinned))

    def _vetted(self, item: SourceItem, name: str, spellings: tuple[str, ...]) -> tuple[str, ...]:
        vetted = []
        for typed in dict.fromkeys(spellings):
            verdict = self._verdict_on(name, typed)
            if isinstance(verdict, MatchesEverythingError):
                warning = f"the trigger {typed} matches everything; left off"
                self.warnings.append(Skipped(item.source, item.line, warning))
            elif isinstance(verdict, RefusedError):
                raise RefusedError(str(verdict))
            else:
                vetted.append(verdict)
        return tuple(vetted)

    def _verdict_on(self, name: str, typed: str) -> str | RefusedError:
        """Many items of one source have the same triggers."""
        if (name, typed) not in self._verdicts:
            try:
                self._check_storable(f"one of its {name}", typed, storable_text.MAX_FIELD_CHARS)
                self._verdicts[name, typed] = self._checker.one(name, typed)
            except RefusedError as refusal:
                self._verdicts[name, typed] = refusal
        return self._verdicts[name, typed]

    def _file_records(self) -> None:
        """What the source has replaced is superseded here, and what it has only retired is forgotten."""
        new = [note.placed for note in self._new.values()]
        ids_by_key = {(each.slug, each.item.key): each.note_id for each in new if each.item.key}
        superseded = defaultdict(list)  # by the id of the newer note
        for item, slug, note_id in [*new, *self._outdated]:
            newer = ids_by_key.get((slug, item.replaced_by))
            if newer and newer != note_id:
                superseded[newer].append(note_id)
            elif item.is_retired:
                forgetting = journal.Amendment(journal.new_id(), journal.today(), note_id, "forget", self._signature)
                self.records[slug].append(forgetting)
        records = [
            (note.placed.slug, self._record(note, superseded[note.placed.note_id])) for note in self._new.values()
        ]
        for slug, record in sorted(records, key=lambda pair: pair[1].date, reverse=True):
            self.records[slug].append(record)

    def _record(self, note: _NewNote, superseded: list[str]) -> journal.NoteRecord:
        item = note.placed.item
        details = {**self._signature, "source": item.source, **note.reach.as_stored()}
        details["source_confidence"] = item.confidence
        if item.date:
            del details["at"]  # so that it sorts by its own day
        links = (*note.text.links, *(("supersedes", note_id) for note_id in superseded))
        return journal.NoteRecord(
            note.placed.note_id,
            item.date or journal.today(),
            note.text._replace(links=links),
            journal_records.without_empty(details),
        )


def _id_for(digest: str, slug: str) -> str:
    """The same for everyone, so that what two teammates both import is shown once."""
    return hashlib.blake2b(f"{slug} {digest}".encode(), digest_size=4).hexdigest()
