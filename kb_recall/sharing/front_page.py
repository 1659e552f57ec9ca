"""The README at the top of the KB's branch, for whoever comes upon it on the forge."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from kb_recall import bundled
from kb_recall.changes import applying
from kb_recall.sharing.failures import RejectedError
from kb_recall.store import files
from kb_recall.store.project import README, Project


@contextmanager
def added(project: Project) -> Iterator[None]:
    """For the branch's first push. If the remote refuses that, the page is as it was, since there is no branch."""
    with applying.write_lock(project):
        before = files.read_in_store(os.path.join(project.folder, README))
        before.write(_with_our_text(before.text))
    try:
        yield
    except RejectedError:
        with applying.write_lock(project):
            if before.text:
                files.read_in_store(before.path).write(before.text)
            else:
                os.unlink(before.path)
        raise


def _with_our_text(page: str) -> str:
    """A README that the KB brings from a repository of its own keeps its text."""
    ours = files.read(str(bundled.folder("templates") / "branch-README.md")).text
    heading = ours.partition("\n")[0]
    if heading in page:
        return page
    return f"{page.rstrip()}\n\n{ours}".lstrip()
