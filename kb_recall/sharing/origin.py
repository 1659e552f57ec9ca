"""Changing the remote of a KB's clone, without forgetting what the team has had."""

from __future__ import annotations

from kb_recall import git
from kb_recall.sharing import one_branch, published
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.upstream import Upstream
from kb_recall.store import route as routes
from kb_recall.store.route import Route


def point_at(clone: Clone, route: Route, branch: str, theirs: str, *, may_be_behind: bool) -> None:
    """`theirs` is the branch's commit, or empty."""
    is_new = not is_at(clone, route)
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


def route_of(clone: Clone) -> Route:
    recorded = routes.of(clone.project) or Route("")
    return Route(clone.setting("remote.origin.url"), recorded.branch)


def is_at(clone: Clone, route: Route) -> bool:
    return route_of(clone) == Route(route.url, route.branch)
