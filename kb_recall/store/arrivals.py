"""Noticing that a fetch of the code has brought teammates' notes, and waiting a little for them to be merged."""

from __future__ import annotations

import time
from contextlib import suppress

from kb_recall.store import background, files, route
from kb_recall.store.home import read_small
from kb_recall.store.project import Project

PATIENT_SECONDS = 10  # of a command or a tool call
_DEALT_WITH = "fetched"  # in the cache: the last `fetched_stamp` that can bring nothing more


def wait_for(project: Project, until: float = 0) -> None:
    """The caller must not hold the write lock. After `until`, a monotonic time, the merge goes on without it."""
    stamp = new_stamp(project)
    if not stamp:
        return
    import subprocess  # too slow an import for every hook

    until = until or time.monotonic() + PATIENT_SECONDS
    with suppress(OSError, subprocess.TimeoutExpired):
        if _may_bring_notes(project):
            background.start(project, "fetched").wait(until - time.monotonic())
        else:
            record(project, stamp)


def new_stamp(project: Project) -> str:
    """Empty unless the code's clone may have fetched the KB's branch since it was last dealt with."""
    stamp = route.fetched_stamp(project)
    if stamp and stamp.strip() != read_small(project.cache(_DEALT_WITH)):
        return stamp
    return ""


def record(project: Project, stamp: str) -> None:
    files.write_bytes(project.cache(_DEALT_WITH), stamp.encode(), durable=False)


def _may_bring_notes(project: Project) -> bool:
    """The stamp also changes when refs are packed or a branch is tracked, which is not worth a job."""
    from kb_recall import git
    from kb_recall.store.code_repository import CodeRepository

    shared = route.of(project)
    if not (shared and project.checkout):
        return False
    code = CodeRepository(project.path)
    tip = code.commit_of(shared.ref_in_checkout)
    if not tip:
        return shared.code_remote not in code.urls  # if the remote was renamed, the job finds it again
    is_merged = git.ask(project.folder, "--git-dir", project.git_dir, "merge-base", tip, "HEAD") == tip
    return not is_merged or code.was_forced(shared.ref_in_checkout)
