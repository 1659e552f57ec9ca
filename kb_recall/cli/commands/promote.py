"""`recall promote`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.changes.promote_note import plan_promotion
from kb_recall.cli import carrying_out, terminal
from kb_recall.cli.terminal import Json, NoteId, Yes
from kb_recall.reports import receipts


def run(
    note_id: NoteId,
    to_project: Annotated[bool, typer.Option("--to-project", help="Into the README for every branch.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Put a lasting note in its KB's README."""
    index = terminal.open_index(fresh=False)
    promotion = carrying_out.after_review(
        index, lambda: plan_promotion(index, note_id, to_project=to_project), yes=yes, as_json=as_json
    )
    carrying_out.print_receipt(receipts.of_promotion(index, promotion), promotion.plan, as_json)
