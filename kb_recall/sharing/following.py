"""Keeping a KB's route true when the checkout's remote is renamed or gets another URL, or the KB was cloned by hand."""

from __future__ import annotations

from contextlib import suppress

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.sharing.code_remote import CodeRemote
from kb_recall.sharing.remote import Remote
from kb_recall.sharing.report import Report
from kb_recall.sharing.upstream import Upstream
from kb_recall.store import route
from kb_recall.store.code_repository import CodeRepository
from kb_recall.store.route import Route


def follow_the_code(upstream: Upstream, report: Report) -> None:
    remote = upstream.remote
    project = remote.clone.project
    if not remote.route.branch:
        route.forget(project)  # the person may have pointed the clone elsewhere with git
    elif remote.in_checkout:
        upstream.take_new_name(remote.in_checkout.route(remote.route.branch))
    elif remote.reach is not git.Reach.NOTHING and (new_route := _todays_route(remote.route, project.path)):
        # A new address may have other readers, as a public fork has, so notes go there only if the KB already is.
        if _has_this_kb(Remote(remote.clone, new_route.url, new_route, remote.reach)):
            upstream.take_new_name(new_route)
            report.followed_to = new_route.url
        else:
            report.not_followed_to = new_route.url


def _todays_route(old: Route, folder: str) -> Route | None:
    """That of the remote which has the old one's name in the same checkout."""
    code = CodeRepository(folder)
    if old.checkout == folder and old.code_remote in code.urls:
        return CodeRemote(code, old.code_remote).route(old.branch)
    return None


def _has_this_kb(remote: Remote) -> bool:
    clone = remote.clone
    with suppress(RefusedError):
        listing = remote.listing()
        if listing.tips:
            with remote.candidate(listing) as theirs:
                return bool(clone.merge_base(clone.commit_of("HEAD"), theirs))
    return False
