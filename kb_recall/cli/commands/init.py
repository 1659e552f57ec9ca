"""`recall init`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.changes.create_feature import FeatureDraft, plan_feature
from kb_recall.cli import carrying_out, terminal
from kb_recall.cli.terminal import Json
from kb_recall.reports import receipts


def run(
    name: Annotated[str, typer.Argument(help="The feature's name.")] = "",
    slug: Annotated[str, typer.Option(help="Its folder. Default: from the name, or else the branch.")] = "",
    summary: Annotated[str, typer.Option(help="One line on what it is.")] = "",
    branch: Annotated[str, typer.Option(help="Default: the current branch, if it has no KB.")] = "",
    ticket: Annotated[str, typer.Option(help="Default: a key in the branch's name.")] = "",
    as_json: Json = False,
) -> None:
    """Create a feature's KB."""
    index = terminal.open_index(fresh=False)
    draft = FeatureDraft(name, slug, summary, branch, ticket)
    feature = carrying_out.at_once(index, lambda: plan_feature(index, draft))
    receipt = receipts.of_new_feature(index, feature)
    if as_json:
        facts = {"slug": feature.slug, "branches": feature.branches, "tickets": feature.tickets}
        terminal.print_json(facts | {"message": receipt})
    else:
        terminal.say(receipt)
