"""Work that no hook or tool should wait for runs in a short-lived process of its own."""

from __future__ import annotations

import os
import sys

from kb_recall.store.project import Project

# With -m, Python would import several modules before we can take the project off its path.
_RUN_RECALL = "from kb_recall.__main__ import main; main()"


def start(project: Project, job: str) -> None:
    """Run one of the jobs in `cli/commands/job.py`, detached."""
    import subprocess  # too slow an import for every hook

    subprocess.Popen(
        [sys.executable, "-P", "-c", _RUN_RECALL, "job", job],
        cwd=project.root,
        env=os.environ | {"RECALL_HOME": project.home.path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
