"""`recall undo`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.changes import applying
from kb_recall.changes.plans import Plan
from kb_recall.changes.undo import Undo, plan_undo, skip_overtaken
from kb_recall.cli import carrying_out, terminal
from kb_recall.cli.terminal import Json, Yes
from kb_recall.index.database import Index
from kb_recall.quantities import counted
from kb_recall.store.journal import Amendment, NoteRecord
from kb_recall.store.project import PRIVATE_KBS


def run(
    skip: Annotated[bool, typer.Option("--skip", help="Pass over a change that can no longer be undone.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Take back the newest edit, move, merge, forget, README write or import."""
    index = terminal.open_index()
    if skip:
        with applying.write_lock(index.project):
            skip_overtaken(index)
        carrying_out.print_receipt("Skipped. `recall undo` now takes back the change before it.", Plan(), as_json)
        return
    with applying.write_lock(index.project):
        undo = plan_undo(index)
        will_ask = undo.publishes and not yes
        if not will_ask:
            applying.apply(index, undo.plan)
    if will_ask:  # without the lock, so that agents go on saving
        _ask(undo, as_json)
        applying.apply(index, undo.plan)
    readme_edits = [edit for edit in undo.plan.edits if edit.is_readme]
    shown = undo.plan._replace(edits=readme_edits, diff_of_notes=_diff(index, undo))
    if diff := shown.diff():
        terminal.print_diff(diff, err=as_json)
    carrying_out.print_receipt(_receipt(undo), shown, as_json)


def _ask(undo: Undo, as_json: bool) -> None:
    gained = [edit for edit in undo.plan.edits if edit.slug not in PRIVATE_KBS]
    terminal.print_diff(Plan(gained).diff(), err=as_json)
    terminal.say("Your newest change made this text personal. Undoing that gives it to the team.", err=as_json)
    terminal.agree("Undo it?", yes=False)


def _notes_taken_out(undo: Undo) -> list[NoteRecord]:
    return [record for record in undo.records if isinstance(record, NoteRecord)]


def _ids_restored(undo: Undo) -> set[str]:
    retired = {each.target for each in undo.records if isinstance(each, Amendment) and each.kind == "forget"}
    return retired - {note.id for note in _notes_taken_out(undo)}


def _diff(index: Index, undo: Undo) -> list[str]:
    """Titles, in place of the journals' whole text."""
    lines = [f"-[id:{note.id}] {note.text.title}" for note in _notes_taken_out(undo)]
    returned = index.notes.with_ids(_ids_restored(undo) | {note.id for note in undo.moved_back})
    return lines + [f"+{note.slug}: [id:{note.id}] {note.title}" for note in returned if not note.retired]


def _receipt(undo: Undo) -> str:
    if undo.action == "move":
        current = [note for note in undo.moved_back if not note.retired]
        return f"Took back a move: {counted(len(current), 'note')} returned."
    if undo.action in ("forget", "merge"):
        return f"Took back a {undo.action}: {counted(len(_ids_restored(undo)), 'note')} restored."
    if undo.action == "repair":
        return "Took back the repairs of `recall audit --fix`."
    if undo.action == "edit":
        return "Took back an edit: the note has its earlier words."
    sentences = []
    if undo.slugs:
        sentences.append(f"Undid the last write to the README of {', '.join(undo.slugs)}.")
    if undo.records:
        removed = len({note.id for note in _notes_taken_out(undo)})
        sentences.append(
            f"Took back an import: {counted(removed, 'note')} removed, {len(_ids_restored(undo)):,} restored."
        )
    return " ".join(sentences)
