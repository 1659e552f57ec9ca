"""Talking to a KB's remote. Never while the write lock is held, since any of it may wait for the network or a login."""

from __future__ import annotations

import os
import tempfile
from typing import NamedTuple

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.sharing import failures
from kb_recall.sharing.clone import Clone
from kb_recall.store import secrets
from kb_recall.store.checkout import HEADS

SILENT_SECONDS = 120  # a transfer that reports progress has no limit
_HASH_BY_LENGTH = {40: "sha1", 64: "sha256"}


class RemoteRefs(NamedTuple):
    """What a remote has."""

    tips: dict[str, str]  # by branch; none if it is empty
    default_branch: str
    hash: str  # empty if it has no commit to tell by


class Remote:
    def __init__(self, clone: Clone, name: str, url: str, reach: git.Reach) -> None:
        """`name` is the URL too, for a remote that the clone does not list yet."""
        self.clone = clone
        self.name = name
        self.url = url
        self.reach = reach

    def listing(self) -> RemoteRefs:
        tips = {}
        named_default = ""
        for line in self._call("ls-remote", "--symref", "--", self.name, "HEAD", HEADS + "*").splitlines():
            target, _, ref = line.partition("\t")
            if target.startswith("ref: ") and ref == "HEAD":
                named_default = target.removeprefix("ref: " + HEADS)
            elif ref.startswith(HEADS) and not target.startswith("ref: "):
                tips[ref.removeprefix(HEADS)] = target
        if not tips:
            return RemoteRefs({}, self._first_branch(), hash="")
        default = next(branch for branch in (named_default, "main", *tips) if branch in tips)
        return RemoteRefs(tips, default, _HASH_BY_LENGTH[len(tips[default])])

    def _first_branch(self) -> str:
        """Only a clone learns which branch an empty remote expects."""
        with tempfile.TemporaryDirectory() as scratch:
            self._call("clone", "-q", "--template=", "--", self.url, scratch, settings=["init.defaultBranch=main"])
            return git.run(scratch, "symbolic-ref", "--short", "HEAD")

    def fetch(self, branch: str, into: str) -> str:
        """Returns the branch's commit."""
        options = ["--progress", "--no-tags", "--no-recurse-submodules"]
        # Git reports no progress while it unpacks a few objects, however large they are.
        self._call("fetch", *options, "--", self.name, f"+{HEADS}{branch}:{into}", settings=["fetch.unpackLimit=1"])
        return self.clone.commit_of(into)

    def push(self, commit: str, branch: str) -> None:
        options = ["--progress", "--no-follow-tags", "--recurse-submodules=no"]
        self._call("push", *options, "--", self.name, f"{commit}:{HEADS}{branch}")

    def _call(self, *arguments: str, settings: list[str] | None = None) -> str:
        try:
            output = self.clone.git_bytes(*arguments, timeout=SILENT_SECONDS, settings=settings or [], reach=self.reach)
        except git.GitError as error:
            raise failures.explained(error) from None
        return os.fsdecode(output)


def checked_url(typed: str) -> str:
    if not typed.strip() or typed.startswith("-") or "::" in typed.partition("/")[0].partition("[")[0]:
        raise RefusedError("That is not a git URL. Give an https or ssh address, or a path.")
    if any(secrets.find(typed)):
        raise RefusedError("The URL holds a password or token. Leave it out, and use a git credential helper.")
    return os.path.abspath(typed) if os.path.exists(typed) else typed
