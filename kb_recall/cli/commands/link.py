"""`recall link`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json


def run(slug: Annotated[str, typer.Argument(help="The feature.")], as_json: Json = False) -> None:
    """Give the current branch to a feature, taking it from any other."""
    from kb_recall.changes import features

    index = terminal.open_index(fresh=False)
    terminal.carry_out(index, lambda: features.plan_link(index, slug), yes=True, as_json=as_json)
