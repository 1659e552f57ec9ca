"""`recall undo`."""

from __future__ import annotations

from kb_recall.changes.undo import plan_undo
from kb_recall.cli import carrying_out, terminal
from kb_recall.cli.terminal import Json


def run(as_json: Json = False) -> None:
    """Take back the newest README write."""
    index = terminal.open_index()
    undo = carrying_out.at_once(index, lambda: plan_undo(index))
    carrying_out.print_diff(undo.plan, as_json)
    carrying_out.print_receipt(f"Undid the last write to the README of {', '.join(undo.slugs)}.", undo.plan, as_json)
