"""Changing a note's triggers and flags, muting it, and confirming it against today's code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from kb_recall.changes import journal_records, target
from kb_recall.changes.plans import Plan
from kb_recall.changes.reach import NoteReach
from kb_recall.changes.save_note import mark_guard_announced
from kb_recall.changes.trigger_checks import TriggerChecker
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.note_details import Fingerprint, Flags, Triggers
from kb_recall.index.records import Note
from kb_recall.store import marks


class NoteChanges(NamedTuple):
    """None leaves a thing as it is. A list replaces the one before."""

    files: list[str] | None = None
    commands: list[str] | None = None
    keywords: list[str] | None = None
    always: bool | None = None
    guard: bool | None = None
    pinned: bool | None = None
    muted: bool | None = None
    still_true: bool = False


class NoteEdit(NamedTuple):
    plan: Plan
    note: Note  # as it was before
    is_confirmation: bool
    changes_anything: bool
    remarks: Sequence[str]  # doubts about its triggers


def plan_edit(index: Index, note_id: str, changes: NoteChanges, session: str = "") -> NoteEdit:
    if changes == NoteChanges():
        raise RefusedError("Nothing to change. Give files, commands, keywords, always, guard or still_true.")
    checker = TriggerChecker(index.project)
    note = target.current_note(index, note_id)
    reach = reach_after(index, note, changes, checker)
    data = _differences(NoteReach.of(note), reach)
    kind = "edit" if data else "confirm"
    if code := _new_fingerprints(note, reach.triggers.files, checker, still_true=changes.still_true):
        data["code"] = code
    additions = []
    if data or changes.still_true:
        additions.append(journal_records.amending(index, note, kind, data, session))
    was_muted = note.id in marks.read(index.project.home, "muted")
    changes_mute = changes.muted not in (None, was_muted)
    plan = Plan(additions=additions, bookkeeping=_bookkeeping(index, note, changes, reach))
    return NoteEdit(plan, note, changes.still_true, bool(data) or changes_mute, checker.remarks)


def reach_after(index: Index, note: Note, changes: NoteChanges, checker: TriggerChecker) -> NoteReach:
    reach = NoteReach(_triggers_after(index, note, changes, checker), _flags_after(note.flags, changes))
    reach.check_guard_can_stop()
    return reach


def _triggers_after(index: Index, note: Note, changes: NoteChanges, checker: TriggerChecker) -> Triggers:
    triggers = note.triggers
    if changes.files is not None:
        triggers = triggers._replace(files=checker.many("files", changes.files))
    elif changes.still_true:
        from kb_recall.anchors import staleness  # with its parsers, too slow to load for every edit

        triggers = triggers._replace(files=tuple(staleness.present_anchors(index, note)))
    if changes.commands is not None:
        triggers = triggers._replace(commands=checker.many("commands", changes.commands))
    if changes.keywords is not None:
        triggers = triggers._replace(keywords=checker.many("keywords", changes.keywords))
    return triggers


def _flags_after(flags: Flags, changes: NoteChanges) -> Flags:
    wanted = {"always": changes.always, "guard": changes.guard, "pinned": changes.pinned}
    return flags._replace(**{name: value for name, value in wanted.items() if value is not None})


def _differences(before: NoteReach, after: NoteReach) -> dict[str, object]:
    """As a journal stores them."""
    old: dict[str, object] = {**before.triggers.as_stored(), **before.flags.as_stored()}
    new: dict[str, object] = {**after.triggers.as_stored(), **after.flags.as_stored()}
    return {name: value for name, value in new.items() if value != old[name]}


def _new_fingerprints(
    note: Note, anchors: Sequence[str], checker: TriggerChecker, *, still_true: bool
) -> dict[str, Fingerprint]:
    """An anchor that stays keeps its fingerprint, unless the note is confirmed against today's code.

    It also keeps it if its code is not here to be read, as on another branch.
    """
    had = note.triggers.files
    wanted = [anchor for anchor in anchors if still_true or anchor not in had]
    taken = checker.fingerprints(wanted, note.title, note.body)
    return {anchor: fingerprint for anchor, fingerprint in taken.items() if fingerprint or anchor not in had}


def _bookkeeping(index: Index, note: Note, changes: NoteChanges, reach: NoteReach) -> list[Callable[[], object]]:
    steps: list[Callable[[], object]] = []
    if changes.still_true:
        steps.append(partial(index.stale_marks.clear, note.row))
    if changes.muted is True:
        steps.append(partial(marks.add, index.project.home, "muted", note.id))
    if changes.muted is False:
        steps.append(partial(marks.remove, index.project.home, "muted", note.id))
    if reach.flags.guard:
        steps.append(partial(mark_guard_announced, index.project, note.id))
    return steps
