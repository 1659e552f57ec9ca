"""The jobs that a hook sets going, most of them at a conversation's start."""

import os
import time
from contextlib import suppress

from kb_recall.delivery import conversation
from kb_recall.history import places
from kb_recall.hosts.event import Event, EventKind
from kb_recall.index.connection import UNWRITABLE
from kb_recall.index.database import Index
from kb_recall.store import arrivals, background, check_requests, history_files
from kb_recall.store.checkout import file_stamp
from kb_recall.store.home import read_small
from kb_recall.store.project import Project

GIT_SECONDS = 0.3  # for one question that a hook puts to git
REPLYING_SECONDS = 0.3  # kept for the reply by a hook that waits for a job
INDEX_JOB_SECONDS = 5
WATCHED_FILES = 200


class Chore:
    """Something to do again only once a state of affairs has changed."""

    def __init__(self, project: Project, name: str, state: str) -> None:
        self._path = project.cache(name)
        self._state = state

    def is_due(self) -> bool:
        return read_small(self._path) != self._state

    def record_as_done(self) -> None:
        with open(self._path, "w") as file:
            file.write(self._state)


def wait_for_arrivals(project: Project, event: Event, closes_at: float) -> None:
    """Before the reply is worked out. Not before a tool runs, since a guard must never run late."""
    if event.is_start or event.kind in (EventKind.PROMPT, EventKind.AFTER_TOOL):
        arrivals.wait_for(project, until=closes_at - REPLYING_SECONDS)


def after_start(index: Index) -> None:
    """Runs once the reply is printed. The deadline may cut it short, so what matters most comes first."""
    project = index.project
    with suppress(OSError, *UNWRITABLE):
        if project.setting("auto_sync"):
            background.start(project, "sync")
        if project.home.setting("auto_check"):
            _check_anchors_if_code_changed(index)
        _keep_track_for_history(project)
        _sweep_once_a_day(project)


def finish_index(index: Index) -> None:
    """Leave what a hook had no time to index to a background job. A mark keeps a burst of hooks to one job."""
    if index.complete or not index.on_disk:
        return
    mark = index.project.cache("building")
    with suppress(OSError):
        if os.path.exists(mark) and 0 <= time.time() - os.path.getmtime(mark) < INDEX_JOB_SECONDS:
            return
        open(mark, "wb").close()
        background.start(index.project, "index")


def _check_anchors_if_code_changed(index: Index) -> None:
    """That is HEAD, or uncommitted work on anchored files."""
    project = index.project
    anchors = index.triggers.file_anchors(WATCHED_FILES)
    if not anchors:
        return
    stamps = [file_stamp(os.path.join(project.root, anchor.partition(":")[0])) for anchor in anchors]
    if project.checkout:
        stamps.append(project.checkout.stamp())
    chore = Chore(project, f"checked-{check_requests.checkout_key(project)}", conversation.checksum(repr(stamps)))
    if chore.is_due():
        chore.record_as_done()  # first: where this fails, the job would be started every time
        check_requests.add(project)
        background.start(project, "check")


def _keep_track_for_history(project: Project) -> None:
    if project.home.setting("history"):
        places.remember(project, os.environ)
    else:
        history_files.delete_all(project.home)  # the setting may have been changed by hand


def _sweep_once_a_day(project: Project) -> None:
    chore = Chore(project, "swept", time.strftime("%F"))
    if chore.is_due():
        if os.path.exists(history_files.index_path(project)):
            background.start(project, "history")  # it forgets deleted transcripts, though nobody searches
        are_more_left = conversation.forget_old(project.home)
        if not are_more_left:
            chore.record_as_done()
