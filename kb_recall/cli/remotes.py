"""What `share`, `join` and `sync` have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from kb_recall import git
from kb_recall.cli import terminal
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.quantities import counted
from kb_recall.store.code_repository import CodeRepository, address_of
from kb_recall.store.project import Project
from kb_recall.store.route import BRANCH, Route

if TYPE_CHECKING:
    from kb_recall.sharing.leaving import Leaving
    from kb_recall.sharing.report import Report

MOST_LISTED = 60

Where = Annotated[
    str,
    typer.Argument(
        metavar="[REMOTE]",
        help="The name of one of the code's remotes, or the URL of a repository for the KB alone.",
        show_default=False,
    ),
]
Branch = Annotated[
    str, typer.Option("--branch", metavar="NAME", help=f"The KB's branch on the code's remote, if not {BRANCH}.")
]
AutoSync = Annotated[bool, typer.Option("--auto-sync", help="From now on, sync in the background.")]
Force = Annotated[
    bool,
    typer.Option("--force", help="Even if the remote is another project's, has documents, lacks history or was left."),
]


def named_route(project: Project, where: str, branch: str) -> Route:
    """The route to a remote that the person has named, by its name in the checkout or by its URL."""
    from kb_recall.sharing import remote
    from kb_recall.sharing.code_remote import CodeRemote

    code = CodeRepository(project.path)
    if where in code.urls:
        return CodeRemote(code, where).route(branch or BRANCH)
    route = Route(remote.checked_url(where), branch)
    if branch and (in_checkout := CodeRemote.on(route, project.path)):
        return in_checkout.route(branch)
    return route


def with_the_teams_branch(project: Project, route: Route) -> Route:
    """If the code's clone shows a KB on that remote under another name, a second one would split the team."""
    from kb_recall.sharing import finding

    there = [each for each in finding.fetched(project.path) if address_of(each.url) == address_of(route.url)]
    if not there or route.branch in [each.branch for each in there]:
        return route
    return chosen(there, "join")


def chosen(routes: list[Route], command: str) -> Route:
    """Of a fork and its upstream, only the person knows which one the team uses. `--yes` does not choose."""
    if len(routes) == 1:
        return routes[0]
    if not terminal.has_terminal():
        commands = [f"  {route.command(command)}   ({route.url})" for route in routes]
        raise RefusedError("\n".join(["Nothing was changed. Choose the remote that your team uses:", *commands]))
    for number, route in enumerate(routes, 1):
        terminal.say(f"{number}. {route.code_remote}: {route}")
    while True:
        answer: int = typer.prompt("Which one does your team use?", type=int)
        if 1 <= answer <= len(routes):
            return routes[answer - 1]


def preview(index: Index, leaving: Leaving, route: Route) -> str:
    """What will leave the machine, and who can then read it."""
    notes = index.counts.notes_by_journal()
    if leaving.files:
        lines = [f"This goes from {index.project.folder} to {route}:"]
    else:
        lines = [f"What you save from now on goes from {index.project.folder} to {route}."]
    for path in leaving.files[:MOST_LISTED]:
        lines.append(f"  {path} ({counted(notes[path], 'note')})" if path in notes else f"  {path}")
    if len(leaving.files) > MOST_LISTED:
        lines.append(f"  and {len(leaving.files) - MOST_LISTED:,} more files")
    if leaving.has_purged_history:
        lines.append("  and the history, rewritten where it would bring a purged note's text to this remote")
    elif leaving.earlier_commits:
        lines.append(f"  and the history of {counted(leaving.earlier_commits, 'commit')}")
    if route.branch:
        lines.append("Whoever can read the code can read these notes. No branch of the code changes.")
        lines += of_unused_push_url(index.project, route)
    lines.append("Your personal KBs, caches and logs stay here.")
    return "\n".join(lines)


def of_unused_push_url(project: Project, route: Route) -> list[str]:
    from kb_recall.sharing.code_remote import CodeRemote

    in_checkout = CodeRemote.on(route, project.path)
    if not (in_checkout and in_checkout.unused_push_url):
        return []
    return [f"The remote's push URL, {in_checkout.unused_push_url}, is not used for notes. They go to {route.url}."]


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
        terminal.say("\n".join([*report.lines(), *more]) or "Up to date.")
