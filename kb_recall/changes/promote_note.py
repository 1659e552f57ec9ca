"""Promoting a note into a README."""

from __future__ import annotations

from typing import NamedTuple

from kb_recall.changes import kb_files
from kb_recall.changes.plans import Edit, Plan
from kb_recall.delivery.presenter import Presenter
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.records import Knowledge, Note
from kb_recall.store import readme
from kb_recall.store.files import TextFile
from kb_recall.store.note import NoteText
from kb_recall.store.project import PROJECT_KB

_SECTION_FOR_TAG = readme.SECTION_FOR_LASTING_TAG | {
    "bug": "critical_warnings",
    "MISS": "critical_warnings",
    "preference": "business_rules",
    "idea": "open_items",
}


class Promotion(NamedTuple):
    plan: Plan  # empty if the README already has the note
    note_id: str
    slug: str
    section: str


def text_of(entry: Knowledge) -> NoteText:
    return NoteText(entry.tag, entry.title, entry.body)


def section_for(note: Note) -> str:
    return _SECTION_FOR_TAG.get(note.tag, "architecture")


def item_for(note: Knowledge, slug: str) -> str:
    """The note as this KB's README will have it."""
    via = "" if note.slug == slug else f"feature:{note.slug}"
    return readme.promoted_item(text_of(note), note.id, note.date, via)


def plan_promotion(index: Index, note_id: str, typed_slug: str = "", *, to_project: bool = False) -> Promotion:
    note = _promotable_note(index, note_id, typed_slug)
    slug = PROJECT_KB if to_project else note.slug
    file = kb_files.readme_file(index.project, slug)
    if any(item.origin == note.id for item in readme.items_of(file.text)):
        return Promotion(Plan(), note.id, slug, section_for(note))
    if typed := _typed_copy(file.text, note):
        section, item = typed
        after = readme.with_items_replaced(file.text, [(item, readme.marked(file.text, item, note.id, note.date))])
    else:
        section = section_for(note)
        after = _with_note_added(index, file, note, slug)
    return Promotion(Plan([Edit(slug, file, after)], built_on=[note], can_be_undone=True), note.id, slug, section)


def _promotable_note(index: Index, note_id: str, typed_slug: str) -> Note:
    index.refresh()
    slug = lookup.exact_slug(index, typed_slug) if typed_slug else ""
    note = lookup.note(index, note_id, slug)
    if note.retired:
        raise RefusedError(f"{note.id} is retired, so it cannot be promoted.")
    if note.tag == "handoff":
        raise RefusedError(f"{note.id} is a handoff, so it cannot be promoted.")
    return note


def _typed_copy(text: str, note: Note) -> tuple[str, readme.Item] | None:
    """An item with the note's words that someone has typed in already, with its section."""
    for section in readme.parse(text).sections:
        for item in section.items:
            if item.text and not item.origin and item.note.digest == note.digest:
                return section.key, item
    return None


def _with_note_added(index: Index, file: TextFile, note: Note, slug: str) -> str:
    """The notes that it supersedes leave the README."""
    outdated = index.links.ids_superseded_by(note.row)
    text = readme.without_items(file.text, [item for item in readme.items_of(file.text) if item.origin in outdated])
    section = section_for(note)
    after = readme.with_items_added(text, section, [item_for(Presenter(index).worded_note(note), slug)])
    kb_files.check_sections_survive(file, after, section)
    return after
