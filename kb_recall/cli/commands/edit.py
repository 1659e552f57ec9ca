"""`recall edit`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.changes import target
from kb_recall.changes.edit_note import NoteChanges, plan_edit
from kb_recall.changes.reword_note import Rewording, plan_rewording, present_text
from kb_recall.cli import carrying_out, editor, terminal
from kb_recall.cli.note_changes import Commands, Files, Keywords, from_root, print_note
from kb_recall.cli.terminal import AllowSecret, Json, NoteId
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.reports import receipts
from kb_recall.store import secrets


def run(
    note_id: NoteId,
    text: Annotated[
        str | None, typer.Option("--text", metavar="TEXT", help="Its new title and body. `-` reads standard input.")
    ] = None,
    file: Files = None,
    command: Commands = None,
    keyword: Keywords = None,
    always: Annotated[bool | None, typer.Option(help="Deliver it in every conversation.")] = None,
    guard: Annotated[bool | None, typer.Option(help="Stop a matching edit or command once.")] = None,
    pin: Annotated[bool | None, typer.Option("--pin/--unpin", help="Keep it in every opening of its KB.")] = None,
    mute: Annotated[bool | None, typer.Option("--mute/--unmute", help="Never deliver it to you.")] = None,
    still_true: Annotated[bool, typer.Option("--still-true", help="Confirm it against today's code.")] = False,
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Reword a note, change its triggers, or pin, mute or confirm it.

    With no option it opens your editor. Each kind of trigger that is given replaces that list, and `''` empties it.
    """
    index = terminal.open_index(fresh=False)
    changes = NoteChanges(
        files=from_root(index, _without_blanks(file)),
        commands=_without_blanks(command),
        keywords=_without_blanks(keyword),
        always=always,
        guard=guard,
        pinned=pin,
        muted=mute,
        still_true=still_true,
    )
    if text == "-":
        text = terminal.piped_text()
    if text is None and changes == NoteChanges():
        text = _from_the_editor(index, note_id)
    if text is not None:
        if allow_secret:
            secrets.allow(index.project.home, text)
        rewording = carrying_out.at_once(
            index, lambda: plan_rewording(index, note_id, text, changes, terminal.session())
        )
        if not rewording.plan.is_empty or changes == NoteChanges():
            new = lookup.note(index, rewording.new_id, rewording.old.slug)
            print_note(new, _receipt(index, rewording), as_json)
            return
    edit = carrying_out.at_once(index, lambda: plan_edit(index, note_id, changes, terminal.session()))
    print_note(lookup.note(index, edit.note.id, edit.note.slug), receipts.of_note_edit(index, edit), as_json)


def _from_the_editor(index: Index, note_id: str) -> str:
    note = target.current_note(index, note_id)
    if not terminal.has_terminal():
        raise RefusedError("Nothing to change. Give --text, a trigger or a flag. In a terminal it opens your editor.")
    text = present_text(index, note)
    return editor.edited(f"{text.lead} {text.title}\n{text.body}".strip())


def _receipt(index: Index, rewording: Rewording) -> str:
    old = f"[id:{rewording.old.id}] in {receipts.place(index, rewording.old.slug)}"
    if rewording.plan.is_empty:
        return f"Nothing to change in {old}."
    return " ".join([f"Reworded as [id:{rewording.new_id}], which replaces {old}.", *rewording.remarks])


def _without_blanks(triggers: list[str] | None) -> list[str] | None:
    if triggers is None:
        return None
    return [trigger for trigger in triggers if trigger]
