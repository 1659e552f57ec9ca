"""Taking back changes, newest first."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kb_recall.changes import kb_files, undo_history, undo_moves, undo_records
from kb_recall.changes.plans import Edit, Plan
from kb_recall.changes.purged import Purged
from kb_recall.changes.undo_history import ReadmeWrite, Step
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.store import journal, readme, readme_merge
from kb_recall.store.note import RETIRING
from kb_recall.store.project import PRIVATE_KBS
from kb_recall.store.readme import CONFLICT_MARK


class Undo(NamedTuple):
    plan: Plan
    slugs: list[str]  # of the READMEs
    records: list[journal.Record]  # that the change had added
    action: str
    moved_back: list[Note]

    @property
    def publishes(self) -> bool:
        """Whether it takes text out of a personal KB, and gives it to the team."""
        if self.action != "move":
            return False
        loses_personal_text = any(edit.slug in PRIVATE_KBS and _shrinks(edit) for edit in self.plan.edits)
        return loses_personal_text and any(edit.slug not in PRIVATE_KBS for edit in self.plan.edits)


class OvertakenError(RefusedError):
    """The newest change cannot be taken back, because of what has been done since."""

    def __init__(self, reason: str, step: Path) -> None:
        super().__init__(
            f"{reason} `recall undo --skip` leaves that change as it is, so that older ones can be undone."
        )
        self.step = step


def _shrinks(edit: Edit) -> bool:
    return len(edit.after) < len(edit.file.text)


def skip_overtaken(index: Index) -> None:
    """Forgets the change that stands in the way of `plan_undo`."""
    try:
        plan_undo(index)
    except OvertakenError as error:
        undo_history.drop_steps([error.step])
    else:
        raise RefusedError("Nothing is in the way: `recall undo` can take back your newest change.")


def plan_undo(index: Index) -> Undo:
    """Reverts the newest step that still shows in a KB, and keeps whatever was changed since."""
    used_up = []
    for step in reversed(undo_history.steps(index.project)):
        used_up.append(step)
        writes = undo_history.read(step)
        if writes.action == "edit" and not _can_take_back_rewording(index, step, writes):
            continue
        edits = [_reverted(index, step, write) for write in writes.readmes]
        records = []
        for write in undo_records.where_they_are_now(index, writes.journals):
            edit, taken_out = undo_records.taken_back(index, write)
            edits.append(edit)
            records += taken_out
        moves, moved_back = undo_moves.moved_back(index, writes.moves)
        edits = [edit for edit in _gains_first(edits, moves, writes) if not edit.is_empty]
        if edits:
            plan = Plan(edits, bookkeeping=[partial(undo_history.drop_steps, used_up)])
            return Undo(plan, [edit.slug for edit in edits if edit.is_readme], records, writes.action, moved_back)
        if any(undo_records.overtaken_ids(index, write) for write in writes.journals):
            reason = "A later import has replaced what your newest one brought, so nothing was undone."
            raise OvertakenError(reason, step)
    raise RefusedError("There is no README write, import, edit, move, merge or forget to undo.")


def _can_take_back_rewording(index: Index, step: Path, writes: Step) -> bool:
    """Not once either wording has been purged. The note and its README item go back together or not at all."""
    (write,) = writes.journals
    notes = index.notes.with_ids(write.digests)
    replaced = {link.target for note in notes for link in index.links.outgoing(note.row) if link.kind == "supersedes"}
    if not notes or replaced & index.amendments.purged_ids():
        return False
    places = undo_records.where_they_are_now(index, [write])
    is_unchanged = any(undo_records.taken_back(index, place)[1] for place in places)
    if is_unchanged and not _is_built_on(index, notes[0], writes):
        return True
    reason = f"[id:{notes[0].id}] has been changed again since you reworded it, so nothing was undone."
    raise OvertakenError(reason, step)


def _is_built_on(index: Index, rewording: Note, writes: Step) -> bool:
    """Whether it has been promoted or replaced since. The old words would come back beside that."""
    readmes_then = {write.slug for write in writes.readmes}
    is_promoted = not readmes_then.issuperset(index.items.slugs_holding([rewording.id], []))
    return is_promoted or any(link.kind in RETIRING for link in index.links.incoming(rewording.row))


def _gains_first(edits: list[Edit], moves: Sequence[Edit], writes: Step) -> list[Edit]:
    """A move wrote the README that gained first, so the way back begins at the other end. A kill then loses nothing."""
    if writes.action == "move":
        return [*reversed(edits), *moves]
    return edits


def _reverted(index: Index, step: Path, write: ReadmeWrite) -> Edit:
    file = kb_files.readme_file(index.project, write.slug)
    purged = Purged(index.amendments.purged_ids())
    before = purged.out_of_readme(write.before)
    after = purged.out_of_readme(write.after)
    if _filled_lines(before) == _filled_lines(after):  # all that is left of the write is a new section's heading
        return Edit(write.slug, file, file.text)
    text = readme_merge.merge(after, file.text, before)
    known_conflicts = max(file.text.count(CONFLICT_MARK), write.before.count(CONFLICT_MARK))
    if text.count(CONFLICT_MARK) > known_conflicts:
        reason = f"That text in {file.path} has been changed again since, so nothing was undone."
        raise OvertakenError(f"{reason} The earlier version is in {step}.", step)
    return Edit(write.slug, file, text)


def _filled_lines(text: str) -> list[str]:
    """Without blank ones, and without the sections that have no items."""
    document = readme.parse(text)
    lines = document.lines[: document.sections[0].end]
    for section in document.sections[1:]:
        if section.items:
            lines += [section.heading, *document.lines[section.start : section.end]]
    return [line for line in lines if line.strip()]
