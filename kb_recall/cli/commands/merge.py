"""`recall merge`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json, NoteId, Yes


def run(
    note_id: NoteId,
    into: Annotated[str, typer.Argument(help="The note that stays.")],
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Retire a duplicate, and give its triggers to the note that stays."""
    from kb_recall.changes import retire_note

    index = terminal.open_index(fresh=False)
    terminal.carry_out(index, lambda: retire_note.plan_merge(index, note_id, into), yes=yes, as_json=as_json)
