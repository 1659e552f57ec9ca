"""A file that git left with conflict markers, as text without them in which each disagreement is marked."""

from __future__ import annotations

from collections import defaultdict
from difflib import SequenceMatcher
from typing import Any

from kb_recall.store import journal, markdown, readme, readme_merge
from kb_recall.store.item_merge import UNKNOWN, gist
from kb_recall.store.note import as_conflict


def marked_readme(text: str) -> str:
    """Both sides merged. Items that differ in one place stand under a Conflict line."""
    ours, theirs = markdown.conflict_sides(text)
    return readme_merge.merge(_assumed_base(ours, theirs), ours, theirs)


def _assumed_base(ours: str, theirs: str) -> str:
    """What the sides agree on, with a stand-in wherever they have different items in one place."""
    mine, yours = readme.parse(ours), readme.parse(theirs)
    replacements = []
    for key in {section.key for section in mine.sections}:
        items = mine.items(key)
        their_gists = [gist(item.text) for item in yours.items(key)]
        matcher = SequenceMatcher(None, [gist(item.text) for item in items], their_gists, autojunk=False)
        for kind, start, end, _, _ in matcher.get_opcodes():
            if kind == "equal":
                continue
            differing = [item for item in items[start:end] if not readme.heading_level(item.text)]
            if kind == "replace" and differing:
                replacements.append((differing.pop(0), f"\n{UNKNOWN}\n"))
            replacements += [(item, "") for item in differing]
    lines = readme.with_items_replaced(ours, replacements).split("\n")
    # Without front matter in the base, a field that differs is one that both sides set.
    return "\n".join(lines[mine.matter.end :])


def marked_journal(text: str) -> str:
    """Both sides' entries. The versions of a note become one note, so that neither is ever read alone."""
    ours, theirs = ([entry.rstrip() for entry in journal.split(side)[1]] for side in markdown.conflict_sides(text))
    common = set(ours) & set(theirs)
    mine, yours = _by_identity(ours, common), _by_identity(theirs, common)
    entries = []
    for identity in mine | yours:
        if identity in mine and identity in yours:
            entries += _combined(mine[identity] + yours[identity])
        else:
            entries += mine.get(identity) or yours[identity]
    return "\n\n".join(entries) + "\n"


def _by_identity(entries: list[str], common: set[str]) -> dict[str, list[str]]:
    """An entry that the other side lacks is known by its id or, if it was typed without one, by its place."""
    found = defaultdict(list)
    above = ""
    for entry in entries:
        if entry in common:
            found[entry] = [entry]
            above = entry
        else:
            found[journal.written_id(entry) or f"under {above}"].append(entry)
    return found


def _combined(entries: list[str]) -> list[str]:
    entries = list(dict.fromkeys(entries))
    if len(entries) == 1:
        return entries
    notes = [record for record in map(journal.parse, entries) if isinstance(record, journal.NoteRecord)]
    if len(notes) < len(entries):
        return entries
    text = as_conflict([note.text for note in notes])
    return [str(notes[0]._replace(text=text, details=_all_details(notes))).rstrip()]


def _all_details(notes: list[journal.NoteRecord]) -> dict[str, Any]:
    """Whatever triggers one version brings them all."""
    details: dict[str, Any] = {}
    for note in notes:
        for name, value in note.details.items():
            known = details.get(name)
            if isinstance(known, list) and isinstance(value, list):
                details[name] = known + [each for each in value if each not in known]
            elif not known:
                details[name] = value
    return details
