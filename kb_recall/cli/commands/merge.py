"""`recall merge`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.changes.retire_note import plan_merge
from kb_recall.cli import carrying_out, terminal
from kb_recall.cli.terminal import Json, NoteId, Yes


def run(
    note_id: NoteId,
    into: Annotated[str, typer.Argument(help="The note that stays.")],
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Retire a duplicate, and give its triggers to the note that stays."""
    index = terminal.open_index(fresh=False)
    merge = carrying_out.after_review(
        index, lambda: plan_merge(index, note_id, into), yes=yes, as_json=as_json, always_asks=True
    )
    carrying_out.print_receipt(f"Merged {merge.retired.id} into [id:{merge.kept.id}].", merge.plan, as_json)
