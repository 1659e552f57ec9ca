"""An unattended run's home may be deleted as it exits, so each of its writes waits until the remote has it."""

from __future__ import annotations

import subprocess
import tempfile
import time
from collections.abc import Sequence

from kb_recall.safe_text import clipped, inert
from kb_recall.store import background, repository
from kb_recall.store.project import Project

WAIT_SECONDS = 55  # a host may give up on a tool call after a minute
MOST_REASON_CHARS = 600
NOT_SHARED = "This KB is not shared, so this is lost if this machine is discarded. Put it in your final answer too."


def send(projects: Sequence[Project]) -> str:
    """Returns what to add to the write's reply, which is nothing if all was sent."""
    if not any(map(repository.has_remote, projects)):
        return NOT_SHARED
    deadline = time.monotonic() + WAIT_SECONDS
    reasons = [reason for project in projects if (reason := _why_not_sent(project, deadline))]
    if not reasons:
        return ""
    said = clipped(inert(" ".join(reasons)), MOST_REASON_CHARS)
    return (
        f"The push failed, so this is not sent, and is lost if this machine is discarded. {said}\n"
        "Do not write it again: `recall sync` retries. If that fails too, put it in your final answer."
    )


def _why_not_sent(project: Project, deadline: float) -> str:
    """A sync waits for locks and for a remote that makes progress, so only another process can be given a limit."""
    with tempfile.TemporaryFile() as errors:
        job = background.start(project, "send", errors)
        try:
            exit_code = job.wait(deadline - time.monotonic())
        except subprocess.TimeoutExpired:
            return f"The remote did not take it within {WAIT_SECONDS} seconds."  # the job goes on trying
        if exit_code == 0:
            return ""
        errors.seek(0)
        return " ".join(errors.read().decode(errors="replace").split()) or "The sync was stopped."
