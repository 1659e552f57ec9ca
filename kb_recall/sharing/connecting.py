"""`recall share` and `recall join`: giving a project's KB a remote."""

from __future__ import annotations

import shlex
from typing import NamedTuple

from kb_recall import git
from kb_recall.changes import applying
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.sharing import losses, published, recovery, rehashing, removals, syncing, vetting
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.remote import Remote, RemoteRefs
from kb_recall.sharing.report import Report
from kb_recall.sharing.upstream import Upstream
from kb_recall.sharing.working_copy import WorkingCopy
from kb_recall.store import repository

_CANDIDATE = "refs/recall/candidate"


class Leaving(NamedTuple):
    """What a push would publish."""

    files: list[str]
    earlier_commits: int


def leaving(index: Index, url: str) -> Leaving:
    git.require_recent_version()
    with applying.write_lock(index.project):
        repository.prepare(index.project)
        repository.create(index.project)
    clone = Clone(index.project)
    vetting.refuse_the_codes_address(Remote(clone, url, url, git.Reach.NOTHING))
    vetting.refuse_code_in_own_history(clone)
    paths = {*clone.git("ls-files", "-z").split("\0")[:-1], *WorkingCopy(clone).status().changed}
    commits = int(clone.ask("rev-list", "--count", "HEAD") or 0)
    return Leaving(sorted(path for path in paths if clone.read(path) is not None), commits)


def connect(index: Index, url: str, options: syncing.Options, *, force: bool) -> Report:
    """The remote is taken only once it has answered, and has been found to be this project's KB or empty."""
    clone = Clone(index.project)
    remote = Remote(clone, url, url, options.reach)
    listing = remote.listing()
    if not listing.tips and not options.push:
        raise RefusedError("That repository is empty, so there is nothing to join. `recall share URL` publishes to it.")
    rehashing.match(clone, listing.hash)
    try:
        if listing.tips:
            theirs = remote.fetch(listing.default_branch, _CANDIDATE)
            if force:
                vetting.holds_a_kb(clone, theirs)  # no flag overrules its refusal of code
            else:
                vetting.check_is_this_projects_kb(remote, theirs)
                _refuse_a_remote_that_lacks_history(index, clone, url, theirs)
        with applying.write_lock(index.project):
            recovery.recover(WorkingCopy(clone), index)
            _make_origin(clone, url, listing, force=force)
    finally:
        clone.git("update-ref", "-d", _CANDIDATE)
    return syncing.sync(index, options, listing)


def _refuse_a_remote_that_lacks_history(index: Index, clone: Clone, url: str, theirs: str) -> None:
    """It may only be behind the old remote, or may have been cleaned of a secret. Only a person can tell which."""
    if clone.setting("remote.origin.url") in ("", url):
        return
    once_had = [published.LAST_TIP, clone.commit_of("@{upstream}")]
    if dropped := published.dropped_commit(clone, "HEAD", filter(None, once_had), still_has=[theirs]):
        lost = removals.lost_between(clone, dropped, theirs, index.amendments.purged_ids())
        what = losses.described(lost) or "commits"
        raise RefusedError(
            f"That remote lacks {what} that the team had, so nothing was changed. If it is only behind, add --force, "
            "and it gets what it lacks. If its history was cleaned on purpose, run "
            f"`git remote set-url origin {shlex.quote(url)}` in {clone.folder}, then `recall sync`."
        )


def _make_origin(clone: Clone, url: str, listing: RemoteRefs, *, force: bool) -> None:
    old_url = clone.setting("remote.origin.url")
    clone.git("remote", "set-url" if old_url else "add", "--", "origin", url)
    clone.forget_settings()
    upstream = Upstream(clone, git.Reach.NOTHING, remote_name="origin")
    if old_url != url or not listing.tips:
        upstream.forget_branches()
    upstream.branch = listing.default_branch
    if listing.tips:
        clone.git("update-ref", upstream.tracking_ref(upstream.branch), _CANDIDATE)
        if force and old_url != url:
            published.remember(clone, _CANDIDATE)
    upstream.track()
    upstream.mark_vetted()
