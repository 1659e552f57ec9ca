"""Taking changed files into the index: in what order, and how many a hook has time for."""

from __future__ import annotations

import os
import time
from collections import deque

from kb_recall.index.file_indexer import FileIndexer
from kb_recall.index.queries.files import KbFile
from kb_recall.index.reader import IndexReader
from kb_recall.index.which_kb import current_kb, own_kbs
from kb_recall.store.home import read_small
from kb_recall.store.project import Project, is_readme

HURRIED_SECONDS = 0.25
HURRIED_CHARS = 120_000  # of one file: a journal's newest notes
BATCH_SECONDS = 1.0  # other processes get the write lock between batches
FEWEST_IN_BATCH = 2  # the first pays for imports
SKIMMED_BYTES = 1_000_000


def take_all(index: IndexReader, changed: list[KbFile], *, own_write: bool) -> None:
    indexer = FileIndexer(index, own_write=own_write)
    pending = deque(sorted(changed))
    while pending:
        _take_batch(index, indexer, pending, time.monotonic() + BATCH_SECONDS)


def take_in_a_hurry(index: IndexReader, changed: list[KbFile], *, own_write: bool) -> bool:
    """First the READMEs that may decide which KB the branch has, then that KB. Returns whether all went in."""
    indexer = FileIndexer(index, own_write=own_write, max_chars=HURRIED_CHARS)
    started = time.monotonic()
    readmes = deque(_likeliest_first(index.project, sorted(file for file in changed if is_readme(file.name))))
    _take_batch(index, indexer, readmes, started + HURRIED_SECONDS / 2)

    journals = sorted(file for file in changed if not is_readme(file.name))
    ranks = {slug: rank for rank, slug in enumerate(own_kbs(current_kb(index)))}
    pending = deque(sorted([*readmes, *journals], key=lambda file: ranks.get(file.slug, len(ranks))))
    deadline = max(started + HURRIED_SECONDS, time.monotonic() + HURRIED_SECONDS / 2)
    _take_batch(index, indexer, pending, deadline)
    return not pending and not indexer.was_cut_short


def _likeliest_first(project: Project, readmes: list[KbFile]) -> list[KbFile]:
    """The README of the branch's KB is likely to have the branch's name in its slug or its text."""
    branch_name = project.branch().rpartition("/")[2].lower()

    def names_the_branch(file: KbFile) -> bool:
        text = _skimmed(os.path.join(project.kb_folder(file.slug), file.name))
        return branch_name in file.slug.lower() or branch_name in text.lower()

    return sorted(readmes, key=names_the_branch, reverse=True)


def _skimmed(path: str) -> str:
    if os.path.isfile(path) and os.path.getsize(path) < SKIMMED_BYTES:
        return read_small(path)
    return ""


def _take_batch(index: IndexReader, indexer: FileIndexer, pending: deque[KbFile], deadline: float) -> None:
    """Take files off the front of `pending` until the deadline, in one transaction."""
    with index.connection.transaction():
        taken = 0
        while pending and (taken < FEWEST_IN_BATCH or time.monotonic() < deadline):
            indexer.take(pending.popleft())
            taken += 1
        indexer.finish()
