"""`recall outcome`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.note_changes import print_note
from kb_recall.cli.terminal import Json, NoteId


def run(
    note_id: NoteId,
    success: Annotated[bool, typer.Option("--success/--failure", help="Whether following it helped.")],
    detail: Annotated[str, typer.Option(help="What happened.")] = "",
    as_json: Json = False,
) -> None:
    """Record that a note helped or misled."""
    from kb_recall.changes import edit_note

    print_note(
        *edit_note.record_outcome(terminal.open_index(fresh=False), note_id, success, detail, terminal.session()),
        as_json,
    )
