"""Changing a README's sections: appending, replacing, and promoting notes into them."""

from __future__ import annotations

import re
from contextlib import suppress

from kb_recall.curation import checks, features, writing
from kb_recall.curation.plans import Edit, Plan, removes_text
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.records import Entry
from kb_recall.store import files, markdown, readme
from kb_recall.store.note import ID, NoteText
from kb_recall.store.project import PRIVATE_KBS, PROJECT_KB

_SECTION_FOR_TAG = readme.SECTION_FOR_TAG | {
    "bug": "critical_warnings",
    "MISS": "critical_warnings",
    "preference": "business_rules",
    "idea": "open_items",
}
# A note as a load shows it, which is how a model hands it back.
_SHOWN_ID = re.compile(rf"^([-*] )?\[id:({ID})\] ")
_BYLINE = re.compile(r" \((?:[^()\n]*, \d{4}-\d\d-\d\d|README \w+)[^\n]*\)$", re.MULTILINE)


def text_of(entry: Entry) -> NoteText:
    return NoteText(entry.tag, entry.title, entry.body)


def section_for(note: Entry) -> str:
    return _SECTION_FOR_TAG.get(note.tag, "architecture")


def item_for(note: Entry, kb: str, text: NoteText | None = None) -> str:
    return readme.promoted_item(
        text or text_of(note), note.id, note.date, "" if note.kb == kb else f"feature:{note.kb}"
    )


def plan_promotion(index: Index, note_id: str, slug: str = "", *, to_project: bool = False) -> Plan:
    index.refresh()
    note = lookup.note(index, note_id, slug and lookup.exact_slug(index, slug))
    if note.retired or note.tag == "handoff":
        raise RefusedError(f"{note.id} is {'retired' if note.retired else 'a handoff'}, so it cannot be promoted.")
    kb, section = PROJECT_KB if to_project else note.kb, section_for(note)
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
    outdated = _superseded_by(index, note)
    text = readme.with_items_replaced(file.text, [(item, "") for _, item in items if item.origin in outdated])
    edit = checked(Edit(kb, file, readme.with_items_added(text, section, [item_for(note, kb)])), section)
    is_published = note.kb in PRIVATE_KBS and kb not in PRIVATE_KBS
    return Plan(done, [edit], needs_review=is_published or removes_text(edit))


def _superseded_by(index: Index, note: Entry) -> set[str]:
    """The ids of the notes that this one replaces, and that those replaced."""
    rows = index.query(
        "WITH RECURSIVE older(at) AS (VALUES (?) UNION SELECT resolved FROM links JOIN older ON entry = at"
        " WHERE kind = 'supersedes') SELECT id FROM entries JOIN older ON row = at",
        note.row,
    )
    return {each for (each,) in rows} - {note.id}


def plan_section(index: Index, slug: str, section: str, content: str, mode: str) -> Plan:
    home, content = index.project.home, files.plain_newlines(content).strip("\n").rstrip()
    checks.storable(home, checks.MAX_SECTION_CHARS, content=content)
    checks.storable(home, section=section, mode=mode)
    if mode not in ("replace", "append"):
        raise RefusedError("mode must be replace or append.")
    if markdown.without_conflict_markers(content) != content:
        raise RefusedError("The content has git conflict markers. Indent those lines, or leave them out.")
    kb, key = features.target_kb(index, slug), readme.section_key(section)
    file = writing.readme_file(index.project, kb)
    document = readme.parse(file.text)
    if key not in (known := dict.fromkeys([*readme.SECTIONS, *(each.key for each in document.sections if each.key)])):
        raise RefusedError(f"There is no such section. Use one of: {', '.join(known)}.")
    sources = _sources(index, kb, content, document, key)
    place = f"{key} of {index.project.name}/{kb}"
    if mode == "append":
        if not sources:
            raise RefusedError("The content is empty. Say what to append.")
        new = _not_yet_in(document, key, sources)
        if not new:
            return Plan(f"That is already in the README of {index.project.name}/{kb}.")
        edit = checked(Edit(kb, file, readme.with_items_added(file.text, key, new)), key)
        promoted = "".join(f" It promotes [id:{each}]." for each in re.findall(rf"<!-- from:({ID})", "".join(new))[:3])
        return Plan(f"Added to {place}.{promoted}", [edit])
    if sources == [document.source(item) for item in document.items(key)]:
        return Plan(f"{place} already says that.")
    edit = checked(Edit(kb, file, readme.with_section_replaced(file.text, key, sources)), key)
    return Plan(f"Updated {place}.", [edit], needs_review=removes_text(edit))


def _sources(index: Index, kb: str, content: str, document: readme.Readme, key: str) -> list[str]:
    """`content` as items. One that repeats a note, or names it as a load does, is that note's promotion."""
    first, _, rest = content.partition("\n")
    if first.startswith("#") and readme.section_key(first) == key:
        content = rest
    if whole := _repeated_note(index, kb, NoteText.parse(content)):
        return [item_for(whole, kb)]
    given = readme.parse("## _\n" + markdown.contained(content))
    present = {(item.origin, item.note[:3]): document.source(item) for item in document.items(key)}
    sources = []
    for item in given.sections[-1].items:
        note, text = None, item.note
        if shown := _SHOWN_ID.match(item.text):
            with suppress(RefusedError):
                note = lookup.note(index, shown[2], kb)
                text = item._replace(text=_BYLINE.sub("", _SHOWN_ID.sub(r"\1", item.text), count=1)).note
        if not item.origin and (note := note or _repeated_note(index, kb, text)):
            text = text._replace(tag=text.tag or note.tag)
            sources.append(present.get((note.id, text[:3])) or item_for(note, kb, text))
        else:
            sources.append(given.source(item))
    return sources


def _repeated_note(index: Index, kb: str, text: NoteText) -> Entry | None:
    found = index.entries("digest = ? AND +kb = ? AND id != '' AND retired = '' ORDER BY section", text.digest, kb)
    return next(iter(index.entries_at(each.twin if each.section else each.row for each in found)), None)


def _not_yet_in(document: readme.Readme, key: str, sources: list[str]) -> list[str]:
    """A repeated bullet or note is left out. A heading or paragraph may recur, so it is only if all of it is there."""
    present = {item.note.digest for item in document.items(key)}
    lines = set(document.lines)
    promoted = {item.origin for each in document.sections for item in each.items if item.origin}
    items = [readme.parse(f"## _\n{source}").sections[-1].items[0] for source in sources]
    known = [
        item.origin in promoted
        or (item.note.digest in present if item.text and source[0] != "|" else lines.issuperset(source.split("\n")))
        for item, source in zip(items, sources, strict=True)
    ]
    if all(known):
        return []
    return [
        source
        for source, item, is_known in zip(sources, items, known, strict=True)
        if not (is_known and item.is_listed)
    ]


def checked(edit: Edit, key: str) -> Edit:
    """Refuses an edit that would not land in its section, or would disturb another."""
    before, after = readme.parse(edit.file.text), readme.parse(edit.after)
    keys = [section.key for section in before.sections]
    if [section.key for section in after.sections] != (keys if key in keys else [*keys, key]):
        raise RefusedError(f"Nothing was written: {edit.file.path} has an unclosed code fence or comment. Close it.")
    return edit
