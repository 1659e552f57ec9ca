"""`recall forget`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json, NoteId, Yes


def run(
    note_id: NoteId,
    purge: Annotated[bool, typer.Option("--purge", help="Also remove the text of a note of your own.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Even if it is golden.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Retire a note, so that it is no longer delivered."""
    from kb_recall.changes import retire_note
    from kb_recall.index import lookup

    index = terminal.open_index()
    note, plan = lookup.note(index, note_id), retire_note.plan_purge if purge else retire_note.plan_forget
    terminal.carry_out(index, lambda: plan(index, note_id, force=force), yes=yes, as_json=as_json)
    for remark in retire_note.after_purge(index, note) if purge else []:
        terminal.say(remark, err=as_json)
