"""`recall finish`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json, Yes


def run(
    slug: Annotated[str, typer.Argument(help="Default: the branch's feature.")] = "",
    abandoned: Annotated[bool, typer.Option("--abandoned", help="Keep only its dead ends.")] = False,
    reopen: Annotated[bool, typer.Option("--reopen", help="Make it active again.")] = False,
    keep: Annotated[list[str] | None, typer.Option(metavar="ID", help="Move this note too.")] = None,
    drop: Annotated[list[str] | None, typer.Option(metavar="ID", help="Leave this note behind.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Finish a feature: its warnings, rules and decisions move to the project's KB."""
    from kb_recall.changes import finish_feature

    if abandoned and reopen:
        raise typer.BadParameter("Give --abandoned or --reopen, not both.")
    index, status = terminal.open_index(fresh=False), "active" if reopen else "abandoned" if abandoned else "finished"
    terminal.carry_out(
        index, lambda: finish_feature.plan_finish(index, slug, status, keep or [], drop or []), yes=yes, as_json=as_json
    )
