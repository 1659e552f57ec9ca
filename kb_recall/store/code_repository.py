"""What tells one project's code from another's: its address, its history and its folder on this disk."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from kb_recall import git
from kb_recall.store.checkout import Checkout

HISTORY_SECONDS = 120  # finding the first commits walks every commit
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class Identity(NamedTuple):
    """What kb.json says of the code that a KB is for. A shallow clone has no roots to give."""

    roots: tuple[str, ...] = ()  # its first commits
    remote: str = ""  # its address

    @classmethod
    def in_manifest(cls, manifest: dict[str, object]) -> Identity:
        stated = manifest.get("repository")
        if not isinstance(stated, dict):
            return cls()
        roots = stated.get("roots")
        return cls(tuple(map(str, roots)) if isinstance(roots, list) else (), str(stated.get("remote") or ""))

    def joined_with(self, other: Identity) -> Identity:
        """The roots of both, and this address unless there is none."""
        return Identity(tuple(sorted({*self.roots, *other.roots})), self.remote or other.remote)

    @property
    def is_known(self) -> bool:
        return bool(self.roots or self.remote)


def address_of(url: str) -> str:
    """The same for a repository's ssh and https URLs, and without any login."""
    return re.sub(r"^\w[\w+]*://|[^/]*@|(?:\.git)?/*(?:\?.*)?$", "", url).replace(":", "/").lower()


class CodeRepository:
    """The code in a project's folder, which may be a plain one. Asking raises GitError if git is missing or hangs."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.checkout = Checkout.of_project(folder)

    @cached_property
    def birthmark(self) -> str:
        """Text that a move keeps, and that a new clone or `git init` in the same place does not. Empty if unknown."""
        if not self.checkout:
            return self.folder_birthmark
        try:
            # Git writes this file once. Its time is needed because a deleted file's inode is soon used again.
            status = os.stat(os.path.join(self.checkout.common_dir, "description"))
        except OSError:
            return ""
        return f"repository {status.st_ino} {status.st_mtime_ns}"

    @property
    def folder_birthmark(self) -> str:
        return f"folder {os.stat(self.folder).st_ino}"

    @cached_property
    def urls(self) -> dict[str, str]:
        """Each remote's URL, by its name."""
        urls = {}
        for line in self._ask("config", "--get-regexp", r"^remote\..*\.url$").splitlines():
            key, _, url = line.partition(" ")
            if url.startswith("."):
                url = os.path.normpath(os.path.join(self.folder, url))
            urls[key.removeprefix("remote.").removesuffix(".url")] = url
        return urls

    @property
    def url(self) -> str:
        """That of `origin`, or of the only remote."""
        if len(self.urls) == 1:
            return next(iter(self.urls.values()))
        return self.urls.get("origin", "")

    @property
    def address(self) -> str:
        return address_of(self.url)

    def has_remote_at(self, address: str) -> bool:
        return address in map(address_of, self.urls.values())

    @cached_property
    def head(self) -> str:
        return self._ask("rev-parse", "-q", "--verify", "HEAD")

    @property
    def trunk_tip(self) -> str:
        return self._ask("rev-list", "-1", "--ignore-missing", "refs/heads/main", "refs/heads/master", "--")

    @cached_property
    def is_shallow(self) -> bool:
        return self._ask("rev-parse", "--is-shallow-repository") == "true"

    @property
    def is_clone(self) -> bool:
        oldest_move = self._ask("reflog", "show", "--format=%gs", "HEAD", "--").rpartition("\n")[2]
        return oldest_move.startswith("clone:")

    def roots(self, *revisions: str) -> list[str]:
        if self.is_shallow:
            return []
        return self._ask("rev-list", "--max-parents=0", "--ignore-missing", *revisions, "--").split()

    def identity(self) -> Identity:
        """Every branch counts, since the one checked out may be unrelated to the rest, as a pages branch is."""
        return Identity(tuple(sorted(self.roots("HEAD", "--branches"))), self.address)

    def has_any(self, commits: Iterable[str]) -> bool:
        # One at a time: in a partial clone, git gives up at the first that it would have to fetch.
        return any(self._ask("cat-file", "-t", each) == "commit" for each in commits if _COMMIT.fullmatch(each))

    def _ask(self, *arguments: str) -> str:
        if not self.checkout:
            return ""
        try:
            return git.run(self.folder, *arguments, timeout=HISTORY_SECONDS, env={"GIT_DIR": self.checkout.git_dir})
        except git.GitFailedError:
            return ""
