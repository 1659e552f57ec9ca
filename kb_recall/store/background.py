"""Work that no hook or tool should wait for long runs in a short-lived process of its own."""

from __future__ import annotations

import os
import sys
from typing import IO, TYPE_CHECKING

from kb_recall.store import unattended
from kb_recall.store.project import Project

if TYPE_CHECKING:
    from subprocess import Popen

# With -m, Python would import several modules before we can take the project off its path.
_RUN_RECALL = "from kb_recall.__main__ import main; main()"

_unsent: dict[str, Project] = {}  # by name


def start(project: Project, job: str, errors: IO[bytes] | None = None) -> Popen[bytes]:
    """Run one of the jobs in `cli/commands/job.py`, detached."""
    import subprocess  # too slow an import for every hook

    return subprocess.Popen(
        [sys.executable, "-P", "-c", _RUN_RECALL, "job", job],
        cwd=project.root,
        env=os.environ | project.ci_variables | {"RECALL_HOME": project.home.path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=errors or subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def sync_after_write(project: Project) -> None:
    """An unattended run may end before a background sync does, so it has to wait for one.

    It cannot do so here, under the write lock. The entry point does, by `take_unsent`.
    """
    if unattended.is_unattended(project.ci_variables):
        _unsent[project.name] = project
    else:
        start(project, "sync")


def take_unsent() -> list[Project]:
    """The projects that an unattended run has written to since this was last called."""
    projects = list(_unsent.values())
    _unsent.clear()
    return projects
