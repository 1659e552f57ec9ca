"""Where the hosts keep their transcripts, and where this project has had worktrees. Hooks load this."""

import os
from collections.abc import Mapping
from contextlib import suppress

from kb_recall.history import stays
from kb_recall.hosts import HOSTS
from kb_recall.store import marks
from kb_recall.store.home import Home, read_small
from kb_recall.store.project import Project
from kb_recall.store.store_names import store_names

FOLDER_MARKS = "agent-folders"
WORKTREE_MARKS = "worktrees"


def remember(project: Project, environment: Mapping[str, str]) -> None:
    """A server may be started without CODEX_HOME and its like, and a checkout may be removed or moved."""
    with suppress(OSError):
        for name, host in HOSTS.items():
            if host.folder(environment) != host.folder({}):
                marks.add(project.home, FOLDER_MARKS, f"{name} {host.folder(environment)}")
        marks.add(project, WORKTREE_MARKS, project.root)
    stays.look_at(project.home, [project.root])


def folders_of(host_name: str, home: Home, environment: Mapping[str, str]) -> list[str]:
    host = HOSTS[host_name]
    folders = [host.folder({}), host.folder(environment)]
    for mark in marks.read(home, FOLDER_MARKS):
        name, _, folder = mark.partition(" ")
        if name == host_name:
            folders.append(folder)
    return sorted(set(map(os.path.realpath, folders)))


def roots_of(project: Project) -> set[str]:
    """Its clones and its worktrees, some of which may be gone."""
    clones = {path for path, name in store_names(project.home).items() if name == project.name}
    remembered = marks.read(project, WORKTREE_MARKS)
    listed = _listed_worktrees(project)
    with suppress(OSError):
        for root in listed - remembered:
            marks.add(project, WORKTREE_MARKS, root)
    return {project.root, *clones, *remembered, *listed}


def _listed_worktrees(project: Project) -> set[str]:
    if not project.checkout:
        return set()
    folder = os.path.join(project.checkout.common_dir, "worktrees")
    if not os.path.isdir(folder):
        return set()
    roots = set()
    for name in os.listdir(folder):
        if git_file := read_small(os.path.join(folder, name, "gitdir")):
            roots.add(os.path.dirname(os.path.realpath(os.path.join(folder, name, git_file))))
    return roots
