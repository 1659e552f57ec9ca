"""A plan is a change to a project's KBs, worked out in full and not yet written."""

from __future__ import annotations

import difflib
import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from kb_recall.index.records import Note
from kb_recall.safe_text import inert
from kb_recall.store import journal
from kb_recall.store.files import TextFile
from kb_recall.store.project import is_readme


class Edit(NamedTuple):
    """New text for a whole file. It holds only while the file still is as it was read."""

    slug: str
    file: TextFile
    after: str

    @property
    def name(self) -> str:
        return os.path.basename(self.file.path)

    @property
    def is_readme(self) -> bool:
        return is_readme(self.name)

    @property
    def is_empty(self) -> bool:
        return self.after == self.file.text

    def diff(self) -> list[str]:
        before = self.file.text.removesuffix("\n").split("\n")
        after = self.after.removesuffix("\n").split("\n")
        path = f"{self.slug}/{self.name}"
        return list(difflib.unified_diff(before, after, f"a/{path}", f"b/{path}", lineterm=""))


class JournalAddition(NamedTuple):
    """Records for the top of a journal. It holds whatever else the journal gains meanwhile."""

    slug: str
    records: Sequence[journal.Record]  # newest first
    journal_name: str = ""  # empty for the user's own
    preamble: str = ""  # what a named journal starts as, if it is new


class MovedNote(NamedTuple):
    id: str
    source: str  # a slug, as is the other
    destination: str


class Plan(NamedTuple):
    edits: Sequence[Edit] = ()
    additions: Sequence[JournalAddition] = ()
    diff_of_notes: Sequence[str] = ()  # what the additions do to notes, as lines of a diff
    built_on: Sequence[Note] = ()  # it holds only while these are as they were read
    bookkeeping: Sequence[Callable[[], object]] = ()  # what this machine then notes outside the KBs, such as a mute
    can_be_undone: bool = False  # `recall undo` can take back its README edits, its additions and its moves
    action: str = ""  # what `recall undo` calls it, unless it is a README write or an import
    moves: Sequence[MovedNote] = ()  # what its edits of journals come to

    @property
    def is_empty(self) -> bool:
        return not self.additions and all(edit.is_empty for edit in self.edits)

    def diff(self) -> str:
        lines = [line for edit in self.edits for line in edit.diff()]
        return inert("\n".join([*lines, *self.diff_of_notes]))


def combined(plans: Sequence[Plan]) -> Plan:
    """One plan out of several that edit different files."""
    return Plan(
        edits=[edit for plan in plans for edit in plan.edits],
        additions=[addition for plan in plans for addition in plan.additions],
        diff_of_notes=[line for plan in plans for line in plan.diff_of_notes],
        built_on=[note for plan in plans for note in plan.built_on],
        bookkeeping=[step for plan in plans for step in plan.bookkeeping],
        can_be_undone=any(plan.can_be_undone for plan in plans),
    )
