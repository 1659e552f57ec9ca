"""Saving a note."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any, NamedTuple

from kb_recall.changes import already_saved, features, privacy, storable_text, writing
from kb_recall.changes.trigger_checks import TriggerChecker, require_trigger_for_guard
from kb_recall.delivery import reminders
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.note_details import FLAGS, TRIGGER_LISTS
from kb_recall.index.records import Entry, Knowledge, Note, ReadmeItem
from kb_recall.safe_text import clipped, inert, with_true_tags
from kb_recall.store import files, journal, marks, readme
from kb_recall.store.note import RETIRING, NoteText
from kb_recall.store.project import GLOBAL_KB, PERSONAL_KB, PRIVATE_KBS, PROJECT_KB

_MALFORMED_LINK = re.compile(r"\[(supersedes|resolved|contradicts|relates)\s*:", re.IGNORECASE)
_SIGNS_OF_SECTION = {
    "business_rules": r"\b(rule|must|never|always|policy)\b",
    "architecture": r"\b(design|architecture|decid|decision)",
    "key_files": r"\b(wrong file|which file)\b",
}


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
    entry: Knowledge  # a README item, if that already had the words
    message: str


def save(index: Index, draft: Draft, session: str = "") -> Saved:
    project = index.project
    content = with_true_tags(files.plain_newlines(draft.content).removeprefix(files.BOM).strip())
    storable_text.storable(project.home, storable_text.MAX_NOTE_CHARS, content=content)
    storable_text.storable(project.home, source=draft.source)
    text, checker = _text_of(content), TriggerChecker(project)
    lists = checker.lists(files=draft.files, commands=draft.commands, keywords=draft.keywords)
    reach = {name: value for name, value in (lists | {"always": draft.always, "guard": draft.guard}).items() if value}

    with writing.writing(index):
        kb, linked = _destination(index, draft.slug, text)
        text = text._replace(links=tuple((kind, note.id) for kind, note in linked))
        same = already_saved.same(index, content, kb, has_triggers=bool(reach))
        if same and text.tag in ("", same.tag) and set(text.links) <= _links_of(index, same):
            return _repeat(index, same, reach, checker, session)
        replaced = [note for kind, note in linked if kind == "supersedes"]
        replaced += [same] if isinstance(same, Note) and same.slug == kb and (text.links or not same.tag) else []
        inherited = _inherited(replaced, reach)
        reach |= inherited
        require_trigger_for_guard(reach)
        if text.tag == "handoff":
            replaced += index.notes.handoffs(kb)
        text = text._replace(links=tuple(dict.fromkeys([*text.links, *(("supersedes", old.id) for old in replaced)])))
        near = None if text.links else already_saved.nearest(index, text, kb)
        details = writing.details(project, session, source=draft.source, **reach, code=_code(checker, reach))
        note = journal.NoteRecord(_unused_id(index), journal.today(), text, details)
        is_new_kb, kb = not kb, kb or features.create(index).slug
        writing.add_records(index, kb, [note])
        features.record_rename(index)
        entry = lookup.note(index, note.id, kb)
    with suppress(OSError):
        know_guard(index, entry)
        if not session:
            marks.append(reminders.save_stamp_path(project), ".")
    said = [f"Saved [id:{note.id}] to {project.name}/{kb}{' (new KB)' * is_new_kb}."]
    if draft.slug and kb == PERSONAL_KB and not draft.slug.strip().endswith(PERSONAL_KB):
        said.append("A [preference] is private. If the user wants the team to have it, save it as a [rule].")
    if retired := [target for kind, target in text.links if kind in RETIRING]:
        said.append(f"Retired {', '.join(retired[:5])}{', keeping its triggers' * bool(inherited)}.")
    return Saved(entry, " ".join(filter(None, [*said, _advice(entry, near), *checker.remarks])))


def report_miss(index: Index, description: str, slug: str, session: str = "") -> Saved:
    return save(index, Draft("[MISS] " + description.strip().removeprefix("[MISS]"), slug), session)


def _text_of(content: str) -> NoteText:
    text = NoteText.parse(content)
    if not text.title:
        raise RefusedError("The note is empty. Say what was learned.")
    if already_saved.is_delivered_context(content):
        raise RefusedError("That is context that recall delivered, so it is already saved. Save only what is new.")
    if link := _MALFORMED_LINK.match(text.title):
        raise RefusedError(f"Write each link as [{link[1].lower()}:ID], with one id of hex digits in it.")
    return text


def _destination(index: Index, slug: str, text: NoteText) -> tuple[str, list[tuple[str, Note]]]:
    """The KB, empty if the branch has none yet, and the notes that the text links to."""
    is_preference = privacy.is_preference(text)
    default_kb = PERSONAL_KB if is_preference else ""
    kb = features.target_kb(index, slug or default_kb, create=True)
    if text.links:
        index.refresh()
    linked = [(kind, lookup.note(index, target, kb)) for kind, target in text.links]
    if not slug:
        for kind, note in linked:
            kb = _kb_to_follow(index, kind, note, kb)
    if is_preference and kb not in PRIVATE_KBS:
        kb = PERSONAL_KB
    for kind, note in linked:
        if is_preference and kind in RETIRING and note.slug not in PRIVATE_KBS:
            raise RefusedError(
                f"A [preference] is private, so it cannot retire a note in {note.slug}. "
                "Use another tag, or leave out the link."
            )
        _check_link(kind, note, kb)
    return kb, linked


def _kb_to_follow(index: Index, kind: str, note: Note, kb: str) -> str:
    """A link to a personal note is personal, and a replacement must reach everyone that the old note did."""
    home = note.slug
    if note.slug != kb and PROJECT_KB in index.entries.slugs_with_id(note.id):
        home = PROJECT_KB
    if home in PRIVATE_KBS or (home == PROJECT_KB and kind == "supersedes"):
        return home
    return kb


def _check_link(kind: str, note: Note, kb: str) -> None:
    if note.slug in PRIVATE_KBS and kb not in PRIVATE_KBS:
        raise RefusedError(f"{note.id} is a personal note, which a shared one cannot refer to. Save to {note.slug}.")
    if kind in RETIRING and note.slug != kb and (kb in PRIVATE_KBS or note.slug == GLOBAL_KB):
        raise RefusedError(f"A note in {kb} cannot retire one in {note.slug}. Save it there, or leave out the link.")
    if kind == "resolved" and note.golden:
        raise RefusedError(f"{note.id} is golden. Supersede it, or ask the user to run `recall forget --force`.")


def _inherited(replaced: list[Note], reach: dict[str, Any]) -> dict[str, Any]:
    """Rewording a note should not stop it from arriving. Triggers that are given take the old ones' place."""
    kept: dict[str, Any] = {flag: True for flag in FLAGS if any(getattr(old.flags, flag) for old in replaced)}
    for name in TRIGGER_LISTS if reach.keys().isdisjoint(TRIGGER_LISTS) else ():
        kept[name] = list(dict.fromkeys(each for old in replaced for each in old.triggers.named(name)))
    return {name: value for name, value in kept.items() if value}


def _code(checker: TriggerChecker, reach: dict[str, Any]) -> dict[str, Any]:
    return {anchor: taken for anchor, taken in checker.fingerprints(reach.get("files", [])).items() if taken}


def _unused_id(index: Index) -> str:
    ids = iter(journal.new_id, "")
    return next(each for each in ids if not index.entries.slugs_with_id(each))


def _links_of(index: Index, entry: Knowledge) -> set[tuple[str, str]]:
    return {(link.kind, link.target) for link in index.links.outgoing(entry.row)}


def _repeat(index: Index, same: Knowledge, reach: dict[str, Any], checker: TriggerChecker, session: str) -> Saved:
    place = f"{index.project.name}/{same.slug}"
    if isinstance(same, ReadmeItem):
        return Saved(same, f"Already in the README of {place}.")
    said = f"Already saved as [id:{same.id}] in {place}."
    if new := same.lacking(reach):
        require_trigger_for_guard(same.triggers_and_flags() | new)
        record = writing.amendment(index, same, "extend", new | {"code": _code(checker, new)}, session)
        said += " Its new triggers were added."
    elif same.tag == "MISS":
        record = writing.amendment(index, same, "repeat", {}, session)
        said += f" It has happened again. {_advice(same, None)}"
    else:
        return Saved(same, said)
    writing.add_records(index, same.slug, [record])
    entry = lookup.note(index, same.id, same.slug)
    know_guard(index, entry)
    return Saved(entry, " ".join([said, *checker.remarks]))


def _advice(entry: Note, near: Entry | None) -> str:
    if entry.tag == "MISS":
        words = f"{entry.title} {entry.body}".lower()
        section = next((key for key, sign in _SIGNS_OF_SECTION.items() if re.search(sign, words)), "critical_warnings")
        alike = f"It resembles [id:{near.id}]. " if near else ""
        return f"{alike}Now mend the KB: append what it should have said to {section} (update_readme)."
    if near:
        title = clipped(inert(near.title), 50)
        return f'It resembles [id:{near.id}] "{title}"; to replace that, save again with [supersedes:{near.id}].'
    if entry.tag in readme.SECTION_FOR_TAG and entry.slug not in PRIVATE_KBS:
        return f"If it will last, promote it to {readme.SECTION_FOR_TAG[entry.tag]}."
    return ""


def know_guard(index: Index, entry: Note) -> None:
    """One's own guard is not announced."""
    if entry.flags.guard:
        marks.add(index.project, "guards", entry.id)
