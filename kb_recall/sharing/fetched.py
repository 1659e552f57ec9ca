"""The KB's branch as the code's clone last fetched it. Reading that needs no network, and writes nothing there."""

from __future__ import annotations

import json
import os
from typing import NamedTuple

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.remote import Remote, RemoteRefs, hash_of
from kb_recall.store.code_repository import CodeRepository
from kb_recall.store.route import Route


class NotFetchedError(RefusedError):
    """A partial clone fetches commits without their files, and a shallow one may leave out commits."""

    def __init__(self) -> None:
        super().__init__("This clone of the code does not hold all of the KB's branch. `recall sync` fetches it.")


class Fetch(NamedTuple):
    tip: str
    was_forced: bool


class FetchedRemote(Remote):
    """Stands in for the code's remote where the network may not be used."""

    def listing(self) -> RemoteRefs:
        tip = fetched_tip(self.clone.project.path, self.route)
        if not tip:
            raise NotFetchedError
        return RemoteRefs({self.route.branch: tip}, self.route.branch, hash_of(tip))

    def fetch(self, branch: str, into: str, tip: str) -> str:
        """Not by `git fetch`, which would have a partial clone turn to the network, and refuses a shallow one."""
        checkout = CodeRepository(self.clone.project.path).checkout
        if not checkout:
            raise NotFetchedError
        # In quotes, since the variable is a list, and a path may hold its separator.
        objects = json.dumps(os.path.join(checkout.common_dir, "objects"), ensure_ascii=False)
        already_here = self.clone.git("for-each-ref", "--format=^%(objectname)").split()
        try:
            self.clone.git_bytes(
                "pack-objects",
                "--revs",
                "-q",
                os.path.join(self.clone.git_dir, "objects", "pack", "pack"),
                stdin="".join(f"{revision}\n" for revision in [tip, *already_here]),
                env={"GIT_ALTERNATE_OBJECT_DIRECTORIES": objects},
            )
        except git.GitFailedError:
            raise NotFetchedError from None
        self.clone.git("update-ref", "-m", "Take what the code's clone fetched", into, tip)
        return tip


def remote_on(clone: Clone, name: str, route: Route, reach: git.Reach) -> Remote:
    if route.branch and reach is git.Reach.NOTHING:
        return FetchedRemote(clone, name, route, reach)
    return Remote(clone, name, route, reach)


def fetched_tip(folder: str, route: Route) -> str:
    """Empty if the code's clone has not fetched the branch."""
    if not route.code_remote:
        return ""
    return CodeRepository(folder).commit_of(route.ref_in_checkout)


def last_fetch(folder: str, route: Route) -> Fetch | None:
    tip = fetched_tip(folder, route)
    if not tip:
        return None
    return Fetch(tip, CodeRepository(folder).was_forced(route.ref_in_checkout))
