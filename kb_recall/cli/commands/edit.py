"""`recall edit`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.changes.edit_note import NoteChanges, plan_edit
from kb_recall.cli import carrying_out, terminal
from kb_recall.cli.note_changes import Commands, Files, Keywords, from_root, print_note
from kb_recall.cli.terminal import Json, NoteId
from kb_recall.index import lookup
from kb_recall.reports import receipts


def run(
    note_id: NoteId,
    file: Files = None,
    command: Commands = None,
    keyword: Keywords = None,
    always: Annotated[bool | None, typer.Option(help="Deliver it in every conversation.")] = None,
    guard: Annotated[bool | None, typer.Option(help="Stop a matching edit or command once.")] = None,
    pin: Annotated[bool | None, typer.Option("--pin/--unpin", help="Keep it in every opening of its KB.")] = None,
    mute: Annotated[bool | None, typer.Option("--mute/--unmute", help="Never deliver it to you.")] = None,
    still_true: Annotated[bool, typer.Option("--still-true", help="Confirm it against today's code.")] = False,
    as_json: Json = False,
) -> None:
    """Change a note's triggers, or pin, mute or confirm it.

    Each kind of trigger that is given replaces that list, and `''` empties it.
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
    edit = carrying_out.at_once(index, lambda: plan_edit(index, note_id, changes, terminal.session()))
    print_note(lookup.note(index, edit.note.id, edit.note.slug), receipts.of_note_edit(index, edit), as_json)


def _without_blanks(triggers: list[str] | None) -> list[str] | None:
    if triggers is None:
        return None
    return [trigger for trigger in triggers if trigger]
