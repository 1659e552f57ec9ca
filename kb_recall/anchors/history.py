"""What git remembers. No question is put twice.

Outside a repository every answer is empty. Inside one, a git that fails raises GitError, which must not pass for "no".
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from kb_recall import git
from kb_recall.anchors.fingerprints import Recorded
from kb_recall.anchors.source import Source, digest
from kb_recall.anchors.symbols import split_name
from kb_recall.anchors.worktree import NO_FETCH, Worktree, any_under, fixed_part, read_blob
from kb_recall.errors import RefusedError
from kb_recall.store.anchor import Anchor
from kb_recall.store.checkout import Checkout

MAX_VERSIONS = 30  # of one file, searched for the code that was fingerprinted
OUR_BRANCH = ("HEAD",)
OTHER_BRANCHES = ("--all", "--not", "HEAD")
_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--relative")
_RAW_ENTRY = re.compile(r":\d+ \d+ \w+ (\w+) \w+\0([^\0]+)\0")


class History:
    def __init__(self, worktree: Worktree) -> None:
        self.worktree = worktree
        self._answers: dict[tuple[str, ...], str | git.GitError] = {}
        self._objects: dict[tuple[str, str], Source | None] = {}
        self._versions: dict[tuple[str, str], Source] = {}

    @cached_property
    def head(self) -> str:
        if not Checkout.around(self.worktree.root):
            return ""
        return self._answer("rev-list", "-1", "--ignore-missing", "HEAD", "--")

    @cached_property
    def stamp(self) -> str:
        """Differs after a commit, a switch of branch or a fetch."""
        refs = self._ask("for-each-ref", "--format=%(objectname)%(HEAD)%(refname)")
        return digest([self.head, refs, self.gap])

    @property
    def gap(self) -> str:
        """Why history cannot be relied on, if it cannot."""
        if not self.head:
            return "no git history"
        return "a shallow clone" if self._ask("rev-parse", "--is-shallow-repository") == "true" else ""

    def at(self, revision: str, path: str) -> Source | None:
        return self._object(f"{revision}:./{path}", path) if revision else None

    def original(self, anchor: Anchor, recorded: Recorded) -> Source | None:
        """A version of the file that holds the anchored code as it was recorded."""
        return next((old for old in self._past(anchor.path, recorded) if old and recorded.is_in(old, anchor)), None)

    def renamed(self, path: str) -> str:
        """The last name that commits gave to a file."""
        seen = set()
        while path not in seen and not self.worktree.source(path):
            seen.add(path)
            if commit := self._ask("log", "-1", "--format=%H", "--diff-filter=D", "--no-renames", "--", _literal(path)):
                fields = self._ask(
                    "diff-tree",
                    "-r",
                    "-z",
                    "-M",
                    "--diff-filter=R",
                    "--name-status",
                    "--relative",
                    f"{commit}^",
                    commit,
                ).split("\0")
                path = dict(zip(fields[1::3], fields[2::3], strict=True)).get(path, path)
        return path

    def paths_at(self, commit: str) -> list[str]:
        """Empty for a commit that this clone does not have."""
        return self._ask_if_known("ls-tree", "-r", "-z", "--name-only", commit).split("\0")[:-1]

    def contains(self, commit: str) -> bool:
        return self._ask_if_known("merge-base", commit, "HEAD").startswith(commit)

    def has_held(self, revisions: Sequence[str], anchor: Anchor, recorded: Recorded) -> bool:
        """Whether one of these commits wrote the anchor's file, or the symbol or lines in it."""
        log = ("log", "--format=", "--full-history", "--root", "--diff-filter=d", *_RAW, *revisions)
        written = _RAW_ENTRY.findall(self._ask(*log, "--", _literal(fixed_part(anchor))))
        if not _covers(anchor, [path for _, path in written]):
            return False
        if not anchor.symbol and not anchor.lines:
            return True
        only = [f"-{MAX_VERSIONS}"]
        if anchor.symbol:
            only += ["--no-textconv", f"-S{split_name(anchor.symbol)[-1]}"]
        blobs = [blob for blob, _ in _RAW_ENTRY.findall(self._ask(*log, *only, "--", _literal(anchor.path)))]
        versions = (Source(anchor.path, read_blob(self.worktree.root, blob)) for blob in blobs)
        sought = recorded if anchor.lines else Recorded()  # a symbol counts whatever its code was
        return any(sought.is_in(version, anchor) for version in versions)

    def is_committed(self, anchor: Anchor, is_trunk: Callable[[str], bool]) -> bool:
        """Whether HEAD or a trunk has a file that the anchor covers."""
        refs = self._ask("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split()
        tips = ["HEAD", *(ref for ref in refs if is_trunk(_branch_name(ref)))]
        listings = (self._ask("ls-tree", "-r", "-z", "--name-only", tip) for tip in tips)
        return any(_covers(anchor, listing.split("\0")) for listing in listings)

    def merge_base(self, ref: str) -> str:
        base = "" if ref.startswith("-") or "\0" in ref else self._ask_if_known("merge-base", ref, "HEAD")
        if not base:
            raise RefusedError(
                f"No common commit of {ref!r} and HEAD was found{f' ({self.gap})' if self.gap else ''}. "
                "Name a branch or a commit, and fetch its history."
            )
        return base

    def changed_since(self, commit: str) -> set[str]:
        """The files of `commit` that differ in the working tree. A failure must not pass for no change."""
        options = ("--name-only", "-z", "--no-renames", "--relative", "--diff-filter=a")
        return set(
            git.run(self.worktree.root, "diff", *options, commit, "--", timeout=60, env=NO_FETCH).split("\0")[:-1]
        )

    def unmerged_branch_with(self, anchor: Anchor, recorded: Recorded, branches: Sequence[str]) -> str:
        """The one of `branches` on which the code still waits to be merged."""

        def holds(source: Source | None) -> bool:
            return source is not None and recorded.is_in(source, anchor)

        for ref in self._unmerged(branches):
            if not holds(self.at(ref, anchor.path)):
                continue
            base = self._ask_if_known("merge-base", ref, "HEAD")
            # A squash leaves no ancestry, but what the branch wrote turns up in our own commits.
            ours = _RAW_ENTRY.findall(self._ask("log", "--format=", *_RAW, f"{ref}..HEAD", "--"))
            theirs = _RAW_ENTRY.findall(self._ask("diff", *_RAW, base, ref, "--")) if base else []
            if theirs and set(theirs) <= set(ours):
                continue
            versions = [blob for blob, path in ours if path == anchor.path][-MAX_VERSIONS:]
            if holds(self.at(base, anchor.path)) or not any(holds(self._object(v, anchor.path)) for v in versions):
                return ref.split("/", 2)[2]
        return ""

    def _unmerged(self, branches: Sequence[str]) -> Iterator[str]:
        refs = self._ask("for-each-ref", "--no-merged=HEAD", "--format=%(refname)", "refs/heads", "refs/remotes")
        for ref in refs.split():
            name = _branch_name(ref)
            if any(fnmatchcase(name, branch) for branch in branches) and name != self._ask("branch", "--show-current"):
                yield ref

    def _past(self, path: str, recorded: Recorded) -> Iterator[Source | None]:
        yield self._object(recorded.blob, path) if recorded.blob else None
        yield self.at(recorded.commit, path)
        # The note may have been saved in mid-edit, and that state of the file never committed.
        log = self._ask("log", f"-{MAX_VERSIONS}", "--format=", *_RAW, "--", _literal(path))
        for blob, _ in _RAW_ENTRY.findall(log):
            yield self._object(blob, path)

    def _object(self, name: str, path: str) -> Source | None:
        if (name, path) not in self._objects:
            self._objects[name, path] = self._read(name, path) if self.head else None
        return self._objects[name, path]

    def _read(self, name: str, path: str) -> Source | None:
        try:
            data = read_blob(self.worktree.root, name)
        except (git.GitError, ValueError):
            return None
        source, present = Source(path, data), self.worktree.source(path)
        if present and present.blob == source.blob:
            return present
        return self._versions.setdefault((source.blob, path), source)

    def _ask(self, *arguments: str) -> str:
        return self._answer(*arguments) if self.head else ""

    def _ask_if_known(self, *arguments: str) -> str:
        """For a question that git answers with a failure when there is no such commit."""
        try:
            return self._ask(*arguments)
        except git.GitError:
            return ""

    def _answer(self, *arguments: str) -> str:
        if arguments not in self._answers:
            try:
                self._answers[arguments] = git.run(self.worktree.root, *arguments, timeout=20, env=NO_FETCH)
            except git.GitError as error:
                self._answers[arguments] = error
        answer = self._answers[arguments]
        if isinstance(answer, git.GitError):
            raise git.GitError(str(answer))
        return answer


def _covers(anchor: Anchor, paths: list[str]) -> bool:
    return anchor.path in paths or any_under(anchor, paths)


def _branch_name(ref: str) -> str:
    return re.sub(r"^refs/(heads|remotes/[^/]+)/", "", ref)


def _literal(path: str) -> str:
    return f":(literal){path}"
