"""What our commits say. They name KBs and count notes, and never quote one: a purge could not reach the text."""

from __future__ import annotations

import enum
from collections import Counter
from collections.abc import Mapping

from kb_recall.quantities import counted
from kb_recall.safe_text import clipped
from kb_recall.sharing import paths
from kb_recall.sharing.clone import Contents
from kb_recall.sharing.driver import lenient_text
from kb_recall.store import journal, route, secrets
from kb_recall.store.code_repository import COMMIT_TRAILER
from kb_recall.store.project import Project

MOST_SUBJECT_CHARS = 72


class CommitKind(enum.Enum):
    SAVE = "save"
    MERGE = "merge"
    MOVE = "move"  # it tells those on an old remote of the new one


# They were the whole message in release 1.0, whose commits may still be unsent.
_PLAIN_SUBJECTS = {CommitKind.SAVE: "Save notes", CommitKind.MERGE: "Merge notes", CommitKind.MOVE: "The KB has moved"}


def kind_of(message: str) -> CommitKind | None:
    """None for a person's own commit."""
    lines = message.strip().split("\n")
    for kind, subject in _PLAIN_SUBJECTS.items():
        if lines == [subject] or f"{COMMIT_TRAILER} {kind.value}" in lines:
            return kind
    return None


def message(project: Project, kind: CommitKind, changed: Mapping[str, Contents]) -> str:
    shared = {path: contents for path, contents in changed.items() if _can_be_named(path)}
    subject = ""
    if kind is CommitKind.SAVE:
        subject = _summary(shared) or _file_names(shared)
    if not subject or any(secrets.find(subject)):  # a KB may be called `password`
        subject = _PLAIN_SUBJECTS[kind]
    paragraphs = [subject]
    if route.of(project) or kind is CommitKind.MOVE:  # the remote that is left may be the code's
        paragraphs.append("[skip ci]")
    paragraphs.append(f"{COMMIT_TRAILER} {kind.value}")
    return "\n\n".join(paragraphs)


def _can_be_named(path: str) -> bool:
    return path.isprintable() and not paths.stays_local(path)


def _file_names(changed: Mapping[str, Contents]) -> str:
    if not changed:
        return ""
    return clipped(f"Update {', '.join(sorted(changed))}", MOST_SUBJECT_CHARS)


def _summary(changed: Mapping[str, Contents]) -> str:
    """Such as `refunds: 3 notes; tax: README`. Empty if no KB has changed."""
    notes = Counter[str]()
    readmes = set()
    for path, (before, after) in changed.items():
        if before == after:
            continue
        if paths.is_kb_journal(path):
            notes[paths.slug_of(path)] += len(_new_note_ids(before, after))
        elif paths.is_kb_readme(path):
            readmes.add(paths.slug_of(path))
    slugs = sorted({*notes, *readmes}, key=lambda slug: (-notes[slug], slug))
    parts = [f"{slug}: {_change(notes[slug], has_readme_changed=slug in readmes)}" for slug in slugs]
    subject = "; ".join(parts)
    if len(parts) > 1 and len(subject) > MOST_SUBJECT_CHARS:
        return f"{parts[0]}; and {counted(len(parts) - 1, 'more KB')}"
    return subject


def _change(new_notes: int, *, has_readme_changed: bool) -> str:
    if new_notes:
        return counted(new_notes, "note")
    if has_readme_changed:
        return "README"
    return "notes updated"


def _new_note_ids(before: bytes | None, after: bytes | None) -> set[str]:
    old_entries, new_entries = _entries(before), _entries(after)
    return _note_ids(new_entries - old_entries) - _note_ids(old_entries - new_entries)


def _entries(data: bytes | None) -> set[str]:
    return set(journal.split(lenient_text(data or b""))[1])


def _note_ids(entries: set[str]) -> set[str]:
    return {record.id for record in map(journal.parse, entries) if isinstance(record, journal.NoteRecord)}
