"""One tool call's surroundings: who is calling, and the indexes of the projects that it names."""

from __future__ import annotations

import os

from kb_recall.delivery.calls import Caller
from kb_recall.index.database import Index
from kb_recall.store.home import Home
from kb_recall.store.project import Project, chosen_projects, require_project

DEFAULT_RESULT_CHARS = 48_000
_open: dict[str, tuple[int, Index]] = {}  # by path, with the file's inode


class Call:
    def __init__(self, home: Home, caller: Caller) -> None:
        self.home, self.caller = home, caller
        self.project_name = ""
        # Setup gives each host's server entry that host's cap on a tool's result.
        self.result_chars = int(os.environ.get("RECALL_RESULT_CHARS") or DEFAULT_RESULT_CHARS)

    def index(self, project: str) -> Index:
        """Not yet compared with the files: a write compares only what it touches."""
        return self._index(require_project(self.home, self.caller.cwd, project.strip()))

    def fresh_indexes(self, projects: str) -> list[Index]:
        indexes = [self._index(each) for each in chosen_projects(self.home, self.caller.cwd, projects)]
        for index in indexes:
            index.refresh()
        return indexes

    def _index(self, project: Project) -> Index:
        """Opening an index takes longer than most calls, so it stays open until its file is deleted."""
        self.project_name = self.project_name or project.name
        path = project.cache("index.db")
        inode, index = _open.get(path, (0, None))
        if index and inode == _inode(path):
            project.manifest()
            index.project = project
            return index
        if index:
            index.close()
        index = Index(project)
        _open[path] = _inode(path), index
        return index


def _inode(path: str) -> int:
    return os.stat(path).st_ino if os.path.exists(path) else 0
