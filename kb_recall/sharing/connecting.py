"""`recall share` and `recall join`: giving a project's KB a remote."""

from __future__ import annotations

from kb_recall import git
from kb_recall.index.database import Index
from kb_recall.sharing import adopting, first_contact, moves, moving, origin, syncing, vetting
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.failures import RejectedError
from kb_recall.sharing.lacking_history import Consent
from kb_recall.sharing.report import Report
from kb_recall.sharing.upstream import Upstream
from kb_recall.store import files, repository
from kb_recall.store.project import Project
from kb_recall.store.route import Route


def present_route(project: Project) -> Route | None:
    """None if the KB is not shared."""
    if not repository.has_remote(project):
        return None
    return Upstream(Clone(project), git.Reach.NOTHING).remote.route


def look_at(index: Index, route: Route, reach: git.Reach) -> str:
    """The commit of the team's KB, which can then be read in the KB's clone. Nothing is merged."""
    clone = first_contact.ready_clone(index, route)
    remote, listing = first_contact.answering(clone, route, reach, is_joining=True)
    with remote.candidate(listing) as theirs:
        vetting.check_is_this_projects_kb(remote, theirs)
        moves.refuse_if_left(clone, remote.route, theirs)
        return theirs


def connect(index: Index, route: Route, options: syncing.Options, consent: Consent) -> Report:
    """The remote is taken only once it has answered, and has been found to be this project's KB or empty."""
    clone = first_contact.ready_clone(index, route)
    remote, listing = first_contact.answering(clone, route, options.reach, is_joining=not options.push)
    with files.locked(index.project.state("sync.lock"), syncing.WAIT_SECONDS):
        old = Upstream(clone, options.reach) if repository.has_remote(index.project) else None
        if old and moves.is_a_move(old.remote.route, remote.route):
            has_moved_there = any(move.leads_to(remote.route) for move in moves.here(index.project).values())
            if has_moved_there or not options.push:
                return moving.follow(index, remote, listing, options, consent)
            return moving.move(index, old, remote, listing, options, consent)
        options = options._replace(if_rewritten=_if_rewritten(options, consent))
        try:
            report = adopting.adopt(index, remote, listing, options, consent)
        except RejectedError:
            if route.branch and not old:
                origin.remove(clone)
            raise
        if report.move and options.push and consent.force:
            moving.declare_home(index, options, report)
        return report


def _if_rewritten(options: syncing.Options, consent: Consent) -> syncing.IfRewritten:
    """`join --force` is no consent to undo a cleaning, since it shows no preview of what would go."""
    if consent.only_mine:
        return syncing.IfRewritten.ACCEPT
    if consent.force and options.push:
        return syncing.IfRewritten.SEND_AGAIN
    return syncing.IfRewritten.STOP
