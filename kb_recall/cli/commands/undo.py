"""`recall undo`."""

from __future__ import annotations

from kb_recall.changes.undo import Undo, plan_undo
from kb_recall.cli import carrying_out, terminal
from kb_recall.cli.terminal import Json
from kb_recall.quantities import counted
from kb_recall.store.journal import Amendment, NoteRecord


def run(as_json: Json = False) -> None:
    """Take back the newest edit, move, forget, README write or import."""
    index = terminal.open_index()
    undo = carrying_out.at_once(index, lambda: plan_undo(index))
    shown = undo.plan._replace(edits=[edit for edit in undo.plan.edits if edit.is_readme], diff_of_notes=_diff(undo))
    if diff := shown.diff():
        terminal.print_diff(diff, err=as_json)
    carrying_out.print_receipt(_receipt(undo), shown, as_json)


def _notes_taken_out(undo: Undo) -> list[NoteRecord]:
    return [record for record in undo.records if isinstance(record, NoteRecord)]


def _diff(undo: Undo) -> list[str]:
    """Titles, in place of the journals' whole text."""
    return [f"-[id:{note.id}] {note.text.title}" for note in _notes_taken_out(undo)]


def _receipt(undo: Undo) -> str:
    if undo.action == "move":
        return f"Took back a move: {counted(len(undo.moved_back), 'note')} returned."
    if undo.action == "forget":
        return f"Took back a forget: {counted(len(undo.records), 'note')} restored."
    if undo.action == "edit":
        return "Took back an edit: the note has its earlier words."
    sentences = []
    if undo.slugs:
        sentences.append(f"Undid the last write to the README of {', '.join(undo.slugs)}.")
    if undo.records:
        removed = {note.id for note in _notes_taken_out(undo)}
        retired = {each.target for each in undo.records if isinstance(each, Amendment) and each.kind == "forget"}
        restored = len(retired - removed)
        sentences.append(f"Took back an import: {counted(len(removed), 'note')} removed, {restored:,} restored.")
    return " ".join(sentences)
