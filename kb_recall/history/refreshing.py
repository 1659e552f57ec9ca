"""Opening a project's history, and catching it up within the time that the caller has."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.history import consent, discovery, places
from kb_recall.history.commit_indexing import CommitIndexer
from kb_recall.history.indexing import TranscriptIndexer
from kb_recall.index.connection import DAMAGED
from kb_recall.index.history.database import HistoryIndex
from kb_recall.store import background, files, history_files
from kb_recall.store.project import Project

LONGEST_WAIT_SECONDS = 600
BYTES_LIKE_A_COMMIT = 20_000  # of a transcript, that take as long to index

OnProgress = Callable[[float], None]  # is told the share of the work that is done


class _IndexingStep(NamedTuple):
    run: Callable[[], None]
    size: int


@contextmanager
def opened(project: Project) -> Iterator[HistoryIndex]:
    """Not yet caught up. Refuses if history is turned off."""
    if not project.home.setting("history"):
        history_files.delete_all(project.home)  # the setting may have been changed by hand
        raise RefusedError("History is turned off. The user can turn it on with `recall config history true`.")
    with closing(HistoryIndex(project)) as history:
        yield history


def refresh(history: HistoryIndex, seconds: float = math.inf, on_progress: OnProgress = lambda _: None) -> bool:
    """Whether it caught up in time. If not, a job in the background goes on with it."""
    project = history.project
    deadline = time.monotonic() + seconds
    with ExitStack() as turn:
        try:
            if history.connection.on_disk:  # in a sandbox nothing can be written, not even a lock
                turn.enter_context(files.locked(project.state("history.lock"), min(seconds, LONGEST_WAIT_SECONDS)))
        except RefusedError:
            return False  # another process is at it
        try:
            is_complete = _catch_up(history, deadline, on_progress)
        except DAMAGED:
            history.connection.start_afresh()
            is_complete = _catch_up(history, deadline, on_progress)
    if not is_complete and history.connection.on_disk:
        background.start(project, "history")
    return is_complete


def _catch_up(history: HistoryIndex, deadline: float, on_progress: OnProgress) -> bool:
    project = history.project
    places.remember(project, os.environ)
    found = []
    if consent.may_read_conversations(project.home):
        found = list(discovery.all_transcripts(project.home, os.environ))
    transcripts = TranscriptIndexer(history, found)
    transcripts.forget_what_is_gone()
    commits = CommitIndexer(history)
    steps = [
        _IndexingStep(partial(commits.read, batch), len(batch) * BYTES_LIKE_A_COMMIT) for batch in commits.unread()
    ]
    steps.append(_IndexingStep(commits.finish, 0))
    for group in transcripts.unread():
        steps.append(_IndexingStep(partial(transcripts.read, group), sum(file.size for file in group)))
    total = sum(step.size for step in steps)
    done = 0
    for step in steps:
        if step.size and time.monotonic() > deadline:
            return False
        step.run()
        done += step.size
        if step.size:
            on_progress(done / total)
    return True
