"""`recall finish`."""

from __future__ import annotations

from functools import partial
from typing import Annotated

import typer

from kb_recall.changes.finish_feature import plan_finish
from kb_recall.cli import carrying_out, terminal
from kb_recall.cli.terminal import Json, Yes
from kb_recall.index.records import FeatureStatus
from kb_recall.reports import receipts
from kb_recall.sharing.landing_record import landing_of


def run(
    slug: Annotated[str, typer.Argument(help="Default: the branch's feature.")] = "",
    abandoned: Annotated[bool, typer.Option("--abandoned", help="Keep only its dead ends.")] = False,
    reopen: Annotated[bool, typer.Option("--reopen", help="Make it active again.")] = False,
    keep: Annotated[list[str] | None, typer.Option(metavar="ID", help="Move this note too.")] = None,
    drop: Annotated[list[str] | None, typer.Option(metavar="ID", help="Leave this note behind.")] = None,
    commit: Annotated[
        list[str] | None, typer.Option(metavar="REV", help="The merge or squash commit, in place of any recorded.")
    ] = None,
    pr: Annotated[
        list[str] | None, typer.Option(metavar="NUMBER", help="The pull request, in place of any recorded.")
    ] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Finish a feature: its warnings, rules and decisions move to the project's KB, and its merge is recorded."""
    if abandoned and reopen:
        raise typer.BadParameter("Give --abandoned or --reopen, not both.")
    if (commit or pr) and (abandoned or reopen):
        raise typer.BadParameter("--commit and --pr are for a feature that was merged.")
    status = FeatureStatus.FINISHED
    if abandoned:
        status = FeatureStatus.ABANDONED
    elif reopen:
        status = FeatureStatus.ACTIVE
    index = terminal.open_index(fresh=False)
    find_landing = partial(landing_of, typed_commits=commit or [], typed_numbers=pr or [])
    finish = carrying_out.after_review(
        index,
        lambda: plan_finish(index, slug, status, find_landing, keep or [], drop or []),
        yes=yes,
        as_json=as_json,
        always_asks=True,
    )
    carrying_out.print_receipt(receipts.of_finish(index, finish), finish.plan, as_json)
