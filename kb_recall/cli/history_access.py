"""What commands do before they use the history: tell the person of it, and catch the index up."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from kb_recall.cli import terminal
from kb_recall.history import consent, places, refreshing, wording
from kb_recall.history.extent import extent_of
from kb_recall.history.refreshing import OnProgress
from kb_recall.index.history.database import HistoryIndex
from kb_recall.quantities import counted
from kb_recall.store.home import Home
from kb_recall.store.project import Project

INDEXING = "Indexing the history"
STEPS_IN_A_PIPE = 10


@contextmanager
def caught_up(project: Project) -> Iterator[HistoryIndex]:
    """Refuses if history is turned off."""
    with refreshing.opened(project) as history:
        _tell_if_someone_is_there(project.home)
        with _progress_bar() as on_progress:
            is_complete = refreshing.refresh(history, on_progress=on_progress)
        if not is_complete:
            terminal.warn(wording.STILL_INDEXING)
        yield history


def _tell_if_someone_is_there(home: Home) -> None:
    """Without a terminal it may be an agent that runs the command."""
    if consent.has_been_told(home):
        return
    if terminal.has_terminal():
        terminal.warn(consent.NOTICE)
        consent.mark_told(home)
    else:
        terminal.warn(wording.NOT_YET_TOLD)


def lines_for_setup(home: Home, project: Project | None) -> list[str]:
    """They tell the person, so conversations may be read from now on."""
    if not home.setting("history"):
        return []
    consent.mark_told(home)
    if project is None:
        return [consent.NOTICE]
    places.remember(project, os.environ)
    extent = extent_of(project)
    found = f"{counted(extent.conversations, 'past conversation')} and {counted(extent.commits, 'commit')}"
    return [f"History: found {found}, which `recall history` searches and /recall:learn distils.", consent.NOTICE]


@contextmanager
def _progress_bar() -> Iterator[OnProgress]:
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(INDEXING, total=1, visible=False)
            yield lambda share: bar.update(task, completed=share, visible=share < 1)
        return
    named_steps = set()
    with terminal.progress() as name_step:

        def name_each_tenth(share: float) -> None:
            step = int(share * STEPS_IN_A_PIPE)
            if step not in named_steps and share < 1:
                named_steps.add(step)
                name_step(f"{INDEXING}, {share:.0%}")

        yield name_each_tenth
