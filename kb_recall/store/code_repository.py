"""What tells one project's code from another's: its address, its history and its folder on this disk."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from kb_recall import git
from kb_recall.store import birthmarks
from kb_recall.store.checkout import HEADS, Checkout
from kb_recall.store.route import BRANCH

HISTORY_SECONDS = 120  # finding the first commits walks every commit
COMMIT_TRAILER = "Recall-Commit:"  # it ends the message of each commit that recall makes in a KB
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


def without_login(url: str) -> str:
    """An http URL's user name goes too, since that may be a token. Ssh needs its own."""
    if re.match(r"(?i)(http|ftp)s?://", url):
        return re.sub(r"(?<=://)[^/]*@|\?.*", "", url)
    return re.sub(r"(://[^/:@]*):[^/]*@", r"\1@", url)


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
        return birthmarks.of_repository(self.checkout)

    @property
    def folder_birthmark(self) -> str:
        return f"folder {os.stat(self.folder).st_ino}"

    @cached_property
    def urls(self) -> dict[str, str]:
        """Each remote's URL, by its name."""
        urls: dict[str, str] = {}
        for line in self._ask("config", "--get-regexp", r"^remote\..*\.url$").splitlines():
            key, _, url = line.partition(" ")
            urls.setdefault(key.removeprefix("remote.").removesuffix(".url"), self._absolute(url))
        return urls

    def expanded_urls(self, name: str, *options: str) -> list[str]:
        """A remote's URLs as git uses them."""
        urls = self._ask("remote", "get-url", "--all", *options, "--", name).splitlines()
        return [self._absolute(url) for url in urls] or [self.urls[name]]

    def _absolute(self, url: str) -> str:
        path = os.path.normpath(os.path.join(self.folder, url))
        is_relative_path = url.startswith(".") or (not os.path.isabs(url) and os.path.exists(path))
        return path if is_relative_path else url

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
        return self.commit_of("HEAD")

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
        of_kbs = self.kb_refs(HEADS)
        revisions = [*(f"--exclude={ref.removeprefix(HEADS)}" for ref in of_kbs), "--branches"]
        if self.head and not self._is_a_kb(self.head):
            revisions.append("HEAD")
        roots = self.roots(*revisions)
        if len(roots) > 1:  # someone may have merged the KB's branch into the code
            roots = [root for root in roots if not self._is_a_kb(root)]
        return Identity(tuple(sorted(roots)), self.address)

    def kb_refs(self, prefix: str) -> list[str]:
        """The refs under `prefix` that hold a KB and not code."""
        listed = self._ask("for-each-ref", "--format=%(refname) %(symref) %(contents:body)%00", prefix)
        bodies = {}
        for entry in listed.split("\0")[:-1]:
            ref, symbolic_target, body = entry.lstrip("\n").split(" ", 2)
            if not symbolic_target:
                bodies[ref] = body
        # One question for all, since a clone may have thousands of branches.
        questions = "".join(f"{ref}:kb.json {ref}\n" for ref in bodies)
        with_manifest = set(self._ask("cat-file", "--batch-check=%(rest)", stdin=questions).splitlines())
        likely = [
            ref
            for ref, body in bodies.items()
            if ref in with_manifest or COMMIT_TRAILER in body or ref.endswith(f"/{BRANCH}")
        ]
        return list(filter(self._is_a_kb, likely))

    def is_code(self, ref: str) -> bool:
        """Whether it shares history with what is checked out, and is no KB."""
        return bool(self._ask("merge-base", "HEAD", ref)) and not self._is_a_kb(ref)

    def _is_a_kb(self, revision: str) -> bool:
        """Code that a KB was once merged into has a kb.json too, but grows from the first commit which that names."""
        try:
            manifest = json.loads(self.text_at(revision, "kb.json"))
        except ValueError:
            return self._is_partial and self._has_commits_by_recall(revision)
        if not (isinstance(manifest, dict) and "format" in manifest and "repository" in manifest):
            return False
        return set(self.roots(revision)).isdisjoint(Identity.in_manifest(manifest).roots)

    @cached_property
    def _is_partial(self) -> bool:
        return bool(self._ask("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"))

    def _has_commits_by_recall(self, revision: str) -> bool:
        """All that a clone without the files can tell. Merges are not followed, so code never passes."""
        own_commit = ["rev-list", "-1", "--first-parent", f"--grep=^{COMMIT_TRAILER}", revision, "--"]
        return bool(self._ask(*own_commit))

    def message_of(self, ref: str) -> str:
        return self._ask("for-each-ref", "--format=%(contents)", ref)

    def text_at(self, ref: str, path: str) -> str:
        """Empty if there is no such file, or a partial clone lacks it."""
        return self._ask("cat-file", "blob", f"{ref}:{path}")

    def was_forced(self, ref: str) -> bool:
        """Whether the fetch that last moved a remote's branch took commits off it."""
        return self._ask("reflog", "show", "-1", "--format=%gs", ref, "--").endswith("forced-update")

    def takes_every_branch_of(self, remote: str) -> bool:
        refspecs = self._ask("config", "--get-all", f"remote.{remote}.fetch")
        return "refs/heads/*:" in refspecs or "refs/*:" in refspecs

    def has_fetched(self, remote: str) -> bool:
        return bool(self._ask("for-each-ref", "--count=1", f"refs/remotes/{remote}/"))

    def commit_of(self, ref: str) -> str:
        """Empty if there is none."""
        return self._ask("rev-parse", "-q", "--verify", ref)

    def has_any(self, commits: Iterable[str]) -> bool:
        # One at a time: in a partial clone, git gives up at the first that it would have to fetch.
        return any(self._ask("cat-file", "-t", each) == "commit" for each in commits if _COMMIT.fullmatch(each))

    @property
    def environment(self) -> dict[str, str]:
        """Names the repository, as git asks for one that is bare."""
        return {"GIT_DIR": self.checkout.git_dir} if self.checkout else {}

    def _ask(self, *arguments: str, stdin: str = "") -> str:
        if not self.checkout:
            return ""
        try:
            output = git.run_bytes(
                self.folder, *arguments, stdin=stdin.encode(), timeout=HISTORY_SECONDS, env=self.environment
            )
        except git.GitFailedError:
            return ""
        return output.decode(errors="replace").rstrip("\n")
