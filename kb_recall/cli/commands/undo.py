"""`recall undo`."""

from __future__ import annotations

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json


def run(as_json: Json = False) -> None:
    """Take back the newest README write."""
    from kb_recall.changes import plans, undo

    edits = [plans.Edit(*each) for each in undo.take_back(terminal.open_index())]
    plan = plans.Plan(f"Undid the last write to the README of {', '.join(edit.kb for edit in edits)}.", edits)
    terminal.print_diff(plan.diff(), err=as_json)
    terminal.print_done(plan, as_json)
