"""Diff, then confirm. A plan is a change worked out in full; one that removes text is written only after a preview."""

from __future__ import annotations

import difflib
import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from kb_recall.changes import undo, writing
from kb_recall.index.database import Index
from kb_recall.safe_text import inert
from kb_recall.store import files, journal
from kb_recall.store.files import TextFile
from kb_recall.store.project import is_readme


class Edit(NamedTuple):
    kb: str
    file: TextFile
    after: str

    @property
    def is_readme(self) -> bool:
        return is_readme(os.path.basename(self.file.path))

    def diff(self) -> list[str]:
        name = f"{self.kb}/{os.path.basename(self.file.path)}"
        before, after = (text.removesuffix("\n").split("\n") for text in (self.file.text, self.after))
        return list(difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", lineterm=""))


class Plan(NamedTuple):
    done: str  # what to say once it is written
    edits: Sequence[Edit] = ()
    records: Sequence[tuple[str, journal.Record]] = ()  # each with its KB
    shown: Sequence[str] = ()  # the records' effect, as lines of a diff
    needs_review: bool = False

    @property
    def is_empty(self) -> bool:
        return not self.records and all(edit.after == edit.file.text for edit in self.edits)

    def diff(self) -> str:
        return inert("\n".join([*(line for edit in self.edits for line in edit.diff()), *self.shown]))

    def token(self) -> str:
        """The same for the same change to the same text, whatever happened elsewhere in the file."""
        # What is added to a journal has a new id and time whenever it is planned.
        changed = [line for edit in self.edits for line in edit.diff() if line[0] in ("+-" if edit.is_readme else "-")]
        return hashlib.sha256("\n".join([*changed, *self.shown]).encode()).hexdigest()[:32]


class Outcome(NamedTuple):
    plan: Plan
    is_written: bool


def removes_text(edit: Edit) -> bool:
    kept = iter(edit.after.split("\n"))
    return not all(line in kept for line in edit.file.text.split("\n") if line.strip())


def carry_out(index: Index, make: Callable[[], Plan], *, confirm: bool) -> Outcome:
    """Write a pure addition. Write anything else only if `confirm` follows a preview of that very change."""
    with writing.writing(index):
        plan = make()
        if plan.needs_review and not plan.is_empty:
            preview = index.project.home.cache("previews", f"{index.project.name}-{plan.token()}")
            if not (confirm and os.path.exists(preview)):
                files.write_bytes(preview, b"", durable=False)
                return Outcome(plan, is_written=False)
            with suppress(FileNotFoundError):
                os.unlink(preview)
        apply(index, plan)
        return Outcome(plan, is_written=True)


def apply(index: Index, plan: Plan) -> None:
    edits = [edit for edit in plan.edits if edit.after != edit.file.text]
    kbs = dict.fromkeys(kb for kb, _ in plan.records)
    for kb in kbs:
        writing.own_journal(index.project, kb)  # refuse before anything is written
    if readmes := [(edit.kb, edit.file.text, edit.after) for edit in edits if edit.is_readme]:
        undo.remember(index.project, readmes)
    for edit in edits:
        writing.write(index, edit.kb, edit.file, edit.after)
    for kb in kbs:
        writing.add_records(index, kb, [record for each, record in plan.records if each == kb])
