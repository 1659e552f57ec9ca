"""Saving a note."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any, NamedTuple

from kb_recall.context import reminders
from kb_recall.context.safe_text import clipped, inert
from kb_recall.curation import checks, features, writing
from kb_recall.curation.duplicates import likeness
from kb_recall.curation.trigger_checks import TriggerChecker
from kb_recall.errors import RefusedError
from kb_recall.index import lookup, ranking, records, terms
from kb_recall.index.database import LISTED, Index
from kb_recall.index.records import TRIGGER_LISTS, Entry
from kb_recall.store import files, journal, marks, readme
from kb_recall.store.note import ID, RETIRING, NoteText
from kb_recall.store.project import PERSONAL_KB, PRIVATE_KBS

NEAR = 0.6  # the share of their terms that two notes have in common
_INJECTED = re.compile(r'^<recall(?: kb="[^"\n]*")?>$', re.MULTILINE)
_SHOWN_NOTE = re.compile(rf"(?:- )?\[id:({ID})\] ")


class Draft(NamedTuple):
    content: str
    slug: str = ""
    files: list[str] | None = None
    commands: list[str] | None = None
    keywords: list[str] | None = None
    always: bool = False
    guard: bool = False
    source: str = ""


class Saved(NamedTuple):
    entry: Entry
    message: str
    is_new: bool


def save(index: Index, draft: Draft, session: str = "") -> Saved:
    project = index.project
    content = files.plain_newlines(draft.content).removeprefix(files.BOM).strip()
    checks.storable(project.home, checks.MAX_NOTE_CHARS, content=content)
    checks.storable(project.home, source=draft.source)
    text = NoteText.parse(content)
    if not text.title:
        raise RefusedError("The note is empty. Say what was learned.")
    if _INJECTED.match(content) or (_INJECTED.search(content) and "</recall>" in content and "[id:" in content):
        raise RefusedError("That is context that recall delivered, so it is already saved. Save only what is new.")
    checker = TriggerChecker(project)
    lists = checker.lists(files=draft.files, commands=draft.commands, keywords=draft.keywords)
    triggers = {
        name: value for name, value in (lists | {"always": draft.always, "guard": draft.guard}).items() if value
    }
    code = {anchor: taken for anchor, taken in checker.fingerprints(lists.get("files", [])).items() if taken}

    with writing.writing(index):
        slug = draft.slug or (PERSONAL_KB if text.tag == "preference" else "")
        kb = features.target_kb(index, slug, create=True)
        if text.links:
            index.refresh()
        text = text._replace(links=tuple((kind, _linked(index, target, kb).id) for kind, target in text.links))
        same = _shown_note(index, content, kb) or _same_note(index, text, kb, bool(triggers))
        if same and (same.tag == text.tag or not text.tag) and set(text.links) <= _links_of(index, same):
            return _repeat(index, same, triggers, code, checker.remarks)
        require_trigger_for_guard(triggers)
        is_created = not kb
        kb = kb or features.create(index).slug
        replaced = [same] if same and same.id and (text.links or not same.tag) else []
        if text.tag == "handoff":
            replaced += index.entries(f"kb = ? AND tier = ? AND {LISTED}", kb, records.HANDOFF)
        text = text._replace(links=tuple(dict.fromkeys([*text.links, *(("supersedes", old.id) for old in replaced)])))
        near = None if text.links else _nearest(index, text)
        details = writing.details(project, session, source=draft.source, **triggers, code=code)
        note = journal.Note(_unused_id(index), journal.today(), text, details)
        writing.add_records(index, kb, [note])
        features.record_rename(index)
        entry = lookup.note(index, note.id, kb)
    _note_own_save(index, entry, session)
    said = f"Saved [id:{note.id}] to {project.name}/{kb}{' (new KB)' if is_created else ''}."
    return Saved(entry, " ".join([said, *_advice(entry, text, near), *checker.remarks]), is_new=True)


def _unused_id(index: Index) -> str:
    ids = iter(journal.new_id, "")
    return next(each for each in ids if not index.value("SELECT 1 FROM entries WHERE id != '' AND id = ?", each))


def require_trigger_for_guard(triggers: dict[str, Any]) -> None:
    if triggers.get("guard") and not any(triggers.get(name) for name in TRIGGER_LISTS):
        raise RefusedError("A guard needs a file, command or keyword to stop at. Add one.")


def _linked(index: Index, target: str, kb: str) -> Entry:
    note = lookup.note(index, target, kb)
    if note.kb in PRIVATE_KBS and kb not in PRIVATE_KBS:
        raise RefusedError(f"{note.id} is a personal note, which a shared one cannot refer to. Save to {note.kb}.")
    return note


def _links_of(index: Index, entry: Entry) -> set[tuple[str, str]]:
    return set(index.query("SELECT kind, target FROM links WHERE entry = ?", entry.row))


def _shown_note(index: Index, content: str, kb: str) -> Entry | None:
    """The note that `content` is a delivered copy of."""
    if shown := _SHOWN_NOTE.match(content):
        with suppress(RefusedError):
            note = lookup.note(index, shown[1], kb)
            return note if inert(note.title[:60]) in content else None
    return None


def _same_note(index: Index, text: NoteText, kb: str, has_triggers: bool) -> Entry | None:
    """A current note with these very words. A README item counts too, unless there are triggers for it to carry."""
    same = index.entries(
        "digest = ? AND +kb = ? AND retired = '' ORDER BY section, tag != ?", text.digest, kb, text.tag
    )
    for entry in same:
        if entry.section and entry.twin:
            return index.entries_at([entry.twin])[0]
        if not entry.section or not (has_triggers or entry.section == "summary"):
            return entry
    return None


def _repeat(index: Index, same: Entry, triggers: dict[str, Any], code: dict[str, Any], remarks: list[str]) -> Saved:
    place, had = f"{index.project.name}/{same.kb}", same.detail()
    added = {
        name: [each for each in value if each not in same.triggers(name)]
        if name in TRIGGER_LISTS
        else not had.get(name)
        for name, value in triggers.items()
    }
    new: dict[str, Any] = {name: value for name, value in added.items() if value}
    said = f"Already saved as [id:{same.id}] in {place}." if same.id else f"Already in the README of {place}."
    if not new:
        return Saved(same, said, is_new=False)
    require_trigger_for_guard(had | new)
    if code := {anchor: taken for anchor, taken in code.items() if anchor in new.get("files", [])}:
        new["code"] = code
    writing.add_records(index, same.kb, [writing.amendment(index, same, "extend", new)])
    entry = lookup.note(index, same.id, same.kb)
    know_guard(index, entry)
    return Saved(entry, " ".join([said, "Its new triggers were added.", *remarks]), is_new=False)


def _nearest(index: Index, text: NoteText) -> Entry | None:
    own = set(terms.of_text(f"{text.title} {text.body}"))
    scored = ranking.Query(index, list(own)).ranked(postings=200, candidates=4)
    for entry in index.entries_at(each.row for each in scored if each.shared >= NEAR * len(own)):
        if entry.id and not entry.retired and likeness(own, set(terms.of_text(f"{entry.title} {entry.body}"))) >= NEAR:
            return entry
    return None


def _advice(entry: Entry, text: NoteText, near: Entry | None) -> list[str]:
    retired = [target for kind, target in text.links if kind in RETIRING]
    advice = [f"Retired {', '.join(retired[:5])}."] if retired else []
    if near:
        title = clipped(inert(near.title), 50)
        advice.append(
            f'It resembles [id:{near.id}] "{title}"; to replace that, save again with [supersedes:{near.id}].'
        )
    elif text.tag == "MISS":
        advice.append(f"Now mend the KB: append what it should have said to {_section_to_mend(text)} (update_readme).")
    elif text.tag in readme.SECTION_FOR_TAG and entry.kb not in PRIVATE_KBS:
        advice.append(f"If it will last, promote it to {readme.SECTION_FOR_TAG[text.tag]}.")
    return advice


def _section_to_mend(text: NoteText) -> str:
    words = f"{text.title} {text.body}".lower()
    signs = {
        "business_rules": r"\b(rule|must|never|always|policy)\b",
        "architecture": r"\b(design|architecture|decid|decision)",
        "key_files": r"\b(wrong file|which file|where .* (is|lives))\b",
    }
    return next((section for section, sign in signs.items() if re.search(sign, words)), "critical_warnings")


def know_guard(index: Index, entry: Entry) -> None:
    """One's own guard is not announced."""
    if entry.guard:
        marks.add(index.project, "guards", entry.id)


def _note_own_save(index: Index, entry: Entry, session: str) -> None:
    with suppress(OSError):
        know_guard(index, entry)
        if not session:
            marks.append(reminders.save_stamp_path(index.project), ".")


def report_miss(index: Index, description: str, slug: str, session: str = "") -> Saved:
    return save(index, Draft("[MISS] " + description.strip().removeprefix("[MISS]"), slug), session)
