"""Turning imported items into notes: where each goes, and which cannot be taken."""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from kb_recall.changes import features, privacy, storable_text, writing
from kb_recall.changes.plans import Edit
from kb_recall.changes.purged import Purged
from kb_recall.changes.trigger_checks import MatchesEverythingError, TriggerChecker
from kb_recall.errors import RefusedError
from kb_recall.importers.item import Found, Skipped, SourceItem
from kb_recall.index.database import Index
from kb_recall.index.note_details import TRIGGER_LISTS
from kb_recall.store import journal, secrets
from kb_recall.store.note import NoteText
from kb_recall.store.project import GLOBAL_KB, PERSONAL_KB, PRIVATE_KBS, PROJECT_KB

A_PREFERENCE = "a preference"


class Choices(NamedTuple):
    """What the person asked of an import."""

    slug: str = ""  # the one KB for all that may go there
    share: bool = False  # private sources may go to the team
    restore: bool = False  # README text that was removed here may come back


class Intake:
    """What an import would do. Nothing is written until `write`."""

    def __init__(self, index: Index, formats: list[str]) -> None:
        self.index = index
        self.formats = formats
        self.records: dict[str, list[journal.Record]] = defaultdict(list)  # by KB
        self.readmes: dict[str, Edit] = {}  # by KB
        self.retired = 0  # notes of an earlier import that the source has retired since
        self.known = 0
        self.purged = 0  # notes that are left out because they were purged
        self.kept_private: dict[str, set[str]] = defaultdict(set)  # sources, by the reason
        self.newer_readmes: list[str] = []  # KBs whose README has dropped or reworded some of what an export has
        self.skipped: list[Skipped] = []
        self.warnings: list[Skipped] = []

    @property
    def is_empty(self) -> bool:
        return not self.readmes and not any(self.records.values())

    def notes(self, kb: str) -> list[journal.NoteRecord]:
        return [record for record in self.records[kb] if isinstance(record, journal.NoteRecord)]

    def _check_storable(self, name: str, text: str, limit: int) -> None:
        try:
            storable_text.storable(self.index.project.home, limit, **{name: text})
        except RefusedError:
            if secret := secrets.first_not_allowed(self.index.project.home, text):
                raise RefusedError(
                    f"{name} holds what looks like {secret.kind}. Say where it is kept instead, and import again."
                ) from None
            raise

    def write(self) -> None:
        raise NotImplementedError


class ItemIntake(Intake):
    def __init__(self, index: Index, found: Found, choices: Choices) -> None:
        super().__init__(index, found.formats)
        self.skipped += found.skipped
        self._checker = TriggerChecker(index.project, with_remarks=False)
        self._verdicts: dict[tuple[str, str], str | RefusedError] = {}
        self._details = writing.details(index.project)
        self._ids = index.entries.ids()
        self._found = found
        self._share = choices.share
        self._chosen_kb = choices.slug and features.target_kb(index, choices.slug)
        self._take([(item, self._destination(item)) for item in found.items], is_chosen=bool(self._chosen_kb))

    def _destination(self, item: SourceItem) -> str:
        """Naming a KB of the team's does not publish what is private."""
        if self._chosen_kb in PRIVATE_KBS:
            return self._chosen_kb
        if reason := self._why_private(item):
            self.kept_private[reason].add(item.source)
            return GLOBAL_KB if item.scope == "global" else PERSONAL_KB
        if self._chosen_kb:
            return self._chosen_kb
        return self._branch_kb if item.scope == "branch" else PROJECT_KB

    def _why_private(self, item: SourceItem) -> str:
        if item.scope in ("personal", "global") and not self._share:
            return self._found.private_because.get(item.source, "personal in its own tool")
        if item.tag == "preference" or privacy.is_preference(NoteText.parse(item.text)):
            return A_PREFERENCE
        return ""

    @cached_property
    def _branch_kb(self) -> str:
        return features.target_kb(self.index, "", create=True)

    def _take(self, items: list[tuple[SourceItem, str]], *, is_chosen: bool) -> None:
        # Retired notes count as known, so that importing again does not bring them back.
        stored = self.index.entries.digests_with_slugs()
        shared = set() if is_chosen else {digest for digest, kb in stored if kb not in PRIVATE_KBS}
        purged = Purged.ever_in(self.index)
        purging_kbs = self.index.amendments.purging_slugs()
        notes: dict[tuple[str, str], tuple[SourceItem, journal.NoteRecord]] = {}
        texts = [(text := NoteText.parse(item.text), text.digest) for item, _ in items]
        current = {digest for (item, _), (_, digest) in zip(items, texts, strict=True) if not item.is_retired}
        outdated = []
        for (item, kb), (text, digest) in zip(items, texts, strict=True):
            text = text._replace(tag=item.tag or text.tag)
            if item.is_retired and digest in current:  # the source has taken it up again
                self.known += 1
                continue
            if digest in purged.digests or any(_id_for(digest, each) in purged.ids for each in purging_kbs):
                self.purged += 1
                continue
            if (digest, kb) in stored or digest in shared:
                self.known += 1
                outdated += self._imported_before(item, digest, kb) if item.is_retired else []
                continue
            try:
                details = self._details_of(item)
            except RefusedError as refusal:
                self.skipped.append(Skipped(item.source, item.line, str(refusal).removeprefix("Nothing was written: ")))
                continue
            if first := notes.get((digest, kb)):
                _add_triggers(first[1].details, details)
                self.known += 1
            elif text.title:
                note_id = journal.new_id() if _id_for(digest, kb) in self._ids else _id_for(digest, kb)
                self._ids.add(note_id)
                notes[digest, kb] = item, journal.NoteRecord(note_id, item.date or journal.today(), text, details)
        self.retired = len(outdated)
        self._retire_and_file([(kb, item, note) for (_, kb), (item, note) in notes.items()], outdated)

    def _imported_before(self, item: SourceItem, digest: str, kb: str) -> list[tuple[str, SourceItem, str]]:
        """The current note that this very source gave, with its KB. One that a person saved is theirs to retire."""
        notes = self.index.notes.current_with_digest(digest, kb)
        return [(kb, item, note.id) for note in notes if note.details.source == item.source]

    def _retire_and_file(
        self, notes: list[tuple[str, SourceItem, journal.NoteRecord]], known: list[tuple[str, SourceItem, str]]
    ) -> None:
        ids = {(kb, item.key): note.id for kb, item, note in notes if item.key}
        replaces = defaultdict(list)
        for kb, item, note_id in [*((kb, item, note.id) for kb, item, note in notes), *known]:
            if (newer := ids.get((kb, item.replaced_by))) and newer != note_id:
                replaces[newer].append(("supersedes", note_id))
            elif item.is_retired:
                self.records[kb].append(
                    journal.Amendment(journal.new_id(), journal.today(), note_id, "forget", self._details)
                )
        for kb, _, note in sorted(notes, key=lambda each: each[2].date, reverse=True):
            if note.id in replaces:
                note = note._replace(text=note.text._replace(links=(*note.text.links, *replaces[note.id])))
            self.records[kb].append(note)

    def _details_of(self, item: SourceItem) -> dict[str, Any]:
        self._check_storable("the item", item.text, storable_text.MAX_NOTE_CHARS)
        if item.warning:
            self.warnings.append(Skipped(item.source, item.line, item.warning))
        more = {name: list(self._triggers(item, name)) for name in TRIGGER_LISTS if getattr(item, name)}
        details = self._details | {"source": item.source, **more, "always": item.always, "pinned": item.pinned}
        details |= {"at": "" if item.date else details["at"], "source_confidence": item.confidence}
        return {name: value for name, value in details.items() if value}

    def _triggers(self, item: SourceItem, name: str) -> Iterator[str]:
        for typed in dict.fromkeys(getattr(item, name)):
            if (name, typed) not in self._verdicts:
                try:
                    self._verdicts[name, typed] = self._checker.lists(**{name: [typed]})[name][0]
                except RefusedError as refusal:
                    self._verdicts[name, typed] = refusal
            verdict = self._verdicts[name, typed]
            if isinstance(verdict, MatchesEverythingError):
                self.warnings.append(
                    Skipped(item.source, item.line, f"the trigger {typed} matches everything; left off")
                )
            elif isinstance(verdict, RefusedError):
                raise RefusedError(str(verdict))
            else:
                yield verdict

    def write(self) -> None:
        with writing.writing(self.index):
            for kb, records in self.records.items():
                if records:
                    writing.add_records(self.index, kb or features.create(self.index).slug, records)


def _id_for(digest: str, kb: str) -> str:
    """The same for everyone, so that what two teammates both import is shown once."""
    return hashlib.blake2b(f"{kb} {digest}".encode(), digest_size=4).hexdigest()


def _add_triggers(details: dict[str, Any], more: dict[str, Any]) -> None:
    for name, value in more.items():
        if name in TRIGGER_LISTS:
            details[name] = list(dict.fromkeys([*details.get(name, []), *value]))
        else:
            details.setdefault(name, value)


def tally(notes: list[journal.NoteRecord]) -> Counter[str]:
    """How many have each kind of reach."""
    kinds = {"always-on": ("always",), "pinned": ("pinned",), "with triggers": TRIGGER_LISTS}
    return Counter(kind for note in notes for kind, names in kinds.items() if any(map(note.details.get, names)))
