"""What git remembers. No question is put twice.

Outside a repository every answer is empty. Inside one, a git that fails raises GitError, which must not pass for "no".
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice

from kb_recall import git
from kb_recall.anchors.commit_log import LOG, RAW, CommitLog, blobs_written
from kb_recall.anchors.comparing import is_same_code
from kb_recall.anchors.dialogue import GitCommit, Renames
from kb_recall.anchors.fingerprints import Fingerprint, exists_in
from kb_recall.anchors.source import Source
from kb_recall.anchors.symbols import split_name
from kb_recall.anchors.tokens import digest
from kb_recall.anchors.worktree import NO_FETCH, Worktree
from kb_recall.errors import RefusedError
from kb_recall.store.anchor import Anchor
from kb_recall.store.checkout import Checkout
from kb_recall.store.path_set import PathSet

MAX_VERSIONS = 30  # of one file, searched for the code that was fingerprinted
_USUAL_SECONDS = 20
_LOG_SECONDS = 120


class ProjectHistory:
    def __init__(self, worktree: Worktree) -> None:
        self.worktree = worktree
        self._answers: dict[tuple[str, ...], str | git.GitError] = {}
        self._objects: dict[tuple[str, str], Source | None] = {}
        self._versions: dict[tuple[str, str], Source] = {}
        self._commits: dict[str, GitCommit | None] = {}
        self._trunk_tips: list[str] | None = None
        self._renames = Renames(worktree.root)
        self._trees: dict[str, PathSet] = {}
        self._refs_by_branches: dict[tuple[str, ...], list[str]] = {}

    @cached_property
    def head(self) -> str:
        if not Checkout.around(self.worktree.root):
            return ""
        return self._answer("rev-list", "-1", "--ignore-missing", self.worktree.revision, "--")

    @cached_property
    def stamp(self) -> str:
        """Differs after a commit, a switch of branch or a fetch."""
        refs = self.ask("for-each-ref", "--format=%(objectname)%(HEAD)%(refname)")
        return digest([self.head, refs, self.gap])

    @cached_property
    def gap(self) -> str:
        """Why history cannot be relied on, if it cannot."""
        if not self.head:
            return "no git history"
        if self.ask("rev-parse", "--is-shallow-repository") == "true":
            return "a shallow clone"
        return ""

    @cached_property
    def log(self) -> CommitLog:
        """Of our own branch."""
        return CommitLog(self.ask(*LOG, self.head, "--"))

    @cached_property
    def log_of_other_branches(self) -> CommitLog:
        return CommitLog(self.ask(*LOG, "--all", "--not", self.head, "--"))

    def at(self, revision: str, path: str) -> Source | None:
        if not revision:
            return None
        return self.version(f"{revision}:./{path}", path)

    def commit(self, name: str) -> GitCommit | None:
        """None if this clone does not have it."""
        if name not in self._commits:
            self._commits[name] = self.worktree.objects.commit(name)
        return self._commits[name]

    def original(self, anchor: Anchor, fingerprint: Fingerprint) -> Source | None:
        """A version of the file that holds the anchored code as it was fingerprinted."""
        for old in self._past(anchor.path, fingerprint):
            if _holds(old, anchor, fingerprint):
                return old
        return None

    def last_version(self, path: str) -> Source | None:
        """The last that was committed, even if the file was then removed."""
        writes = self.log.writes(path)
        return self.version(writes[0].blob, path) if writes else None

    def versions_around(self, path: str, commit: str, time: str) -> tuple[Source | None, Source | None]:
        """The file at a commit, and the next version of it. If a squash or rebase has dropped it, the time decides."""
        writes = self.log.writes(path)
        later = [event for event in self.log.events_since(path, commit, time) if event.blob]
        before = self.at(commit, path)
        if not before and (earlier := writes[len(later) :]):
            before = self.version(earlier[0].blob, path)
        return before, self.version(later[-1].blob, path) if later else None

    def renamed(self, path: str) -> str:
        """The last name that commits gave to a file."""
        seen = set()
        while path not in seen and not self.worktree.source(path):
            seen.add(path)
            if removal := self.log.removal(path):
                path = self._renames.made_by(self.log.commits[removal.age].id).get(path, path)
        return path

    def contains(self, commit: str) -> bool:
        return self.log.age_of(commit) is not None

    def has_held(self, log: CommitLog, anchor: Anchor, fingerprint: Fingerprint) -> bool:
        """Whether one of these commits wrote the anchor's file, or the symbol or lines in it."""
        if not log.paths.covers(anchor):
            return False
        if anchor.is_whole:
            return True
        versions = (Source(anchor.path, self.worktree.objects.blob(write.blob)) for write in log.writes(anchor.path))
        if anchor.lines:
            return any(fingerprint.is_in(version, anchor) for version in islice(versions, MAX_VERSIONS))
        last_part = split_name(anchor.symbol)[-1:]
        mentioning = (version for version in versions if version.mentions(last_part))
        # A symbol counts whatever its code was.
        return any(exists_in(version, anchor) for version in islice(mentioning, MAX_VERSIONS))

    def is_committed(self, anchor: Anchor, is_trunk: Callable[[str], bool]) -> bool:
        """Whether HEAD or a trunk has a file that the anchor covers."""
        return any(self._tree(tip).covers(anchor) for tip in [self.head, *self.trunk_tips(is_trunk)])

    def _tree(self, commit: str) -> PathSet:
        if commit not in self._trees:
            self._trees[commit] = PathSet(self.ask("ls-tree", "-r", "-z", "--name-only", commit).split("\0")[:-1])
        return self._trees[commit]

    @cached_property
    def tips(self) -> dict[str, str]:
        """The commit of each branch, local or remote, by its ref. The latest comes first."""
        options = ("--format=%(refname) %(objectname)", "--sort=-committerdate")
        lines = self.ask("for-each-ref", *options, "refs/heads", "refs/remotes").splitlines()
        return dict(line.split(" ") for line in lines)

    def trunk_tips(self, is_trunk: Callable[[str], bool]) -> list[str]:
        if self._trunk_tips is None:
            self._trunk_tips = [tip for ref, tip in self.tips.items() if is_trunk(_branch_name(ref))]
        return self._trunk_tips

    def refs_of(self, branches: Sequence[str]) -> list[str]:
        """`branches` may hold wildcards."""
        key = tuple(branches)
        if key not in self._refs_by_branches:
            matching = [ref for ref in self.tips if any(fnmatchcase(_branch_name(ref), each) for each in branches)]
            self._refs_by_branches[key] = matching
        return self._refs_by_branches[key]

    def merge_base(self, ref: str) -> str:
        may_be_a_ref = not ref.startswith("-") and "\0" not in ref
        if may_be_a_ref and (base := self.ask_if_known("merge-base", ref, self.head)):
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
            if has_the_code and self._is_untouched_since_parting(ref, anchor, fingerprint):
                return ref.split("/", 2)[2]  # without `refs/heads/` or `refs/remotes/`
        return ""

    def _is_untouched_since_parting(self, ref: str, anchor: Anchor, fingerprint: Fingerprint) -> bool:
        """Whether our side has left the code alone since `ref` branched off."""
        base = self.ask_if_known("merge-base", ref, self.head)
        today = self.worktree.source(anchor.path)
        if base and not is_same_code(self.at(base, anchor.path), today, anchor, fingerprint):
            return False
        return not self._was_squashed_in(ref, base, anchor, fingerprint)

    def _was_squashed_in(self, ref: str, base: str, anchor: Anchor, fingerprint: Fingerprint) -> bool:
        """A squash leaves no ancestry, but what the branch wrote turns up in our own commits."""
        theirs = blobs_written(self.ask("diff", *RAW, base, ref, "--")) if base else {}
        if theirs and all(blob in self._blobs_since(base, path) for path, blob in theirs.items()):
            return True
        if _holds(self.at(base, anchor.path), anchor, fingerprint):
            return False  # the code is older than the branch, so our having had it shows nothing
        our_blobs = self._blobs_since(base, anchor.path)[-MAX_VERSIONS:]
        return any(_holds(self.version(blob, anchor.path), anchor, fingerprint) for blob in our_blobs)

    def _blobs_since(self, commit: str, path: str) -> list[str]:
        age = self.log.age_of(commit)
        return [event.blob for event in self.log.events(path) if age is None or event.age < age]

    def _unmerged(self, branches: Sequence[str]) -> Iterator[str]:
        checked_out = self.ask("branch", "--show-current") if self.worktree.is_on_disk else ""
        for ref in self.refs_of(branches):
            if _branch_name(ref) != checked_out and not self.contains(self.tips[ref]):
                yield ref

    def _past(self, path: str, fingerprint: Fingerprint) -> Iterator[Source | None]:
        """The likeliest version first."""
        yield self.version(fingerprint.blob, path)
        yield self.at(fingerprint.commit, path)
        # The note may have been saved in mid-edit, and that state of the file never committed.
        for write in self.log.writes(path)[:MAX_VERSIONS]:
            yield self.version(write.blob, path)

    def version(self, name: str, path: str) -> Source | None:
        """`name` is a blob's. None if this clone does not have it."""
        if (name, path) not in self._objects:
            self._objects[name, path] = self._read(name, path)
        return self._objects[name, path]

    def _read(self, name: str, path: str) -> Source | None:
        """The same content always gives the same `Source`, so that it is parsed once."""
        if not self.head or not name:
            return None
        try:
            data = self.worktree.objects.blob(name)
        except (git.GitError, ValueError):
            return None
        source = Source(path, data)
        present = self.worktree.source(path)
        if present and present.blob == source.blob:
            return present
        return self._versions.setdefault((source.blob, path), source)

    def ask(self, *arguments: str) -> str:
        if not self.head:
            return ""
        return self._answer(*arguments)

    def ask_if_known(self, *arguments: str) -> str:
        """For a question that git answers with a failure when there is no such commit."""
        try:
            return self.ask(*arguments)
        except git.GitError:
            return ""

    def _answer(self, *arguments: str) -> str:
        if arguments not in self._answers:
            seconds = _LOG_SECONDS if arguments[0] == "log" else _USUAL_SECONDS
            try:
                self._answers[arguments] = git.run(self.worktree.root, *arguments, timeout=seconds, env=NO_FETCH)
            except git.GitError as error:
                self._answers[arguments] = error
        answer = self._answers[arguments]
        if isinstance(answer, git.GitError):
            raise git.GitError(str(answer))
        return answer


def _holds(source: Source | None, anchor: Anchor, fingerprint: Fingerprint) -> bool:
    return source is not None and fingerprint.is_in(source, anchor)


def _branch_name(ref: str) -> str:
    return re.sub(r"^refs/(heads|remotes/[^/]+)/", "", ref)
