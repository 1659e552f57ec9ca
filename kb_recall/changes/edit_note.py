"""What happens to a note after it is saved: new triggers, pins, mutes, confirmation and outcomes."""

from __future__ import annotations

from typing import Any, NamedTuple

from kb_recall.changes import save_note, storable_text, writing
from kb_recall.changes.trigger_checks import TriggerChecker, require_trigger_for_guard
from kb_recall.errors import RefusedError
from kb_recall.index import lookup, note_states
from kb_recall.index.database import Index
from kb_recall.index.note_details import FLAGS
from kb_recall.index.records import Note
from kb_recall.store import marks


class Changes(NamedTuple):
    """None leaves a thing as it is. A list replaces the one before."""

    files: list[str] | None = None
    commands: list[str] | None = None
    keywords: list[str] | None = None
    always: bool | None = None
    guard: bool | None = None
    pinned: bool | None = None
    muted: bool | None = None
    still_true: bool = False


def current_note(index: Index, note_id: str) -> Note:
    index.refresh()
    note = lookup.note(index, note_id)
    if note.retired:
        raise RefusedError(f"{note.id} is retired ({note.retired}). Use the note that replaced it, or save a new one.")
    return note


def edit(index: Index, note_id: str, changes: Changes, session: str = "") -> tuple[Note, str]:
    if changes == Changes():
        raise RefusedError("Nothing to change. Give files, commands, keywords, always, guard or still_true.")
    checker = TriggerChecker(index.project)
    lists = checker.lists(files=changes.files, commands=changes.commands, keywords=changes.keywords)
    flags = {flag: value for flag in FLAGS if (value := getattr(changes, flag)) is not None}
    with writing.writing(index):
        note = current_note(index, note_id)
        had = note.triggers.named("files")
        if changes.still_true and "files" not in lists:
            from kb_recall.anchors import staleness

            lists["files"] = staleness.present_anchors(index, note)
        data: dict[str, Any] = {name: value for name, value in lists.items() if value != note.triggers.named(name)}
        data |= {flag: value for flag, value in flags.items() if value != getattr(note.flags, flag)}
        require_trigger_for_guard(note.triggers_and_flags() | data)
        # An anchor that stays keeps its fingerprint, unless the note is confirmed against today's code.
        code = checker.fingerprints([each for each in lists.get("files", []) if changes.still_true or each not in had])
        # It also keeps it if its code is not here to be read, as on another branch.
        code = {anchor: taken for anchor, taken in code.items() if taken or anchor not in had}
        if code:
            data["code"] = code
        if data or changes.still_true:
            kind = "edit" if data.keys() - {"code"} else "confirm"
            writing.add_records(index, note.slug, [writing.amendment(index, note, kind, data, session)])
        if changes.still_true:
            index.entries.clear_stale(note.id)
        was_muted = note.id in marks.read(index.project.home, "muted")
        if changes.muted is not None:
            (marks.add if changes.muted else marks.remove)(index.project.home, "muted", note.id)
        note = lookup.note(index, note.id, note.slug)
        save_note.know_guard(index, note)
    if changes.still_true:
        verb = "Confirmed"
    elif data or changes.muted not in (None, was_muted):
        verb = "Updated"
    else:
        verb = "Nothing to change in"
    return note, " ".join([f"{verb} [id:{note.id}] in {index.project.name}/{note.slug}.", *checker.remarks])


def record_outcome(index: Index, note_id: str, success: bool, detail: str = "", session: str = "") -> tuple[Note, str]:
    storable_text.storable(index.project.home, detail=detail)
    with writing.writing(index):
        note = current_note(index, note_id)
        if voter := writing.conversation_hash(session):
            if success and voter == note.details.conversation:
                raise RefusedError(f"Not counted: this conversation wrote {note.id}, so it cannot vouch for it.")
            if any(each.details.get("conversation") == voter for each, _ in note_states.outcome_history(index, note)):
                raise RefusedError(f"Not counted: this conversation has already given an outcome for {note.id}.")
        data = {"success": success} | ({"detail": detail.strip()} if detail.strip() else {})
        writing.add_records(index, note.slug, [writing.amendment(index, note, "outcome", data, session)])
        after = lookup.note(index, note.id, note.slug)
    golden = " It is now golden." if after.golden and not note.golden else ""
    place = f"{index.project.name}/{note.slug}"
    return after, f"Recorded. [id:{note.id}] in {place} has confidence {after.confidence / 100:.2f}.{golden}"
