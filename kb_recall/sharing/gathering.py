"""Completing moves after a merge: what teammates wrote to a note's old KB follows it to the new one."""

from __future__ import annotations

from contextlib import suppress

from kb_recall.changes import applying, strays
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index


def gather(index: Index) -> bool:
    """Returns whether anything was written."""
    has_written = False
    with applying.write_lock(index.project):
        index.refresh()
        for planner in strays.planners(index):
            with suppress(RefusedError):  # a file that needs a person must not stop a sync
                plan = planner()
                applying.apply(index, plan)
                has_written = has_written or not plan.is_empty
    return has_written
