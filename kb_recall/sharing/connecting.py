"""`recall share` and `recall join`: giving a project's KB a remote."""

from __future__ import annotations

from typing import NamedTuple

from kb_recall import git
from kb_recall.changes import applying
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.sharing import (
    front_page,
    moving,
    origin,
    published,
    recovery,
    rehashing,
    syncing,
    vetting,
)
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.failures import RejectedError
from kb_recall.sharing.fetched import remote_on
from kb_recall.sharing.remote import Remote, RemoteRefs
from kb_recall.sharing.report import Report
from kb_recall.sharing.upstream import RewrittenError, Upstream
from kb_recall.sharing.working_copy import WorkingCopy
from kb_recall.store import files, repository
from kb_recall.store.code_repository import address_of, without_login
from kb_recall.store.project import README, Project
from kb_recall.store.route import BRANCH, Route


class Leaving(NamedTuple):
    """What a push would publish."""

    files: list[str]
    earlier_commits: int


def leaving(index: Index, route: Route) -> Leaving:
    clone = _ready_clone(index, route)
    paths = {*clone.git("ls-files", "-z").split("\0")[:-1], *WorkingCopy(clone).status().changed}
    present = {path for path in paths if clone.read(path) is not None}
    if route.branch:
        present.add(README)
    return Leaving(sorted(present), int(clone.ask("rev-list", "--count", "HEAD") or 0))


def present_route(project: Project) -> Route | None:
    """None if the KB is not shared."""
    if not repository.has_remote(project):
        return None
    return Upstream(Clone(project), git.Reach.NOTHING).remote.route


def look_at(index: Index, route: Route, reach: git.Reach) -> str:
    """The commit of the team's KB, which can then be read in the KB's clone. Nothing is merged."""
    remote, listing = _answering(_ready_clone(index, route), route, reach, is_joining=True)
    with remote.candidate(listing) as theirs:
        vetting.check_is_this_projects_kb(remote, theirs)
        return theirs


def connect(index: Index, route: Route, options: syncing.Options, *, force: bool) -> Report:
    """The remote is taken only once it has answered, and has been found to be this project's KB or empty."""
    clone = _ready_clone(index, route)
    remote, listing = _answering(clone, route, options.reach, is_joining=not options.push)
    with files.locked(index.project.state("sync.lock"), syncing.WAIT_SECONDS):
        old = Upstream(clone, options.reach) if repository.has_remote(index.project) else None
        if old and moving.is_a_move(old.remote.route, remote.route):
            if options.push:
                return _move(index, old, remote, listing, options, force=force)
            return _follow_a_move(index, remote, listing, options, force=force)
        try:
            return _take(index, remote, listing, options, force=force)
        except RejectedError:
            if route.branch and not old:
                origin.remove(clone)
            raise


def _ready_clone(index: Index, route: Route) -> Clone:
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


def _answering(clone: Clone, route: Route, reach: git.Reach, *, is_joining: bool) -> tuple[Remote, RemoteRefs]:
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
        _refuse_a_push_that_goes_elsewhere(remote, present)
    return present.only(remote.route.branch)


def _refuse_a_push_that_goes_elsewhere(remote: Remote, present: RemoteRefs) -> None:
    """As it does where people fetch from an upstream and push to their fork."""
    push_url = remote.in_checkout.separate_push_url if remote.in_checkout else ""
    if not push_url or address_of(push_url) == address_of(remote.url):
        return
    if remote.branches_at_push_url() != present.tips:
        raise RefusedError(
            f"That remote fetches from {remote.url} and pushes to {push_url}, which is another repository. Add the "
            "one that your team uses as a remote of its own, and give `recall share` that remote's name."
        )


def _take(index: Index, remote: Remote, listing: RemoteRefs, options: syncing.Options, *, force: bool) -> Report:
    clone = remote.clone
    with remote.candidate(listing) as theirs:
        may_be_behind = force
        if theirs and force:
            vetting.refuse_what_no_flag_allows(remote, theirs)
        elif theirs:
            vetting.check_is_this_projects_kb(remote, theirs)
            may_be_behind = origin.is_behind_by_a_move(index, remote, theirs, may_move_back=options.push)
        with applying.write_lock(index.project):
            recovery.recover(WorkingCopy(clone), index)
            origin.point_at(clone, remote.route, listing.default_branch, theirs, may_be_behind=may_be_behind)
    if remote.route.branch and not theirs:
        with front_page.added(index.project):
            return syncing.sync(index, options, listing)
    return syncing.sync(index, options, listing)


def _follow_a_move(index: Index, new: Remote, listing: RemoteRefs, options: syncing.Options, *, force: bool) -> Report:
    followed = {note.id for note in moving.current_notes(index)}
    report = _take(index, new, listing, options, force=force)
    moving.retire(index, [note for note in moving.current_notes(index) if note.id in followed])
    return report


def _move(
    index: Index, old: Upstream, new: Remote, listing: RemoteRefs, options: syncing.Options, *, force: bool
) -> Report:
    clone, old_route = new.clone, old.remote.route
    last_pull = _pull_before_moving(index, old, options, force=force)
    clone.forget_settings()
    old_tip = clone.commit_of(old.tracking_ref(old.branch))
    try:
        report = _take(index, new, listing, options, force=force)
    except RefusedError:
        clone.forget_settings()
        if old.remote.name == "origin" and present_route(index.project) != old_route:
            origin.point_at(clone, old_route, old.branch, clone.commit_of(old_tip), may_be_behind=False)
        raise
    report.before_move = last_pull.news()
    clone.forget_settings()
    new_hash = rehashing.hash_of_clone(clone)
    _tell_old_remote(index, Remote(clone, old_route.url, old_route, options.reach), old.branch, new.route, report)
    outdated = moving.current_notes(index)  # if the KB has been here before
    if outdated or rehashing.hash_of_clone(clone) != new_hash:
        moving.retire(index, outdated)
        syncing.sync(index, options)
    return report


def _pull_before_moving(index: Index, old: Upstream, options: syncing.Options, *, force: bool) -> Report:
    """Not if the history here was rewritten, as it is to be rid of a secret: a pull would bring that back."""
    clone = old.clone
    known_tip = clone.commit_of(old.tracking_ref(old.branch))
    last_tip = clone.commit_of(published.LAST_TIP) or known_tip
    if not last_tip or clone.merge_base("HEAD", last_tip) != last_tip:
        return Report()
    try:
        return syncing.sync(index, options._replace(push=False))
    except RewrittenError:  # what someone cleaned out must not reach new readers unasked
        if not force:
            raise
    except RefusedError:
        pass  # the old remote may be gone, which is one reason to move
    return Report()


def _tell_old_remote(index: Index, old: Remote, branch: str, new: Route, report: Report) -> None:
    """The move stands even if this fails."""
    report.old_remote = str(old.route._replace(url=without_login(old.url)))
    try:
        moving.leave_note(index, old, branch, new)
    except RefusedError as refusal:
        report.old_remote_fault = str(refusal)
