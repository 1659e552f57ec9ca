"""`recall share`."""

from __future__ import annotations

import shlex
from contextlib import suppress

from kb_recall.cli import remotes, terminal
from kb_recall.cli.remotes import AutoSync, Branch, Force, Where
from kb_recall.cli.terminal import AllowSecret, Json, Yes
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.store.project import Project
from kb_recall.store.route import BRANCH, Route

_OF_A_MOVE = "The KB moves there, with what teammates have sent. Its old remote gets a pinned note of where it went."
_OF_FORCE = "With --force, whatever has been taken off the remote's history goes back, even if that was on purpose."


def run(
    where: Where = "",
    branch: Branch = "",
    auto_sync: AutoSync = False,
    force: Force = False,
    allow_secret: AllowSecret = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Publish this project's KB on a branch of the code's remote, after showing what will leave the machine."""
    from kb_recall.sharing import connecting, first_contact, first_send, leaving, moves, moving, syncing
    from kb_recall.sharing.lacking_history import Consent

    index = terminal.open_index(with_arrivals=False)
    present = connecting.present_route(index.project)
    route = _route(index.project, where, branch, present)
    options = syncing.Options(allow_secret=allow_secret, reach=remotes.git_reach())
    is_a_move = present and moves.is_a_move(present, route)
    if is_a_move:  # what teammates have sent goes along, so the preview has to show it
        first_contact.ready_clone(index, route)
        pulled = moving.pull_from_old_remote(index, options, force=force)
        for line in [*pulled.arrivals(), *pulled.news()]:
            terminal.say(line, err=as_json)
    elif present:
        _take_in_what_was_fetched(index)
    terminal.say(remotes.preview(index, leaving.with_history(index, route), route), err=as_json)
    if is_a_move:
        terminal.say(_OF_A_MOVE, err=as_json)
    elif present and force:
        terminal.say(_OF_FORCE, err=as_json)
    terminal.agree("Publish it?", yes)
    first_send.record_as_seen(index.project)
    report = connecting.connect(index, route, options, Consent(force))
    remotes.print_report(report, as_json, *_for_teammates(route))
    remotes.offer_automatic_sync(index, auto_sync, as_json)


def _take_in_what_was_fetched(index: Index) -> None:
    """If the branch has been deleted, the code's clone may have the only copy of its last notes."""
    from kb_recall.sharing import moving, taking_in
    from kb_recall.sharing.clone import Clone

    if not moving.was_cleaned_here(Clone(index.project)):
        with suppress(RefusedError):  # the sync that follows meets whatever matters of it
            taking_in.take_in(index)


def _route(project: Project, where: str, branch: str, present: Route | None) -> Route:
    from kb_recall.sharing import finding
    from kb_recall.sharing.code_remote import CodeRemote

    if where:
        route = remotes.named_route(project, where, branch)
    elif present and present.branch and (in_checkout := CodeRemote.on(present, project.path)):
        route = in_checkout.route(branch or BRANCH)
    elif possible := finding.possible(project.path, branch or BRANCH):
        route = remotes.chosen(possible, "share")
        _refuse_to_choose_for_a_push_url(project, route)
    else:
        raise RefusedError(
            "This project has no git remote. Add one and push the code, or give `recall share` the URL of an empty "
            "repository for the KB."
        )
    if branch or not route.branch:
        return route
    if present and present.branch:
        return route._replace(branch=present.branch)
    return remotes.with_the_teams_branch(project, route)


def _refuse_to_choose_for_a_push_url(project: Project, route: Route) -> None:
    """One remote may stand for both an upstream and a fork."""
    from kb_recall.sharing.code_remote import CodeRemote

    remote = CodeRemote.on(route, project.path)
    if remote and remote.unused_push_url:
        raise RefusedError(
            f"{remote.name} fetches from {route.url} and pushes to {remote.unused_push_url}, which may be another "
            f"repository. To share on the first, run `{route.command('share')}`. For the second, add it "
            "as a remote of its own, and give `recall share` that remote's name."
        )


def _for_teammates(route: Route) -> list[str]:
    if not route.branch:
        return [f"Shared. Teammates run: recall join {route.url}"]
    lines = ["Shared. Teammates fetch or clone the code, and run: recall setup"]
    if route.branch != BRANCH:
        lines.append(f"In a single-branch or shallow clone they run: recall join --branch {shlex.quote(route.branch)}")
    lines.append("Anyone on kb-recall 1.0 must upgrade first. Forcing 1.0 to join would commit notes on the code.")
    return lines
