"""What git remembers. No question is put twice.

Outside a repository every answer is empty. Inside one, a git that fails raises GitError, which must not pass for "no".
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from kb_recall import git
from kb_recall.anchors.fingerprints import Fingerprint, exists_in
from kb_recall.anchors.source import Source
from kb_recall.anchors.symbols import split_name
from kb_recall.anchors.tokens import digest
from kb_recall.anchors.worktree import NO_FETCH, Worktree, any_under, fixed_part, read_blob
from kb_recall.errors import RefusedError
from kb_recall.store.anchor import Anchor
from kb_recall.store.checkout import Checkout

MAX_VERSIONS = 30  # of one file, searched for the code that was fingerprinted
OUR_BRANCH = ("HEAD",)
OTHER_BRANCHES = ("--all", "--not", "HEAD")
_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--relative")
_RAW_ENTRY = re.compile(r":\d+ \d+ \w+ (\w+) \w+\0([^\0]+)\0")


class _Written(NamedTuple):
    """A version of a file that a commit wrote."""

    blob: str
    path: str


class ProjectHistory:
    def __init__(self, worktree: Worktree) -> None:
        self.worktree = worktree
        self._answers: dict[tuple[str, ...], str | git.GitError] = {}
        self._objects: dict[tuple[str, str], Source | None] = {}
        self._versions: dict[tuple[str, str], Source] = {}

    @cached_property
    def head(self) -> str:
        if not Checkout.around(self.worktree.root):
            return ""
        return self._answer("rev-list", "-1", "--ignore-missing", self.worktree.revision, "--")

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
        if self._ask("rev-parse", "--is-shallow-repository") == "true":
            return "a shallow clone"
        return ""

    def at(self, revision: str, path: str) -> Source | None:
        if not revision:
            return None
        return self._object(f"{revision}:./{path}", path)

    def original(self, anchor: Anchor, fingerprint: Fingerprint) -> Source | None:
        """A version of the file that holds the anchored code as it was fingerprinted."""
        for old in self._past(anchor.path, fingerprint):
            if _holds(old, anchor, fingerprint):
                return old
        return None

    def renamed(self, path: str) -> str:
        """The last name that commits gave to a file."""
        seen = set()
        while path not in seen and not self.worktree.source(path):
            seen.add(path)
            removed_in = self._ask("log", "-1", "--format=%H", "--diff-filter=D", "--no-renames", "--", _literal(path))
            if removed_in:
                path = self._renames_in(removed_in).get(path, path)
        return path

    def _renames_in(self, commit: str) -> dict[str, str]:
        options = ("-r", "-z", "-M", "--diff-filter=R", "--name-status", "--relative")
        fields = self._ask("diff-tree", *options, f"{commit}^", commit).split("\0")
        old_names = fields[1::3]  # each rename is a status and two names
        new_names = fields[2::3]
        return dict(zip(old_names, new_names, strict=True))

    def paths_at(self, commit: str) -> list[str]:
        """Empty for a commit that this clone does not have."""
        if not commit:
            return []
        return self._ask_if_known("ls-tree", "-r", "-z", "--name-only", commit).split("\0")[:-1]

    def contains(self, commit: str) -> bool:
        return self._ask_if_known("merge-base", commit, self.head).startswith(commit)

    def has_held(self, revisions: Sequence[str], anchor: Anchor, fingerprint: Fingerprint) -> bool:
        """Whether one of these commits wrote the anchor's file, or the symbol or lines in it."""
        log = ("log", "--format=", "--full-history", "--root", "--diff-filter=d", *_RAW, *revisions)
        written = self._written(*log, "--", _literal(fixed_part(anchor)))
        if not _covers(anchor, [each.path for each in written]):
            return False
        if not anchor.symbol and not anchor.lines:
            return True

        limits = [f"-{MAX_VERSIONS}"]
        if anchor.symbol:
            limits += ["--no-textconv", f"-S{split_name(anchor.symbol)[-1]}"]
        written = self._written(*log, *limits, "--", _literal(anchor.path))
        versions = (Source(anchor.path, read_blob(self.worktree.root, each.blob)) for each in written)
        if anchor.lines:
            return any(fingerprint.is_in(version, anchor) for version in versions)
        return any(exists_in(version, anchor) for version in versions)  # a symbol counts whatever its code was

    def is_committed(self, anchor: Anchor, is_trunk: Callable[[str], bool]) -> bool:
        """Whether HEAD or a trunk has a file that the anchor covers."""
        refs = self._ask("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split()
        trunks = [ref for ref in refs if is_trunk(_branch_name(ref))]
        for tip in ["HEAD", *trunks]:
            if _covers(anchor, self._ask("ls-tree", "-r", "-z", "--name-only", tip).split("\0")):
                return True
        return False

    def merge_base(self, ref: str) -> str:
        may_be_a_ref = not ref.startswith("-") and "\0" not in ref
        if may_be_a_ref and (base := self._ask_if_known("merge-base", ref, self.head)):
            return base
        why = f" ({self.gap})" if self.gap else ""
        raise RefusedError(
            f"No common commit of {ref!r} and HEAD was found{why}. Name a branch or a commit, and fetch its history."
        )

    def changed_since(self, commit: str) -> set[str]:
        """The files of `commit` that differ in the working tree. A failure must not pass for no change."""
        options = ("--name-only", "-z", "--no-renames", "--relative", "--diff-filter=a")
        ends = [commit] if self.worktree.is_on_disk else [commit, self.head]
        paths = git.run(self.worktree.root, "diff", *options, *ends, "--", timeout=60, env=NO_FETCH)
        return set(paths.split("\0")[:-1])

    def unmerged_branch_with(self, anchor: Anchor, fingerprint: Fingerprint, branches: Sequence[str]) -> str:
        """The one of `branches` on which the code still waits to be merged."""
        for ref in self._unmerged(branches):
            has_the_code = _holds(self.at(ref, anchor.path), anchor, fingerprint)
            if has_the_code and not self._was_squashed_in(ref, anchor, fingerprint):
                return ref.split("/", 2)[2]  # without `refs/heads/` or `refs/remotes/`
        return ""

    def _was_squashed_in(self, ref: str, anchor: Anchor, fingerprint: Fingerprint) -> bool:
        """A squash leaves no ancestry, but what the branch wrote turns up in our own commits."""
        base = self._ask_if_known("merge-base", ref, self.head)
        ours = self._written("log", "--format=", *_RAW, f"{ref}..HEAD", "--")
        theirs = self._written("diff", *_RAW, base, ref, "--") if base else []
        if theirs and set(theirs) <= set(ours):
            return True
        if _holds(self.at(base, anchor.path), anchor, fingerprint):
            return False  # the code is older than the branch, so our having had it shows nothing
        our_blobs = [each.blob for each in ours if each.path == anchor.path][-MAX_VERSIONS:]
        return any(_holds(self._object(blob, anchor.path), anchor, fingerprint) for blob in our_blobs)

    def _unmerged(self, branches: Sequence[str]) -> Iterator[str]:
        refs = self._ask("for-each-ref", "--no-merged=HEAD", "--format=%(refname)", "refs/heads", "refs/remotes")
        for ref in refs.split():
            name = _branch_name(ref)
            is_wanted = any(fnmatchcase(name, branch) for branch in branches)
            if is_wanted and name != self._ask("branch", "--show-current"):
                yield ref

    def _past(self, path: str, fingerprint: Fingerprint) -> Iterator[Source | None]:
        """The likeliest version first."""
        if fingerprint.blob:
            yield self._object(fingerprint.blob, path)
        yield self.at(fingerprint.commit, path)
        # The note may have been saved in mid-edit, and that state of the file never committed.
        for written in self._written("log", f"-{MAX_VERSIONS}", "--format=", *_RAW, "--", _literal(path)):
            yield self._object(written.blob, path)

    def _written(self, *arguments: str) -> list[_Written]:
        """For a question with the `_RAW` options."""
        return [_Written(blob, path) for blob, path in _RAW_ENTRY.findall(self._ask(*arguments))]

    def _object(self, name: str, path: str) -> Source | None:
        if (name, path) not in self._objects:
            self._objects[name, path] = self._read(name, path)
        return self._objects[name, path]

    def _read(self, name: str, path: str) -> Source | None:
        """The same content always gives the same `Source`, so that it is parsed once."""
        if not self.head:
            return None
        try:
            data = read_blob(self.worktree.root, name)
        except (git.GitError, ValueError):
            return None
        source = Source(path, data)
        present = self.worktree.source(path)
        if present and present.blob == source.blob:
            return present
        return self._versions.setdefault((source.blob, path), source)

    def _ask(self, *arguments: str) -> str:
        if not self.head:
            return ""
        return self._answer(*arguments)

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


def _holds(source: Source | None, anchor: Anchor, fingerprint: Fingerprint) -> bool:
    return source is not None and fingerprint.is_in(source, anchor)


def _covers(anchor: Anchor, paths: list[str]) -> bool:
    return anchor.path.lower() in map(str.lower, paths) or any_under(anchor, paths)


def _branch_name(ref: str) -> str:
    return re.sub(r"^refs/(heads|remotes/[^/]+)/", "", ref)


def _literal(path: str) -> str:
    return f":(literal){path}"
