"""Saving a note."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from kb_recall.changes import already_saved, create_feature, destination, journal_records, link_branch, storable_text
from kb_recall.changes.destination import Destination
from kb_recall.changes.plans import JournalAddition, Plan, combined
from kb_recall.changes.reach import NoteReach
from kb_recall.changes.save_results import Save, SaveKind
from kb_recall.changes.trigger_checks import TriggerChecker
from kb_recall.delivery import handoffs, reminders
from kb_recall.errors import RefusedError
from kb_recall.index import ties, which_kb
from kb_recall.index.database import Index
from kb_recall.index.note_details import FeatureTie, Flags, Triggers
from kb_recall.index.records import FeatureStatus, Knowledge, Note, ReadmeItem
from kb_recall.safe_text import with_true_tags
from kb_recall.store import files, journal, marks
from kb_recall.store.note import RETIRING, NoteText
from kb_recall.store.project import PROJECT_KB, Project

_MALFORMED_LINK = re.compile(r"\[(supersedes|resolved|contradicts|relates)\s*:", re.IGNORECASE)


class Draft(NamedTuple):
    content: str
    slug: str = ""
    files: list[str] | None = None
    commands: list[str] | None = None
    keywords: list[str] | None = None
    always: bool = False
    guard: bool = False
    source: str = ""


def plan_save(index: Index, draft: Draft, session: str = "") -> Save:
    return _Saving(index, draft, session).planned()


def plan_miss(index: Index, description: str, slug: str, session: str = "") -> Save:
    return plan_save(index, Draft("[MISS] " + description.strip().removeprefix("[MISS]"), slug), session)


def mark_guard_announced(project: Project, note_id: str) -> None:
    """One's own guard is not announced as news."""
    with suppress(OSError):
        marks.add(project, "guards", note_id)


def text_to_save(project: Project, content: str) -> NoteText:
    """Refuses what cannot be stored."""
    return _text_of(_storable(project, content))


def unused_id(index: Index) -> str:
    note_id = journal.new_id()
    while index.entries.slugs_with_id(note_id):
        note_id = journal.new_id()
    return note_id


class _Saving:
    def __init__(self, index: Index, draft: Draft, session: str) -> None:
        """Refuses a draft that cannot be stored."""
        self.index = index
        self.project = index.project
        self.draft = draft
        self.session = session
        self.content = _storable(self.project, draft.content)
        storable_text.check(self.project.home, source=draft.source)
        self.text = _text_of(self.content)
        self.checker = TriggerChecker(self.project)
        triggers = Triggers(
            files=self.checker.many("files", draft.files or []),
            commands=self.checker.many("commands", draft.commands or []),
            keywords=self.checker.many("keywords", draft.keywords or []),
        )
        self.given = NoteReach(triggers, Flags(always=draft.always, guard=draft.guard))

    def planned(self) -> Save:
        place = destination.find(self.index, self.draft.slug, self.text)
        text = self.text._replace(links=tuple((link.kind, link.note.id) for link in place.linked))
        earlier = already_saved.same(self.index, self.content, place.slug, has_triggers=not self.given.is_empty)
        if earlier and self._says_nothing_new(text, earlier):
            return self._repeat(earlier)
        if isinstance(earlier, Note) and earlier.slug == place.slug and _refines(text, earlier):
            return self._new_note(text._replace(tag=text.tag or earlier.tag), place, refined=earlier)
        return self._new_note(text, place, refined=None)

    def _says_nothing_new(self, text: NoteText, earlier: Knowledge) -> bool:
        if isinstance(earlier, Note) and already_saved.is_indented_otherwise(text, earlier):
            return False
        links = {(link.kind, link.target) for link in self.index.links.outgoing(earlier.row)}
        return text.tag in ("", earlier.tag) and links.issuperset(text.links)

    def _repeat(self, earlier: Knowledge) -> Save:
        text = NoteText(earlier.tag, earlier.title, earlier.body)
        if isinstance(earlier, ReadmeItem):
            return Save(Plan(), SaveKind.IN_README, earlier.key, earlier.slug, text, readme_item=earlier)
        gained = self.given.minus(NoteReach.of(earlier))
        if not gained.is_empty:
            return Save(
                self._extension(earlier, gained),
                SaveKind.MORE_TRIGGERS,
                earlier.id,
                earlier.slug,
                text,
                remarks=self.checker.remarks,
            )
        if earlier.tag == "MISS":
            plan = Plan(additions=[journal_records.amending(self.index, earlier, "repeat", {}, self.session)])
            return Save(plan, SaveKind.MISSED_AGAIN, earlier.id, earlier.slug, text)
        return Save(Plan(), SaveKind.ALREADY_SAVED, earlier.id, earlier.slug, text)

    def _extension(self, note: Note, gained: NoteReach) -> Plan:
        NoteReach.of(note).plus(gained).check_guard_can_stop()
        data = gained.as_stored() | {"code": self._code(note, gained, note.slug)}
        addition = journal_records.amending(self.index, note, "extend", data, self.session)
        if gained.flags.guard:
            return Plan(additions=[addition], bookkeeping=[partial(mark_guard_announced, self.project, note.id)])
        return Plan(additions=[addition])

    def _new_note(self, text: NoteText, place: Destination, refined: Note | None) -> Save:
        """`refined` is an earlier note with the same words, which this one replaces."""
        replaced = [link.note for link in place.linked if link.kind == "supersedes"]
        if refined:
            replaced.append(refined)
        old_reach = NoteReach.union(map(NoteReach.of, replaced))
        reach = self._reach(old_reach, refined)
        tie = FeatureTie.OWN
        if text.tag == "handoff":
            tie = ties.to_feature(self.index, place.slug)
            replaced += handoffs.continued(self.index, place.slug, self.session, named=replaced, tie=tie)
        links = [*text.links, *(("supersedes", note.id) for note in replaced)]
        text = text._replace(links=tuple(dict.fromkeys(links)))
        record = self._record(text, reach, place.slug, tie)
        slug, kb_plan = self._kb_for(place)
        note_plan = Plan(
            additions=[JournalAddition(slug, [record])],
            bookkeeping=[partial(self._after_saving, record, is_guard=reach.flags.guard)],
        )
        drops_triggers = old_reach.minus(reach).has_triggers
        return Save(
            combined([kb_plan, note_plan]),
            SaveKind.NEW,
            record.id,
            slug,
            text,
            remarks=[*self.checker.remarks, *self._remarks_on_kb(slug), *self._remarks_on_tie(slug, tie)],
            is_new_kb=not place.slug,
            is_kept_private=place.is_private_unasked,
            retired_ids=[note_id for kind, note_id in text.links if kind in RETIRING],
            keeps_triggers=not (old_reach.is_empty or drops_triggers),
            drops_triggers=drops_triggers,
            resembles=None if text.links else already_saved.nearest(self.index, text, place.slug),
        )

    def _remarks_on_kb(self, slug: str) -> list[str]:
        feature = self.index.feature(slug)
        if feature and feature.status is FeatureStatus.ABANDONED:
            return [f"{slug} is abandoned, so its rules, decisions and handoffs are not delivered."]
        if not feature and (ended := which_kb.current_work(self.index).ended):
            return [f"The branch's earlier feature, {ended}, has ended. A note on that work needs its slug."]
        return []

    def _remarks_on_tie(self, slug: str, tie: FeatureTie) -> list[str]:
        if tie is not FeatureTie.GUESSED:
            return []
        work = which_kb.current_work(self.index)
        is_all_own = all(handoffs.is_by_this_person(self.project, each) for each in self.index.notes.handoffs(slug))
        if work.is_inferred or is_all_own:
            return []
        return [
            f"A teammate's handoff stays open, since only its name ties this branch to {slug}. For the same work, run "
            f"`recall link {slug}`; for other work, `recall init NAME --branch {work.branch}`."
        ]

    def _reach(self, old_reach: NoteReach, refined: Note | None) -> NoteReach:
        """Rewording a note should not stop it from arriving.

        Triggers that come with new words take the place of the old ones. Those that come with the same words are added.
        """
        if not self.given.has_triggers:
            inherited = old_reach
        elif refined:
            inherited = old_reach._replace(triggers=refined.triggers)
        else:
            inherited = old_reach._replace(triggers=Triggers())
        reach = inherited.plus(self.given)
        reach.check_guard_can_stop()
        return reach

    def _record(self, text: NoteText, reach: NoteReach, slug: str, tie: FeatureTie) -> journal.NoteRecord:
        more = {
            "source": self.draft.source,
            "tie": tie.value,
            **reach.as_stored(),
            "code": self._code(text, reach, slug),
        }
        details = journal_records.signature(self.project, self.session) | journal_records.without_empty(more)
        return journal.NoteRecord(unused_id(self.index), journal.today(), text, details)

    def _code(self, text: NoteText | Note, reach: NoteReach, slug: str) -> dict[str, object]:
        taken = self.checker.fingerprints(reach.triggers.files, text.title, text.body)
        # The branch may go on to carry the note out. A feature lists its branches, and the project's KB does not.
        if taken and slug == PROJECT_KB and (branch := which_kb.current_work(self.index).branch):
            taken = {anchor: each | {"branch": branch} for anchor, each in taken.items() if each}
        return journal_records.without_empty(taken)

    def _kb_for(self, place: Destination) -> tuple[str, Plan]:
        """The slug, and what has to change in READMEs for the branch to have its KB."""
        if place.slug:
            return place.slug, link_branch.plan_renames(self.index, [self.project.branch()])
        feature = create_feature.plan_feature(self.index, create_feature.FeatureDraft())
        return feature.slug, feature.plan

    def _after_saving(self, record: journal.NoteRecord, *, is_guard: bool) -> None:
        if is_guard:
            mark_guard_announced(self.project, record.id)
        if record.text.tag == "handoff":
            handoffs.record_place(self.index, record.id)
        if not self.session:
            reminders.record_save_of_unknown_conversation(self.project)


def _storable(project: Project, typed: str) -> str:
    content = with_true_tags(files.plain_newlines(typed).removeprefix(files.BOM).strip())
    storable_text.check(project.home, storable_text.MAX_NOTE_CHARS, content=content)
    return content


def _text_of(content: str) -> NoteText:
    text = NoteText.parse(content)
    if not text.title:
        raise RefusedError("The note is empty. Say what was learned.")
    if already_saved.is_delivered_context(content):
        raise RefusedError("That is context that recall delivered, so it is already saved. Save only what is new.")
    if link := _MALFORMED_LINK.match(text.title):
        raise RefusedError(f"Write each link as [{link[1].lower()}:ID], with one id of hex digits in it.")
    return text


def _refines(text: NoteText, earlier: Note) -> bool:
    """Whether the same words come with a link, a first tag or corrected indentation. Another tag is another note."""
    return bool(text.links) or not earlier.tag or text.tag in ("", earlier.tag)
