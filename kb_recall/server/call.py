"""One tool call's surroundings: who is calling, and the indexes of the projects that it names."""

from __future__ import annotations

import os

from kb_recall.delivery.calls import Caller
from kb_recall.hook import open_indexes
from kb_recall.index.database import Index
from kb_recall.store.home import Home
from kb_recall.store.project import Project
from kb_recall.store.registry import chosen_projects, require_project

DEFAULT_RESULT_CHARS = 48_000
_STAND_IN_SESSION = os.environ.get("CLAUDE_CODE_SESSION_ID") or os.urandom(8).hex()


class Call:
    def __init__(self, home: Home, caller: Caller) -> None:
        self.home = home
        self.caller = caller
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
        self.project_name = self.project_name or project.name
        project.stand_in_session = _STAND_IN_SESSION
        return open_indexes.index_of(self.caller.view_of(project))
