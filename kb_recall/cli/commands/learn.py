"""`recall learn`."""

from __future__ import annotations

import textwrap
from typing import Annotated

import typer

from kb_recall.cli import history_access, terminal
from kb_recall.cli.terminal import Json
from kb_recall.history import wording
from kb_recall.history.learning import excerpts, picking
from kb_recall.history.learning.lead import Lead, LeadKind
from kb_recall.index.history.database import HistoryIndex
from kb_recall.quantities import counted

MOST_LEADS = 20  # with their excerpts, they stay under every host's limit on a command's output


def run(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="With `--done`.")] = None,
    done: Annotated[bool, typer.Option("--done", help="These have been gone through. Never offer them again.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=MOST_LEADS, help="The most passages to show.")] = MOST_LEADS,
    as_json: Json = False,
) -> None:
    """Print the passages of the history that are likeliest to be worth a note. `/recall:learn` runs this."""
    if ids and not done:
        raise typer.BadParameter("Ids go with --done.")
    index = terminal.open_index()
    with history_access.caught_up(index.project) as history:
        if done:
            _mark_done(history, ids or [], as_json)
            return
        batch = picking.next_batch(index, history, limit)
        if as_json:
            terminal.print_json([_as_json(history, lead) for lead in batch.leads])
        elif batch.leads:
            _print(history, batch)
        else:
            terminal.say("Nothing in the history is left to go through.")


def _mark_done(history: HistoryIndex, ids: list[str], as_json: bool) -> None:
    marked = picking.mark_done(history, ids)
    if unknown := [each for each in ids if each not in marked]:
        terminal.warn(f"These name no passage: {' '.join(unknown)}")
    if as_json:
        terminal.print_json({"done": marked})
    else:
        terminal.say(f"{counted(len(marked), 'passage')} will not be offered again.")


def _print(history: HistoryIndex, batch: picking.Batch) -> None:
    terminal.say(wording.OLD_TALK)
    for number, lead in enumerate(batch.leads, 1):
        kind = str(lead.kind)
        if lead.kind is LeadKind.FAILURE:
            kind += f" in {lead.conversations} conversations"
        terminal.say(f"\n{number}. {kind} (source: {excerpts.source_of(lead)})", bold=True)
        terminal.say(textwrap.indent(excerpts.excerpt_of(history, lead), "  "))
    terminal.say(f"\nUp to {batch.left:,} more are left." if batch.left else "\nNo more are left.")
    terminal.say(f"Once the user has answered, run: recall learn --done {' '.join(lead.id for lead in batch.leads)}")


def _as_json(history: HistoryIndex, lead: Lead) -> dict[str, object]:
    return {
        "id": lead.id,
        "kind": lead.kind.value,
        "source": excerpts.source_of(lead),
        "date": wording.day_of(lead.passage),
        "branch": lead.passage.branch,
        "conversations": lead.conversations,
        "text": excerpts.excerpt_of(history, lead),
    }
