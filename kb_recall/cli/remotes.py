"""What `share`, `join` and `sync` have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from kb_recall import git
from kb_recall.cli import terminal
from kb_recall.index.database import Index

if TYPE_CHECKING:
    from kb_recall.sharing.report import Report

MOST_LISTED = 60

Url = Annotated[str, typer.Argument(help="A git repository for this project's KB alone.")]
AutoSync = Annotated[bool, typer.Option("--auto-sync", help="From now on, sync in the background.")]
Force = Annotated[bool, typer.Option("--force", help="Even if the remote is another project's KB, or has documents.")]


def offer_automatic_sync(index: Index, auto_sync: bool, as_json: bool) -> None:
    from kb_recall.store import config

    if index.project.setting("auto_sync"):
        return
    if auto_sync or (not as_json and terminal.accepts_offer("Sync automatically from now on, in the background?")):
        config.change_for(index.project, "auto_sync", True)
        terminal.say("Automatic sync is on.", err=as_json)
    else:
        terminal.say("Run `recall sync` to exchange notes, or turn on `recall config auto_sync true`.", err=as_json)


def git_reach() -> git.Reach:
    return git.Reach.NETWORK_AND_PERSON if terminal.has_terminal() else git.Reach.NETWORK


def print_report(report: Report, as_json: bool, *more: str) -> None:
    if as_json:
        terminal.print_json(report.as_json())
    else:
        terminal.say("\n".join([*report.lines(), *more]))
