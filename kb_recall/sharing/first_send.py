"""Joining sends nothing, so a person who has joined has yet to see what will leave the machine."""

from __future__ import annotations

from kb_recall.sharing.failures import NeedsPersonError
from kb_recall.store import marks
from kb_recall.store.project import Project

_MARKS = "first-send"
_UNSEEN = "unseen"
_NEEDS_YES = "needs a yes"


def expect(project: Project, *, needs_yes: bool) -> None:
    """It needs a yes where it would publish notes that were saved with no team in mind."""
    marks.add(project, _MARKS, _UNSEEN)
    if needs_yes:
        marks.add(project, _MARKS, _NEEDS_YES)


def is_unseen(project: Project) -> bool:
    return _UNSEEN in marks.read(project, _MARKS)


def needs_yes(project: Project) -> bool:
    return _NEEDS_YES in marks.read(project, _MARKS)


def record_as_seen(project: Project) -> None:
    for mark in (_NEEDS_YES, _UNSEEN):
        marks.remove(project, _MARKS, mark)


def refuse_without_yes(project: Project) -> None:
    if needs_yes(project):
        raise NeedsPersonError("Run `recall sync` once, to see which of your earlier notes the team would get.")
