"""The team's KB on the code's remote, as setup finds it: where it is, and what joining would bring."""

from __future__ import annotations

import os
import tempfile
from collections import Counter
from contextlib import closing, suppress
from typing import NamedTuple

from kb_recall import git
from kb_recall.index.database import Index
from kb_recall.sharing import connecting, finding, paths
from kb_recall.sharing.clone import LINK, Clone
from kb_recall.sharing.fetched import NotFetchedError, fetched_tip
from kb_recall.sharing.moves import MovedError
from kb_recall.store import files, unattended
from kb_recall.store.code_repository import CodeRepository
from kb_recall.store.home import Home
from kb_recall.store.project import Project
from kb_recall.store.route import Route

ASKING_SECONDS = 4  # so that all of setup ends within five


class TeamKb(NamedTuple):
    route: Route
    reach: git.Reach  # what it takes to get all of it
    authors: list[str]  # those with the most notes first
    notes: int
    guards: int
    always: int


def search(project: Project) -> finding.Answers:
    """It finds several where the checkout has a fork and an upstream."""
    fetched = finding.fetched(project.path)
    in_ci = unattended.is_ci(project.ci_variables)
    code = CodeRepository(project.path)
    to_ask = finding.not_among(fetched, project.path)
    if not (fetched or in_ci or code.is_shallow):  # a CI job fetches what it likes, whatever its settings say
        to_ask = [route for route in to_ask if _may_lack_branches(code, route.code_remote)]
    # A job may log in through GIT_ASKPASS, but in an editor's terminal that opens a dialog.
    answers = finding.asked(project.path, to_ask, ASKING_SECONDS, git.Reach.NETWORK, askpass=in_ci)
    return answers._replace(found=fetched + answers.found)


def _may_lack_branches(code: CodeRepository, remote: str) -> bool:
    is_newly_added = len(code.urls) > 1 and not code.has_fetched(remote)
    return is_newly_added or not code.takes_every_branch_of(remote)


def look_at(index: Index, route: Route) -> TeamKb:
    """A move is followed among the code's remotes. Any other address is for the person to type, so that is refused."""
    visited = [route]
    while True:
        try:
            return _look_here_first(index, route)
        except MovedError as moved:
            on_the_same_remote = route._replace(branch=moved.move.branch)
            route = moved.move.among_code_remotes(index.project.path) or on_the_same_remote
            if not route.branch or route in visited:
                raise
            visited.append(route)


def _look_here_first(index: Index, route: Route) -> TeamKb:
    """Nothing is merged, and the network is used only where the code's clone lacks the KB's files, or is stale."""
    if not _is_stale_in_a_job(index.project, route):
        with suppress(NotFetchedError):
            return _look_at(index, route, git.Reach.NOTHING)
    return _look_at(index, route, git.Reach.NETWORK)


def _is_stale_in_a_job(project: Project, route: Route) -> bool:
    """A job's workspace may be from before a move, and nobody will be there to follow that later."""
    if not (unattended.is_ci(project.ci_variables) and fetched_tip(project.path, route)):
        return False
    return finding.has_changed_since_fetch(project.path, route, ASKING_SECONDS)


def _look_at(index: Index, route: Route, reach: git.Reach) -> TeamKb:
    """Only an index knows which notes still stand, and as what. One is built apart, so that nothing is delivered."""
    commit = connecting.look_at(index, route, reach)
    with tempfile.TemporaryDirectory() as scratch:
        apart = Project(Home(scratch), index.project.name, index.project.path)
        _write_kbs(Clone(index.project), commit, apart.folder)
        with closing(Index(apart)) as theirs:
            theirs.refresh()
            notes_by_author = Counter(theirs.counts.current_notes_by_author())
            imposed = theirs.notes.imposed()
    return TeamKb(
        route,
        reach,
        authors=[author for author, _ in notes_by_author.most_common()],
        notes=notes_by_author.total(),
        guards=sum(note.flags.guard for note in imposed),
        always=sum(note.flags.always for note in imposed),
    )


def _write_kbs(clone: Clone, commit: str, folder: str) -> None:
    for path, (_, version) in clone.changes("", commit).items():
        is_of_a_kb = paths.is_kb_journal(path) or paths.is_kb_readme(path)
        if is_of_a_kb and clone.may_write(path) and version.mode != LINK and version.data is not None:
            files.write_bytes(os.path.join(folder, path), version.data, durable=False)
