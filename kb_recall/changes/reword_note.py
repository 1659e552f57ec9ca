"""Rewording a note. The new one supersedes it, and takes its place in READMEs."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from kb_recall.changes import (
    destination,
    edit_note,
    journal_records,
    kb_files,
    privacy,
    promote_note,
    save_note,
    target,
)
from kb_recall.changes.edit_note import NoteChanges
from kb_recall.changes.plans import Edit, JournalAddition, Plan
from kb_recall.changes.reach import NoteReach
from kb_recall.changes.trigger_checks import TriggerChecker
from kb_recall.delivery import handoffs
from kb_recall.delivery.presenter import Presenter
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.store import journal, marks, readme
from kb_recall.store.author import username
from kb_recall.store.note import RETIRING, NoteText
from kb_recall.store.project import PRIVATE_KBS

_KEPT_DETAILS = ("source", "on_request", "except_files")


class Rewording(NamedTuple):
    plan: Plan  # empty if the words are the same
    old: Note
    new_id: str
    remarks: list[str]  # what the person may not have meant


def present_text(index: Index, note: Note) -> NoteText:
    """As it is delivered: people correct a promoted note in its README."""
    item = index.items.at(note.item_row)
    if item and item.via.startswith("finished:"):  # which may have headings before its title
        return promote_note.text_of(note)
    return promote_note.text_of(Presenter(index).worded_note(note))


def first_wording(note: Note) -> str:
    """The id that all wordings of a note have in common."""
    return note.details.first_wording or note.id


def earlier_wordings(index: Index, note: Note) -> list[Note]:
    """Those that have the same readers."""
    if not note.details.first_wording:
        return []
    wordings = index.notes.wordings(note.details.first_wording)
    earlier = [each for each in wordings if each.retired and each.time <= note.time and each.id != note.id]
    return [each for each in earlier if (each.slug in PRIVATE_KBS) == (note.slug in PRIVATE_KBS)]


def plan_rewording(index: Index, note_id: str, content: str, changes: NoteChanges, session: str = "") -> Rewording:
    text = save_note.text_to_save(index.project, content)
    old = target.current_note(index, note_id)
    text = text._replace(tag=text.tag or old.tag)
    if text == present_text(index, old):
        return Rewording(Plan(), old, old.id, [])
    text = text._replace(links=_links(index, old, text))
    checker = TriggerChecker(index.project)
    reach = edit_note.reach_after(index, old, changes, checker)
    details = _details(index, old, reach, session)
    if code := _fingerprints(old, text, reach, checker):
        details["code"] = code
    record = journal.NoteRecord(save_note.unused_id(index), journal.today(), text, details)
    plan = Plan(
        edits=_readme_edits(index, old, record),
        additions=[JournalAddition(old.slug, [record])],
        built_on=[old],
        bookkeeping=[partial(_after_rewording, index, old, record, changes)],
        can_be_undone=True,
        action="edit",
    )
    remarks = list(checker.remarks)
    if present_text(index, old).body and not text.body:
        remarks.append("The lines below the old title are gone too; `recall undo` brings them back.")
    return Rewording(plan, old, record.id, remarks)


def _links(index: Index, old: Note, text: NoteText) -> tuple[tuple[str, str], ...]:
    is_newly_a_preference = privacy.is_preference(text) and not privacy.is_preference(promote_note.text_of(old))
    if is_newly_a_preference and old.slug not in PRIVATE_KBS:
        raise RefusedError(f"A [preference] is private. First run `recall move {old.id} --to _personal`.")
    typed = [(link.kind, link.note.id) for link in destination.checked_links(index, text, old.slug)]
    kept = [(link.kind, link.target) for link in index.links.outgoing(old.row) if link.kind not in RETIRING]
    return tuple(dict.fromkeys([("supersedes", old.id), *kept, *typed]))


def _details(index: Index, old: Note, reach: NoteReach, session: str) -> dict[str, object]:
    kept = {name: value for name, value in old.stored_details.items() if name in _KEPT_DETAILS}
    if reach.triggers.files != old.triggers.files:
        kept.pop("except_files", None)  # a person's list of files is the whole of it
    origin = {"by": old.author, "edited_by": username(index.project), "first_wording": first_wording(old)}
    if edit_ids := index.amendments.ids_of_edits(old.id, old.slug):
        kept["includes"] = sorted(edit_ids)  # so that a sync can tell which of a teammate's it lacks
    return journal_records.signature(index.project, session) | origin | kept | reach.as_stored()


def _fingerprints(old: Note, text: NoteText, reach: NoteReach, checker: TriggerChecker) -> dict[str, object]:
    """The new words speak of today's code. Where that is not in this checkout, the old fingerprint stands."""
    known = old.details.fingerprints
    code: dict[str, object] = {anchor: known[anchor] for anchor in reach.triggers.files if anchor in known}
    return code | journal_records.without_empty(checker.fingerprints(reach.triggers.files, text.title, text.body))


def _readme_edits(index: Index, old: Note, new: journal.NoteRecord) -> list[Edit]:
    """The yes that published a personal note does not cover its new words."""
    edits = []
    for slug in index.items.slugs_holding([old.id], []):
        if (slug in PRIVATE_KBS) != (old.slug in PRIVATE_KBS):
            continue
        file = kb_files.readme_file(index.project, slug)
        document = readme.parse(file.text)
        items = [item for section in document.sections for item in readme.whole_items(document, section)]
        replacements = [(item, _reworded_item(item, old, new)) for item in items if item.origin == old.id]
        edits.append(Edit(slug, file, readme.with_items_replaced(file.text, replacements)))
    return edits


def plan_catching_up(index: Index, new: Note) -> Plan:
    """For READMEs to which a teammate promoted or moved the note before they had its rewording."""
    record = journal.NoteRecord(new.id, new.date, promote_note.text_of(new), {})
    earlier = {note.id: note for note in earlier_wordings(index, new)}
    edits = []
    for slug in index.items.slugs_holding(earlier, []):
        if (slug in PRIVATE_KBS) != (new.slug in PRIVATE_KBS):
            continue
        file = kb_files.readme_file(index.project, slug)
        items = readme.items_of(file.text)
        outdated = [item for item in items if item.origin in earlier and _is_as_saved(item, earlier[item.origin])]
        if any(item.origin == new.id for item in items):
            after = readme.without_items(file.text, outdated)
        else:
            replacements = [(item, _reworded_item(item, earlier[item.origin], record)) for item in outdated[:1]]
            after = readme.with_items_replaced(file.text, replacements)
        edits.append(Edit(slug, file, after))
    return Plan(edits)


def _is_as_saved(item: readme.Item, note: Note) -> bool:
    """An item that someone has changed by hand has words that no journal keeps, so it is left for a person."""
    return item.note.digest == note.digest


def _reworded_item(item: readme.Item, old: Note, new: journal.NoteRecord) -> str:
    """Finishing puts an item's subheadings before its title, and those stay."""
    text = new.text
    if item.via and item.note.title.endswith(f": {old.title}"):
        text = text._replace(title=item.note.title.removesuffix(old.title) + text.title)
    return readme.promoted_item(text, new.id, new.date, item.via)


def _after_rewording(index: Index, old: Note, new: journal.NoteRecord, changes: NoteChanges) -> None:
    home = index.project.home
    stays_muted = changes.muted is None and old.id in marks.read(home, "muted")
    if changes.muted or stays_muted:
        marks.add(home, "muted", new.id)
    if new.details.get("guard"):
        save_note.mark_guard_announced(index.project, new.id)
    if new.text.tag == "handoff":
        handoffs.record_place(index, new.id)
