"""`recall outcome`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.changes.record_outcome import plan_outcome
from kb_recall.cli import carrying_out, terminal
from kb_recall.cli.note_changes import print_note
from kb_recall.cli.terminal import Json, NoteId
from kb_recall.index import lookup
from kb_recall.reports import receipts


def run(
    note_id: NoteId,
    success: Annotated[bool, typer.Option("--success/--failure", help="Whether following it helped.")],
    detail: Annotated[str, typer.Option(help="What happened.")] = "",
    as_json: Json = False,
) -> None:
    """Record that a note helped or misled."""
    index = terminal.open_index(fresh=False)
    outcome = carrying_out.at_once(index, lambda: plan_outcome(index, note_id, success, detail, terminal.session()))
    note = lookup.note(index, outcome.note.id, outcome.note.slug)
    print_note(note, receipts.of_outcome(index, outcome), as_json)
