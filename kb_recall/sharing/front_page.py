"""The README at the top of the KB, for whoever comes upon it on the forge."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from kb_recall import bundled
from kb_recall.changes import applying
from kb_recall.sharing.failures import RejectedError
from kb_recall.store import files
from kb_recall.store.project import README, Project
from kb_recall.store.route import Route


@contextmanager
def fitted(project: Project, route: Route, *, is_new: bool) -> Iterator[None]:
    """For the first push on a route. If the remote refuses that, the page is as it was."""
    with applying.write_lock(project):
        before = files.read_in_store(os.path.join(project.folder, README))
        page = _page_for(route, before.text, is_new=is_new)
        if page != before.text:
            before.write(page)
    try:
        yield
    except RejectedError:
        with applying.write_lock(project):
            if before.text:
                files.read_in_store(before.path).write(before.text)
            elif page:
                os.unlink(before.path)
        raise


def _page_for(route: Route, page: str, *, is_new: bool) -> str:
    """What people wrote there stays."""
    of_a_branch, of_a_repository = _template("branch-README.md"), _template("repository-README.md")
    if not route.branch:
        return page.replace(of_a_branch, of_a_repository)
    heading = of_a_branch.partition("\n")[0]
    if is_new and heading not in page:
        return f"{page.rstrip()}\n\n{of_a_branch}".lstrip()
    return page.replace(of_a_repository, of_a_branch)


def _template(name: str) -> str:
    return files.read(str(bundled.folder("templates") / name)).text
