"""`recall forget`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.changes import after_purge
from kb_recall.changes.after_purge import InHistory, Leftovers
from kb_recall.changes.purge_note import plan_purge
from kb_recall.changes.retire_note import plan_forget
from kb_recall.cli import carrying_out, terminal
from kb_recall.cli.terminal import Json, Yes
from kb_recall.index.database import Index
from kb_recall.reports import receipts


def run(
    note_ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Each a note's id, or its first four digits.")],
    purge: Annotated[bool, typer.Option("--purge", help="Also remove the text of a note of your own.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Even if it is golden.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Retire notes, so that they are no longer delivered."""
    index = terminal.open_index(fresh=False)
    if purge:
        _purge(index, note_ids, force=force, yes=yes, as_json=as_json)
        return
    plan, notes = carrying_out.at_once(index, lambda: plan_forget(index, note_ids, force=force))
    retired = ", ".join(f"[id:{note.id}] in {receipts.place(index, note.slug)}" for note in notes)
    whose = "Its" if len(notes) == 1 else "Their"
    receipt = f"Retired {retired}. {whose} text stays in the journal."
    carrying_out.print_diff(plan, as_json)
    carrying_out.print_receipt(receipt, plan, as_json)


def _purge(index: Index, note_ids: list[str], *, force: bool, yes: bool, as_json: bool) -> None:
    plan, notes = carrying_out.after_review(
        index, lambda: plan_purge(index, note_ids, force=force), yes=yes, as_json=as_json
    )
    purged = ", ".join(f"{note.id} from {receipts.place(index, note.slug)}" for note in notes)
    carrying_out.print_receipt(f"Purged {purged}.", plan, as_json)
    after_purge.clear_this_machine(index, notes)
    for note in notes:
        label = f"{note.id}: " if len(notes) > 1 else ""
        for line in _about_leftovers(index, after_purge.leftovers(index, note)):
            terminal.say(label + line, err=as_json)
    terminal.say("If it came up in a conversation, your agent's own transcript may still hold the text.", err=as_json)


def _about_leftovers(index: Index, left: Leftovers) -> list[str]:
    lines = []
    for note in left.same_words:
        lines.append(f"The note {note.slug}/{note.id} has the same words, and stays until it is purged too.")
    for note in left.earlier_wordings:
        lines.append(f"The note {note.slug}/{note.id} is an earlier wording of it, and stays until it is purged too.")
    for note in left.heirs:
        lines.append(f"The note {note.slug}/{note.id} replaced it and has its triggers, until it is purged too.")
    history = f"The git history of {index.project.folder} still holds its text"
    if left.history is InHistory.SENT:
        lines.append(f"{history}, as do the remote and every clone that pulled it.")
        lines.append("To clean the remote too, see docs/team-repairs.md in recall's repository.")
    elif left.history is InHistory.ONLY_HERE:
        lines.append(f"{history}, on this machine alone. `recall sync` will not send it.")
    return lines
