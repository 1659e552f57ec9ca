"""Whether work has reached a trunk, as far as that decides what a checkout is on. This takes git, so it is kept."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from kb_recall.quantities import as_timestamp
from kb_recall.store import memo
from kb_recall.store.checkout import Checkout
from kb_recall.store.descent import Trail
from kb_recall.store.project import Project

if TYPE_CHECKING:
    from kb_recall.store.code_history import CodeHistory


def has_commit(project: Project, checkout: Checkout, commit: str, seconds: float) -> bool:
    """Whether a trunk has the change that ends in this commit, by a merge, a squash or a rebase."""
    path = project.memo_path("merged-commit", commit)
    return _remembered(project, path, checkout.fetch_stamp(), seconds, lambda history: history.is_in_a_trunk(commit))


def had_name_before(project: Project, trail: Trail, slug: str, last_note_time: str, seconds: float) -> bool:
    """Whether the feature's branch was merged and deleted before this one was cut under the same name.

    A feature that got a note since the cut is this branch's. The first answer stands, so a late note changes nothing.
    """

    def ask(history: CodeHistory) -> bool:
        last_note_at = as_timestamp(last_note_time) or 0
        return int(last_note_at) <= trail.cut_at and history.follows_a_merged_namesake(trail, last_note_at)

    path = project.memo_path("merged-namesake", f"{trail.names[0]} {slug}")
    return _remembered(project, path, f"{trail.cut_at} {trail.first_commit}", seconds, ask)


def _remembered(project: Project, path: str, stamp: str, seconds: float, ask: Callable[[CodeHistory], bool]) -> bool:
    def find() -> bool:
        from kb_recall.store import code_history  # most events find their answer in a memo

        return ask(code_history.CodeHistory(project, seconds))

    return remembered_in_time(path, stamp, seconds, find, False)


def remembered_in_time(
    path: str, stamp: str, seconds: float, find: Callable[[], memo.Remembered], unknown: memo.Remembered
) -> memo.Remembered:
    """If git is too slow, nobody with so little time asks again."""
    out_of_time = f"{stamp} not found in {seconds}"
    if memo.is_kept(path, stamp):
        return memo.remembered(path, stamp, lambda: unknown)
    if memo.is_kept(path, out_of_time):
        return unknown
    from kb_recall.store.code_history import OutOfTimeError

    try:
        return memo.remembered(path, stamp, find)
    except OutOfTimeError:
        return memo.remembered(path, out_of_time, lambda: unknown)
