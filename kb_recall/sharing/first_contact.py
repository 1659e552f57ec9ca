"""Before a remote is taken: whether it can be a KB's at all, and what it says that it has."""

from __future__ import annotations

from kb_recall import git
from kb_recall.changes import applying
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.sharing import vetting
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.fetched import remote_on
from kb_recall.sharing.remote import Remote, RemoteRefs
from kb_recall.store import repository
from kb_recall.store.route import BRANCH, Route


def ready_clone(index: Index, route: Route) -> Clone:
    git.require_recent_version()
    with applying.write_lock(index.project):
        repository.prepare(index.project)
        repository.create(index.project)
    clone = Clone(index.project)
    remote = Remote(clone, route.url, route, git.Reach.NOTHING)
    if route.branch:
        vetting.refuse_a_branch_of_the_codes(remote)
    vetting.refuse_the_codes_address(remote)
    vetting.refuse_code_in_own_history(clone)
    return clone


def answering(clone: Clone, route: Route, reach: git.Reach, *, is_joining: bool) -> tuple[Remote, RemoteRefs]:
    remote = remote_on(clone, route.url, route, reach)
    if is_joining or not route.branch:
        listing = remote.listing()
    else:
        listing = _listing_before_a_push(remote)
    if is_joining and not route.branch and BRANCH in listing.tips and listing.default_branch != BRANCH:
        # The code's repository, under an address that the checkout does not use.
        return Remote(clone, route.url, Route(route.url, BRANCH), reach), listing.only(BRANCH)
    if is_joining and not listing.tips:
        raise _nothing_to_join(route)
    return remote, listing


def _nothing_to_join(route: Route) -> RefusedError:
    if not route.branch:
        return RefusedError(
            "That repository is empty, so there is nothing to join. `recall share URL` publishes to it."
        )
    return RefusedError(
        f"{route.url} has no branch {route.branch}, so there is nothing to join. If your team keeps its KB elsewhere, "
        "give its URL or --branch. Otherwise `recall share` publishes yours."
    )


def _listing_before_a_push(remote: Remote) -> RemoteRefs:
    present = remote.all_branches()
    if remote.route.branch not in present.tips:
        vetting.refuse_to_add_branch(remote.route.branch, present)
    return present.only(remote.route.branch)
