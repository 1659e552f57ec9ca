"""Promoting a note into a README."""

from __future__ import annotations

from kb_recall.changes import writing
from kb_recall.changes.plans import Edit, Plan, removes_text
from kb_recall.delivery.presenter import Presenter
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.records import Knowledge, Note
from kb_recall.store import readme
from kb_recall.store.note import NoteText
from kb_recall.store.project import PRIVATE_KBS, PROJECT_KB

_SECTION_FOR_TAG = readme.SECTION_FOR_TAG | {
    "bug": "critical_warnings",
    "MISS": "critical_warnings",
    "preference": "business_rules",
    "idea": "open_items",
}


def text_of(entry: Knowledge) -> NoteText:
    return NoteText(entry.tag, entry.title, entry.body)


def section_for(note: Note) -> str:
    return _SECTION_FOR_TAG.get(note.tag, "architecture")


def item_for(note: Knowledge, kb: str) -> str:
    return readme.promoted_item(text_of(note), note.id, note.date, "" if note.slug == kb else f"feature:{note.slug}")


def plan_promotion(index: Index, note_id: str, slug: str = "", *, to_project: bool = False) -> Plan:
    index.refresh()
    note = lookup.note(index, note_id, slug and lookup.exact_slug(index, slug))
    if note.retired or note.tag == "handoff":
        raise RefusedError(f"{note.id} is {'retired' if note.retired else 'a handoff'}, so it cannot be promoted.")
    kb, section = PROJECT_KB if to_project else note.slug, section_for(note)
    file = writing.readme_file(index.project, kb)
    items = [(each.key, item) for each in readme.parse(file.text).sections for item in each.items if item.text]
    place = f"{index.project.name}/{kb}"
    if any(item.origin == note.id for _, item in items):
        return Plan(f"[id:{note.id}] is already in the README of {place}.")
    done = f"Promoted [id:{note.id}] to {section} of {place}."
    for key, item in items:
        if not item.origin and item.note.digest == note.digest:  # someone typed it in already
            after = readme.with_items_replaced(file.text, [(item, readme.marked(file.text, item, note.id, note.date))])
            return Plan(done.replace(section, key), [Edit(kb, file, after)])
    worded = Presenter(index).worded_note(note)
    outdated = index.links.ids_superseded_by(note.row)
    text = readme.with_items_replaced(file.text, [(item, "") for _, item in items if item.origin in outdated])
    edit = checked(Edit(kb, file, readme.with_items_added(text, section, [item_for(worded, kb)])), section)
    is_published = note.slug in PRIVATE_KBS and kb not in PRIVATE_KBS
    return Plan(done, [edit], needs_review=is_published or removes_text(edit))


def checked(edit: Edit, key: str) -> Edit:
    """Refuses an edit that would not land in its section, or would disturb another."""
    before, after = readme.parse(edit.file.text), readme.parse(edit.after)
    keys = [section.key for section in before.sections]
    if [section.key for section in after.sections] != (keys if key in keys else [*keys, key]):
        raise RefusedError(f"Nothing was written: {edit.file.path} has an unclosed code fence or comment. Close it.")
    return edit
