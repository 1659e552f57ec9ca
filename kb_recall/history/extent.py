"""How much history a project has, found without indexing it."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import NamedTuple

from kb_recall import git
from kb_recall.history import commit_graph, discovery
from kb_recall.history.belonging import Belonging
from kb_recall.store.project import Project


class HistoryExtent(NamedTuple):
    conversations: int
    commits: int


def extent_of(project: Project) -> HistoryExtent:
    """A conversation that began elsewhere and moved here is not counted."""
    belonging = Belonging(project)
    conversations = set()
    for file in discovery.all_transcripts(project.home, os.environ):
        start = discovery.start_of(file)
        with suppress(OSError):
            if belonging.is_ours_at_start(file, start):
                conversations.add(start.scene.conversation)
    return HistoryExtent(len(conversations), _count_commits(project))


def _count_commits(project: Project) -> int:
    if not project.checkout:
        return 0
    try:
        return commit_graph.count(project, [tip.commit for tip in commit_graph.branch_tips(project)])
    except git.GitError:
        return 0
