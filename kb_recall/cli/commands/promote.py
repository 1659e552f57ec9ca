"""`recall promote`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json, NoteId, Yes


def run(
    note_id: NoteId,
    to_project: Annotated[bool, typer.Option("--to-project", help="Into the README for every branch.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Put a lasting note in its KB's README."""
    from kb_recall.changes import promote_note

    index = terminal.open_index(fresh=False)
    terminal.carry_out(
        index, lambda: promote_note.plan_promotion(index, note_id, to_project=to_project), yes=yes, as_json=as_json
    )
