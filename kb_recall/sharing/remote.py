"""Talking to a KB's remote. Never while the write lock is held, since any of it may wait for the network or a login."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.sharing import failures, rehashing
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.code_remote import CodeRemote
from kb_recall.store import secrets
from kb_recall.store.checkout import HEADS
from kb_recall.store.route import Route

SILENT_SECONDS = 120  # a transfer that reports progress has no limit
_HASH_BY_LENGTH = {40: "sha1", 64: "sha256"}
_CANDIDATE = "refs/recall/candidate"


class RemoteRefs(NamedTuple):
    """What a remote has. In a repository of code, the KB's branch counts as the only one and as the default."""

    tips: dict[str, str]  # by branch; none if it is empty
    default_branch: str
    hash: str  # empty if it has no commit to tell by

    def only(self, branch: str) -> RemoteRefs:
        return RemoteRefs({name: tip for name, tip in self.tips.items() if name == branch}, branch, self.hash)


class Remote:
    def __init__(self, clone: Clone, name: str, route: Route, reach: git.Reach) -> None:
        """`name` is the URL too, for a remote that the clone does not list yet."""
        self.clone = clone
        self.name = name
        self.route = route
        self.url = route.url
        self.reach = reach

    @cached_property
    def in_checkout(self) -> CodeRemote | None:
        """The same repository among the code's remotes, whose logins are then used."""
        if not self.route.branch:
            return None
        return CodeRemote.on(self.route, self.clone.project.path)

    def listing(self) -> RemoteRefs:
        if self.route.branch:
            return self.all_branches().only(self.route.branch)
        listing = self.all_branches()
        if not listing.tips:
            return listing._replace(default_branch=self._first_branch())
        return listing

    def all_branches(self) -> RemoteRefs:
        tips = {}
        named_default = ""
        for line in self._call("ls-remote", "--symref", "--", self.name, "HEAD", HEADS + "*").splitlines():
            target, _, ref = line.partition("\t")
            if target.startswith("ref: ") and ref == "HEAD":
                named_default = target.removeprefix("ref: " + HEADS)
            elif ref.startswith(HEADS) and not target.startswith("ref: "):
                tips[ref.removeprefix(HEADS)] = target
        if not tips:
            return RemoteRefs({}, "", hash="")
        default = next(branch for branch in (named_default, "main", *tips) if branch in tips)
        return RemoteRefs(tips, default, hash_of(tips[default]))

    def _first_branch(self) -> str:
        """Only a clone learns which branch an empty remote expects."""
        with tempfile.TemporaryDirectory() as scratch:
            self._call("clone", "-q", "--template=", "--", self.url, scratch, settings=["init.defaultBranch=main"])
            return git.run(scratch, "symbolic-ref", "--short", "HEAD")

    def fetch(self, branch: str, into: str, tip: str) -> str:
        """Returns the branch's commit, which may be newer than the `tip` that was listed."""
        options = ["--progress", "--no-tags", "--no-prune", "--refmap=", "--no-recurse-submodules"]
        # Git reports no progress while it unpacks a few objects, however large they are.
        self._call("fetch", *options, "--", self.name, f"+{HEADS}{branch}:{into}", settings=["fetch.unpackLimit=1"])
        return self.clone.commit_of(into)

    @contextmanager
    def candidate(self, listing: RemoteRefs) -> Iterator[str]:
        """Yields the commit of the default branch, to be looked at. Empty if the remote is."""
        rehashing.match(self.clone, listing.hash)
        if not listing.tips:
            yield ""
            return
        try:
            yield self.fetch(listing.default_branch, _CANDIDATE, listing.tips[listing.default_branch])
        finally:
            self.clone.git("update-ref", "-d", _CANDIDATE)

    def push(self, commit: str, branch: str) -> None:
        options = ["--progress", "--no-follow-tags", "--recurse-submodules=no"]
        self._call("push", *options, "--", self._push_target, f"{commit}:{HEADS}{branch}", for_push=True)

    @property
    def _push_target(self) -> str:
        """A remote that the clone lists has its push URL there."""
        if self.name == self.url and self.in_checkout:
            return self.in_checkout.separate_push_url or self.url
        return self.name

    def _call(self, *arguments: str, settings: list[str] | None = None, for_push: bool = False) -> str:
        logins = {}
        if self.in_checkout:
            logins = self.in_checkout.environment(self.clone, self.url, for_push=for_push)
        try:
            output = self.clone.git_bytes(
                *arguments, timeout=SILENT_SECONDS, env=logins, settings=settings or [], reach=self.reach
            )
        except git.GitError as error:
            raise failures.explained(error, self.route.branch) from None
        return os.fsdecode(output)


def hash_of(commit: str) -> str:
    return _HASH_BY_LENGTH[len(commit)]


def checked_url(typed: str) -> str:
    if not typed.strip() or typed.startswith("-") or "::" in typed.partition("/")[0].partition("[")[0]:
        raise RefusedError("That is not a git URL. Give an https or ssh address, or a path.")
    if any(secrets.find(typed)):
        raise RefusedError("The URL holds a password or token. Leave it out, and use a git credential helper.")
    return os.path.abspath(typed) if os.path.exists(typed) else typed
