"""How much history a project has, found without indexing it."""

from __future__ import annotations

import os
from typing import NamedTuple

from kb_recall import git
from kb_recall.history import commit_graph, discovery
from kb_recall.history.belonging import Belonging, Whose
from kb_recall.store.project import Project


class HistoryExtent(NamedTuple):
    conversations: int
    commits: int


def extent_of(project: Project) -> HistoryExtent:
    """Only the start of each transcript is read, so one that moved here later is not counted."""
    belonging = Belonging(project)
    starts = (discovery.start_of(file).scene for file in discovery.all_transcripts(project.home, os.environ))
    conversations = {scene.conversation for scene in starts if belonging.whose(scene) is Whose.OURS}
    return HistoryExtent(len(conversations), _count_commits(project))


def _count_commits(project: Project) -> int:
    if not project.checkout:
        return 0
    try:
        return commit_graph.count(project, [tip.commit for tip in commit_graph.branch_tips(project)])
    except git.GitError:
        return 0
