"""`recall join`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.cli import remotes, terminal
from kb_recall.cli.remotes import AutoSync, Branch, Force, Where
from kb_recall.cli.terminal import Json, Yes
from kb_recall.errors import RefusedError
from kb_recall.quantities import counted
from kb_recall.store.code_repository import address_of
from kb_recall.store.project import Project
from kb_recall.store.route import BRANCH, Route


def run(
    where: Where = "",
    branch: Branch = "",
    auto_sync: AutoSync = False,
    force: Force = False,
    only_mine: Annotated[
        bool,
        typer.Option(
            "--only-mine",
            help="Take a cleaned history, with your unsent changes. A new remote also gets your own notes.",
        ),
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Connect to the team's KB, keeping what is already saved here."""
    from kb_recall.changes import feature_list
    from kb_recall.cli import first_preview
    from kb_recall.setup import migration
    from kb_recall.sharing import connecting, first_send, leaving, moves, syncing
    from kb_recall.sharing.lacking_history import Consent

    index = terminal.open_index(with_arrivals=False)
    if where:
        route = _named(index.project, where, branch)
    else:
        route = _found(index.project, branch)
    migration.convert_store(index.project)
    own = [path for path in leaving.files(index, route) if "/" in path]
    if own:
        terminal.say(f"The {counted(len(own), 'file')} saved here will be merged with {route}.", err=as_json)
        if only_mine:
            terminal.say("Whatever was removed from the remote is removed here too, even if you wrote it.", err=as_json)
        terminal.agree("Join it?", yes)
    present = connecting.present_route(index.project)
    if route.branch and (not present or moves.is_a_move(present, route)):
        first_send.expect(index.project, needs_yes=False)  # any earlier notes have just had theirs
    options = syncing.Options(push=False, reach=remotes.git_reach())
    report = connecting.connect(index, route, options, Consent(force, only_mine))
    if migration.convert_store(index.project):
        index.refresh()
        feature_list.rewrite(index)
        report.problems = index.problems()
        terminal.warn(
            "The KB was converted from kb-recall 0.3.0's format, which the next sync sends. "
            "Your teammates must upgrade first: 0.3.0 cannot use a converted KB."
        )
    remotes.print_report(report, as_json, "Joined. The next sync sends your own notes." if own else "Joined.")
    first_preview.settle_automatic_sync(index, auto_sync, as_json)


def _named(project: Project, where: str, branch: str) -> Route:
    from kb_recall.sharing import finding
    from kb_recall.sharing.code_remote import CodeRemote

    route = remotes.named_route(project, where, branch)
    if branch:
        return route
    if route.branch:
        return remotes.with_the_teams_branch(project, route)
    # The code's own URL stands for the KB's branch there, if it has one.
    if CodeRemote.on(route, project.path):
        found = finding.fetched(project.path) or _asked(project, finding.possible(project.path))
        if there := [each for each in found if address_of(each.url) == address_of(route.url)]:
            return remotes.chosen(there, "join")
    return route


def _found(project: Project, branch: str) -> Route:
    from kb_recall.sharing import finding, moves

    for move in moves.here(project).values():
        if branch in ("", move.branch) and (moved_to := move.among_code_remotes(project.path)):
            return moved_to
    fetched = [each for each in finding.fetched(project.path) if branch in ("", each.branch)]
    others = finding.not_among(fetched, project.path, branch or BRANCH)
    if not (fetched or others):
        raise RefusedError("This project has no git remote to find a KB on. Give `recall join` the KB's URL.")
    if not fetched and len(others) == 1:
        return others[0]
    found = fetched + _asked(project, others)
    return remotes.chosen(found or others, "join")


def _asked(project: Project, routes: list[Route]) -> list[Route]:
    from kb_recall.sharing import finding
    from kb_recall.sharing.remote import SILENT_SECONDS

    return finding.asked(project.path, routes, SILENT_SECONDS, remotes.git_reach()).found
