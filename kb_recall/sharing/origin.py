"""Changing the remote of a KB's clone, without forgetting what the team has had."""

from __future__ import annotations

import shlex

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.sharing import losses, moving, one_branch, published, removals
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.remote import Remote
from kb_recall.sharing.upstream import Upstream
from kb_recall.store import route as routes
from kb_recall.store.route import Route


def point_at(clone: Clone, route: Route, branch: str, theirs: str, *, may_be_behind: bool) -> None:
    """`theirs` is the branch's commit, or empty."""
    is_new = not _is_at(clone, route)
    if is_new and routes.of(clone.project):
        one_branch.release(clone, "origin")
    clone.git("remote", "set-url" if clone.setting("remote.origin.url") else "add", "--", "origin", route.url)
    clone.forget_settings()
    routes.record(clone.project, route)
    upstream = Upstream(clone, git.Reach.NOTHING, remote_name="origin")
    if is_new or not theirs:
        upstream.forget_branches()
    upstream.branch = branch
    if theirs:
        clone.git("update-ref", upstream.tracking_ref(branch), theirs)
        if may_be_behind and is_new:
            published.start_again_from(clone, theirs)
    upstream.track()
    upstream.mark_vetted()


def remove(clone: Clone) -> None:
    """After a first push that the remote's rules refused."""
    clone.git("remote", "remove", "origin")
    routes.forget(clone.project)


def is_behind_by_a_move(index: Index, remote: Remote, theirs: str, *, may_move_back: bool) -> bool:
    """Whether a new remote lacks history, and the note of a move says why. Refuses one that lacks it otherwise."""
    clone = remote.clone
    dropped = _commit_that_it_lacks(remote, theirs)
    if not dropped:
        return False
    follows_a_move = moving.went_between(clone, dropped, theirs)
    moves_back = may_move_back and moving.went_between(clone, theirs, dropped)
    if not (follows_a_move or moves_back):
        raise _lacks_history(index, remote, dropped, theirs)
    return True


def _commit_that_it_lacks(remote: Remote, theirs: str) -> str:
    """Of those that the team had on the present remote. Empty if it has them all."""
    clone = remote.clone
    if not clone.setting("remote.origin.url") or _is_at(clone, remote.route):
        return ""
    once_had = [published.LAST_TIP, clone.commit_of("@{upstream}")]
    return published.dropped_commit(clone, "HEAD", filter(None, once_had), still_has=[theirs])


def _lacks_history(index: Index, remote: Remote, dropped: str, theirs: str) -> RefusedError:
    """It may only be behind the old remote, or may have been cleaned of a secret. Only a person can tell which."""
    clone = remote.clone
    lost = removals.lost_between(clone, dropped, theirs, index.amendments.purged_ids())
    what = losses.described(lost) or "commits"
    if remote.route.branch:
        how = f"`git rebase --autostash --onto {theirs[:12]} {dropped[:12]}` in {clone.folder} first"
    else:
        how = f"`git remote set-url origin {shlex.quote(remote.url)}` in {clone.folder}, then `recall sync`"
    return RefusedError(
        f"That remote lacks {what} that the team had, so nothing was changed. If it is only behind, add --force, "
        f"and it gets what it lacks. If its history was cleaned on purpose, run {how}."
    )


def _is_at(clone: Clone, route: Route) -> bool:
    recorded = routes.of(clone.project) or Route("")
    return (clone.setting("remote.origin.url"), recorded.branch) == (route.url, route.branch)
