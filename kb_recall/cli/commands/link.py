"""`recall link`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.changes.link_branch import plan_link
from kb_recall.cli import carrying_out, terminal
from kb_recall.cli.terminal import Json
from kb_recall.reports import receipts


def run(slug: Annotated[str, typer.Argument(help="The feature.")], as_json: Json = False) -> None:
    """Give the current branch to a feature, taking it from any other."""
    index = terminal.open_index(fresh=False)
    link = carrying_out.at_once(index, lambda: plan_link(index, slug))
    carrying_out.print_diff(link.plan, as_json)
    carrying_out.print_receipt(receipts.of_link(index, link), link.plan, as_json)
