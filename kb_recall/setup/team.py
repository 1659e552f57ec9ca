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
from kb_recall.sharing.fetched import NotFetchedError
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


def routes(project: Project) -> list[Route]:
    """Several where the checkout has a fork and an upstream."""
    if fetched := finding.fetched(project.path):
        return fetched
    if _may_lack_branches(project):
        # A job may log in through GIT_ASKPASS, but in an editor's terminal that opens a dialog.
        in_ci = unattended.is_ci(project.ci_variables)
        return finding.asked(project.path, ASKING_SECONDS, git.Reach.NETWORK, askpass=in_ci)
    return []


def _may_lack_branches(project: Project) -> bool:
    """A CI job fetches what it likes, whatever its clone's settings say."""
    code = CodeRepository(project.path)
    if code.is_shallow or unattended.is_ci(project.ci_variables):
        return True
    refspecs = (git.ask(project.root, "config", "--get-all", f"remote.{name}.fetch") for name in code.urls)
    return any("refs/heads/*:" not in each and "refs/*:" not in each for each in refspecs)


def look_at(index: Index, route: Route) -> TeamKb:
    """Nothing is merged, and the network is used only where the code's clone lacks the KB's files."""
    with suppress(NotFetchedError):
        return _look_at(index, route, git.Reach.NOTHING)
    return _look_at(index, route, git.Reach.NETWORK)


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
