"""A file that git left with conflict markers, as text without them in which each disagreement is marked."""

from __future__ import annotations

from collections import defaultdict
from difflib import SequenceMatcher

from kb_recall.store import git_markers, journal, readme, readme_merge
from kb_recall.store.item_text import UNKNOWN, gist
from kb_recall.store.journal_details import Details
from kb_recall.store.note import as_conflict


def marked_readme(text: str) -> str:
    """Both sides merged. Items that differ in one place stand under a Conflict line."""
    ours, theirs = git_markers.sides(text)
    return readme_merge.merge(_assumed_base(ours, theirs), ours, theirs)


def _assumed_base(ours: str, theirs: str) -> str:
    """What the sides agree on, with a stand-in wherever they have different items in one place."""
    our_readme = readme.parse(ours)
    their_readme = readme.parse(theirs)
    replacements = []
    for key in {section.key for section in our_readme.sections}:
        replacements += _undoing_differences(our_readme.items(key), their_readme.items(key))
    lines = readme.with_items_replaced(ours, replacements).split("\n")
    # Without front matter in the base, a field that differs is one that both sides set.
    return "\n".join(lines[our_readme.matter.end :])


def _undoing_differences(ours: list[readme.Item], theirs: list[readme.Item]) -> list[tuple[readme.Item, str]]:
    """Each of our items that they lack, and what is to stand in its place."""
    our_gists = [gist(item.text) for item in ours]
    their_gists = [gist(item.text) for item in theirs]
    replacements = []
    for action, start, end, _, _ in SequenceMatcher(None, our_gists, their_gists, autojunk=False).get_opcodes():
        if action == "equal":
            continue
        differing = [item for item in ours[start:end] if not readme.heading_level(item.text)]
        if action == "replace" and differing:
            replacements.append((differing.pop(0), f"\n{UNKNOWN}\n"))
        replacements += [(item, "") for item in differing]
    return replacements


def marked_journal(text: str) -> str:
    """Both sides' entries. The versions of a note become one note, so that neither is ever read alone."""
    sides = git_markers.sides(text)
    our_entries = _entries(sides.ours)
    their_entries = _entries(sides.theirs)
    common = set(our_entries) & set(their_entries)
    ours = _by_identity(our_entries, common)
    theirs = _by_identity(their_entries, common)
    entries = []
    for identity in ours | theirs:
        if identity in ours and identity in theirs:
            entries += _combined(ours[identity] + theirs[identity])
        else:
            entries += ours.get(identity) or theirs[identity]
    return "\n\n".join(entries) + "\n"


def _entries(text: str) -> list[str]:
    _, entries = journal.split(text)
    return [entry.rstrip() for entry in entries]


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
    combined = notes[0]._replace(text=text, details=_all_details(notes))
    return [str(combined).rstrip()]


def _all_details(notes: list[journal.NoteRecord]) -> Details:
    """Whatever triggers one version brings them all."""
    details: Details = {}
    for note in notes:
        for name, value in note.details.items():
            known = details.get(name)
            if isinstance(known, list) and isinstance(value, list):
                details[name] = known + [each for each in value if each not in known]
            elif not known:
                details[name] = value
    return details
