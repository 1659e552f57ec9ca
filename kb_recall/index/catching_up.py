"""Bringing the index up to date: what goes first, what a hook has time for, and what to do when the cache fails."""

from __future__ import annotations

import os
import time
from typing import TYPE_CHECKING

import apsw

from kb_recall.errors import RefusedError
from kb_recall.index.connection import DAMAGED, UNWRITABLE
from kb_recall.index.database import Index
from kb_recall.index.file_rows import Builder
from kb_recall.index.which_kb import current_kb
from kb_recall.store.home import read_small
from kb_recall.store.project import STANDING_KBS, is_readme

if TYPE_CHECKING:
    from kb_recall.index.queries.files import Stamps

HURRIED_SECONDS = 0.25
HURRIED_CHARS = 120_000  # of one file: a journal's newest notes
BATCH_SECONDS = 1.0  # other processes get the write lock between batches


def update(index: Index, changed: Stamps, git_state: str, *, own_write: bool) -> None:
    try:
        index.complete = _take_in(index, changed, own_write)
        if index.complete:
            index.connection.set_meta("git", git_state)
    except DAMAGED:
        index.rebuild()
    except UNWRITABLE:
        if not index.on_disk:
            raise
        index.connection.move_to_memory()
        index.refresh()
    except apsw.BusyError:
        if not index.hurried:
            raise RefusedError("Another recall process is still building the index. Try again shortly.") from None
        index.complete = False


def _start_of(path: str) -> str:
    return read_small(path) if os.path.isfile(path) and os.path.getsize(path) < 1_000_000 else ""


def _take_in(index: Index, changed: Stamps, own_write: bool) -> bool:
    """Whether all of it went in."""
    builder = Builder(index, own_write=own_write, max_chars=HURRIED_CHARS if index.hurried else None)
    pending = sorted(changed, reverse=True)
    if not index.hurried:
        while pending:
            _batch(builder, pending, time.monotonic() + BATCH_SECONDS)
        return True
    deadline = time.monotonic() + HURRIED_SECONDS
    # First the READMEs that may decide which KB the branch has, then that KB.
    name = index.project.branch().rpartition("/")[2].lower()
    folder = index.project.kb_folder
    first = [file for file in pending if is_readme(file[1])]
    first.sort(key=lambda file: name in (file[0] + _start_of(os.path.join(folder(file[0]), file[1]))).lower())
    later = [file for file in pending if not is_readme(file[1])]
    _batch(builder, first, deadline - HURRIED_SECONDS / 2)
    own = [*STANDING_KBS, current_kb(index)]
    pending = sorted(later + first, key=lambda file: own.index(file[0]) if file[0] in own else -1)
    _batch(builder, pending, max(deadline, time.monotonic() + HURRIED_SECONDS / 2))
    if pending or builder.cut_short:
        index.connection.set_meta("git", "")  # every hook then compares every file, until the job is done
    return not pending and not builder.cut_short


def _batch(builder: Builder, pending: list[tuple[str, str]], deadline: float) -> None:
    """Take files off the end of `pending` until the deadline, and at least two: the first pays for imports."""
    with builder.index.connection.transaction():
        taken = 0
        while pending and (taken < 2 or time.monotonic() < deadline):
            builder.take(*pending.pop())
            taken += 1
        builder.finish()
