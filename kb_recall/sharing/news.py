"""What a sync in the background leaves for the person, who is told with their next prompt."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress

from kb_recall.safe_text import clipped
from kb_recall.sharing.failures import NeedsPersonError
from kb_recall.store import marks
from kb_recall.store.project import Project

FAILURES_BEFORE_TELLING = 2  # one may be no more than a train in a tunnel
MOST_CHARS = 300
_FAILURES = "sync-failures"
_HELD_UP = "notes-held-up"


def tell(project: Project, lines: Iterable[str]) -> None:
    for line in lines:
        marks.add(project, "news", f"recall: {line}")


def count_failure(project: Project, error: Exception) -> None:
    """A failure is told once, and then not again until a sync has worked."""
    path = project.state(_FAILURES)
    count = marks.append(path, ".")
    said = _in_short(error)
    if count == FAILURES_BEFORE_TELLING:
        tell(project, [f"automatic sync keeps failing. {said}"])
    elif count < FAILURES_BEFORE_TELLING and isinstance(error, NeedsPersonError):
        tell(project, [f"automatic sync needs you. {said}"])
        marks.append(path, "." * FAILURES_BEFORE_TELLING)  # so that it is not told again


def tell_of_notes_held_up(project: Project, error: Exception) -> None:
    """Once, until a sync has worked."""
    if marks.add(project, _HELD_UP, "told"):
        tell(project, [f"teammates' notes were fetched but not taken in. Run `recall sync`. {_in_short(error)}"])


def _in_short(error: Exception) -> str:
    said = " ".join(str(error).split())
    if len(said) <= MOST_CHARS:
        return said
    first_line = str(error).partition("\n")[0]
    return f"{clipped(first_line, MOST_CHARS)} `recall sync` says what to do."


def forget_failures(project: Project) -> None:
    for kind in (_FAILURES, _HELD_UP):
        with suppress(FileNotFoundError):
            os.unlink(project.state(kind))
