"""Where a KB is shared: in a repository of its own, or on one branch of the code's remote."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.store import files
from kb_recall.store.checkout import Checkout, file_stamp
from kb_recall.store.home import read_json_object
from kb_recall.store.project import Project

BRANCH = "recall-kb"
_FILE = "recall-route"  # in the KB's .git, where a hook can read it without starting git


class Route(NamedTuple):
    url: str  # never with a password or token
    branch: str = ""  # the KB's, in a repository of code. Empty for a repository of the KB's own.
    code_remote: str = ""  # what the checkout calls that repository, if it is one of its remotes
    checkout: str = ""  # the folder of that checkout, since several clones may use one store

    def __str__(self) -> str:
        if self.branch:
            return f"the branch {self.branch} of {self.url}"
        return self.url

    def command(self, name: str) -> str:
        """`recall share` or `recall join` for this route. It never gives the code's URL."""
        import shlex  # no hook needs it

        words = ["recall", name]
        if not self.branch:
            words.append(self.url)
        elif self.code_remote:
            words.append(self.code_remote)
        if self.branch not in ("", BRANCH):
            words += ["--branch", self.branch]
        return shlex.join(words)

    @property
    def ref_in_checkout(self) -> str:
        """Where a fetch of the code leaves the KB's branch."""
        return f"refs/remotes/{self.code_remote}/{self.branch}"


def of(project: Project) -> Route | None:
    """None unless the KB is on a branch of a repository of code."""
    try:
        return Route(**read_json_object(_path(project)))
    except (RefusedError, TypeError):
        return None


def record(project: Project, route: Route) -> None:
    if not route.branch:
        forget(project)
    elif route != of(project):
        files.write_bytes(_path(project), json.dumps(route._asdict(), indent=2).encode())


def forget(project: Project) -> None:
    with suppress(FileNotFoundError):
        os.unlink(_path(project))


def fetched_stamp(project: Project) -> str:
    """Text that changes when the code's clone fetches the KB's branch. Empty if the KB is on no such branch."""
    route = of(project)
    checkout = Checkout.of_project(project.path)
    if not (route and checkout):
        return ""
    # The config changes when the remote is renamed, and the ref with it.
    names = (route.ref_in_checkout, "packed-refs", "reftable/tables.list", "config")
    return "/".join(file_stamp(os.path.join(checkout.common_dir, name)) for name in names)


def _path(project: Project) -> str:
    return os.path.join(project.git_dir, _FILE)
