"""`recall use`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.changes.use_feature import plan_clear, plan_use
from kb_recall.cli import carrying_out, terminal
from kb_recall.cli.terminal import Json
from kb_recall.cli.work_json import work_json
from kb_recall.delivery import reasoning
from kb_recall.index import which_kb
from kb_recall.reports import receipts


def run(
    slug: Annotated[str, typer.Argument(help="The feature. With none, show which KB is in use.")] = "",
    clear: Annotated[bool, typer.Option("--clear", help="Go back to the branch's KB.")] = False,
    as_json: Json = False,
) -> None:
    """Work on a feature in this checkout, until you clear it, change branch or finish it."""
    if slug and clear:
        raise typer.BadParameter("Give either a feature or --clear.")
    index = terminal.open_index()
    if slug:
        carrying_out.at_once(index, lambda: plan_use(index, slug))
    elif clear:
        carrying_out.at_once(index, lambda: plan_clear(index))
    work = which_kb.current_work(index)
    message = f"Using {reasoning.kb_in_use(index.project.name, work)}."
    if slug:
        message = f"Using {receipts.place(index, work.slug)}, until you clear it, change branch or finish it."
    if as_json:
        terminal.print_json({"kb": work.slug or None, "work": work_json(work), "message": message})
    else:
        terminal.say(message)
