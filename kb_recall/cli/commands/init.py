"""`recall init`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json


def run(
    name: Annotated[str, typer.Argument(help="The feature's name.")] = "",
    slug: Annotated[str, typer.Option(help="Its folder. Default: from the name, or else the branch.")] = "",
    summary: Annotated[str, typer.Option(help="One line on what it is.")] = "",
    branch: Annotated[str, typer.Option(help="Default: the current branch, if it has no KB.")] = "",
    ticket: Annotated[str, typer.Option(help="Default: a key in the branch's name.")] = "",
    as_json: Json = False,
) -> None:
    """Create a feature's KB."""
    from kb_recall.changes import features

    created = features.create(terminal.open_index(fresh=False), name, slug, summary, branch, ticket)
    if as_json:
        terminal.print_json(created._asdict())
    else:
        terminal.say(created.message)
