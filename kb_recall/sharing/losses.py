"""What a set of changed files has lost: whole files, and entries of journals. A move or a purge is no loss."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Container, Mapping
from typing import NamedTuple

from kb_recall.quantities import counted
from kb_recall.safe_text import clipped
from kb_recall.sharing import paths
from kb_recall.sharing.clone import Contents
from kb_recall.sharing.driver import lenient_text
from kb_recall.store import journal

MOST_NAMED_CHARS = 300


class Loss(NamedTuple):
    path: str
    before: bytes
    is_whole_file: bool
    records: list[journal.Record]  # those that a journal has lost

    @property
    def notes(self) -> list[journal.NoteRecord]:
        return [record for record in self.records if isinstance(record, journal.NoteRecord)]

    @property
    def keys(self) -> set[str]:
        """What a person agrees to, so that their yes covers nothing that went later."""
        keys = {f"{self.path} {record.id}" for record in self.records}
        return keys | {self.path} if self.is_whole_file else keys

    def lines(self) -> list[str]:
        """For the person who is asked."""
        return [self.path, *(f"  [id:{note.id}] {clipped(note.text.title, 100)}" for note in self.notes)]

    def without_what_was_lost(self) -> bytes | None:
        """The earlier file as it would be with only this loss. Merging from that to `before` undoes it."""
        if self.is_whole_file:
            return None
        lost = {record.id for record in self.records}
        preamble, entries = journal.split(lenient_text(self.before))
        return (preamble + "".join(entry for entry in entries if journal.parse(entry).id not in lost)).encode()


def find(changed: Mapping[str, Contents], purged: Container[str], started_afresh: Container[str] = ()) -> list[Loss]:
    """`started_afresh` are paths whose file was deleted, though a new one stands there now."""
    suspects = {}
    for path, (before, after) in changed.items():
        if before is None or paths.stays_local(path):
            continue
        if path in started_afresh or _may_lose(path, before, after):
            suspects[path] = before
    if not suspects:
        return []

    what_is_left = _WhatIsLeft.of(changed)
    losses = []
    for path, before in suspects.items():
        is_whole_file = path in started_afresh or _is_gone(path, before, changed[path][1])
        if paths.is_kb_journal(path):
            if records := what_is_left.lacks(_records(before), purged):
                losses.append(Loss(path, before, is_whole_file, records))
        elif is_whole_file and not _has_moved(path, before, what_is_left.new_files):
            losses.append(Loss(path, before, is_whole_file, records=[]))
    return losses


class _WhatIsLeft(NamedTuple):
    """Where in the changed files something that seems lost may have moved to."""

    record_ids: set[str]
    new_files: dict[str, bytes]

    @classmethod
    def of(cls, changed: Mapping[str, Contents]) -> _WhatIsLeft:
        left = cls(set(), {})
        for path, (before, after) in changed.items():
            if after is None:
                continue
            if paths.is_kb_journal(path):
                left.record_ids.update(record.id for record in _records(after))
            if before is None:
                left.new_files[path] = after
        return left

    def lacks(self, records: list[journal.Record], purged: Container[str]) -> list[journal.Record]:
        missing = [record for record in records if record.id not in self.record_ids]
        return [record for record in missing if journal.subject(record) not in purged]


def _may_lose(path: str, before: bytes, after: bytes | None) -> bool:
    if after is None or _is_gone(path, before, after):
        return True
    # A save only puts entries above the others, so most journals need no parsing.
    return paths.is_kb_journal(path) and not lenient_text(after).endswith(_entries_text(before))


def _is_gone(path: str, before: bytes, after: bytes | None) -> bool:
    if after is None:
        return True
    return paths.is_ours(path) and bool(lenient_text(before).strip()) and not lenient_text(after).strip()


def _has_moved(path: str, before: bytes, new_files: dict[str, bytes]) -> bool:
    """A README has moved only if it is still read, as that of a KB."""
    if not paths.is_kb_readme(path):
        return before in new_files.values()
    lines = set(lenient_text(before).split("\n"))
    new_readmes = [data for new_path, data in new_files.items() if paths.is_kb_readme(new_path)]
    return any(lines <= set(lenient_text(data).split("\n")) for data in new_readmes)


def _entries_text(data: bytes) -> str:
    text = lenient_text(data)
    return text[journal.first_entry(text) :]


def _records(data: bytes) -> list[journal.Record]:
    return [journal.parse(entry) for entry in journal.split(lenient_text(data))[1]]


def described(losses: Collection[Loss]) -> str:
    """Such as `5 notes in pay (3), tax (2) and 1 file (pay/README.md)`."""
    notes = Counter(paths.slug_of(loss.path) for loss in losses for _ in loss.notes)
    amendments = sum(len(loss.records) - len(loss.notes) for loss in losses)
    other_files = [loss.path for loss in losses if not loss.records]
    parts = []
    if notes:
        places = ", ".join(slug if len(notes) == 1 else f"{slug} ({count:,})" for slug, count in notes.most_common())
        parts.append(f"{counted(notes.total(), 'note')} in {clipped(places, MOST_NAMED_CHARS)}")
    if amendments:
        parts.append(f"{counted(amendments, 'change')} to notes")
    if other_files:
        parts.append(f"{counted(len(other_files), 'file')} ({clipped(', '.join(other_files), MOST_NAMED_CHARS)})")
    return " and ".join(parts)
