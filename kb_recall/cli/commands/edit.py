"""`recall edit`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.note_changes import Commands, Files, Keywords, from_root, print_note
from kb_recall.cli.terminal import Json, NoteId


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
    from kb_recall.changes import edit_note

    index = terminal.open_index(fresh=False)
    files, commands, keywords = (each and list(filter(None, each)) for each in (file, command, keyword))
    changes = edit_note.Changes(from_root(index, files), commands, keywords, always, guard, pin, mute, still_true)
    print_note(*edit_note.edit(index, note_id, changes, terminal.session()), as_json)
