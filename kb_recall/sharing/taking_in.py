"""Teammates' notes that came with a `git fetch` or `git pull` of the code."""

from __future__ import annotations

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.sharing import news, syncing
from kb_recall.sharing.fetched import NotFetchedError
from kb_recall.sharing.report import Report
from kb_recall.store import repository, route


def take_in(index: Index, reach: git.Reach = git.Reach.NOTHING) -> Report | None:
    """Merges what the code's clone has fetched, and sends nothing. None if that has nothing new.

    Where the clone has the branch's commit without its files, as a partial one does, the branch is fetched if `reach`
    allows it. Otherwise this raises NotFetchedError.
    """
    project = index.project
    if not (route.of(project) and repository.has_remote(project)):
        return None
    try:
        report = _take_in(index, reach)
    except NotFetchedError:
        raise
    except RefusedError as refusal:
        news.tell_of_notes_held_up(project, refusal)
        raise
    if report:
        news.tell(project, report.news())
    return report


def _take_in(index: Index, reach: git.Reach) -> Report | None:
    options = syncing.Options(push=False, is_in_background=True, reach=git.Reach.NOTHING)
    try:
        return syncing.merge_fetched(index, options)
    except NotFetchedError:
        if reach is git.Reach.NOTHING:
            raise
    return syncing.sync(index, options._replace(reach=reach))
