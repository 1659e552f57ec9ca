"""What local git knows of a feature's branches: where one was cut from, and whether it has been merged."""

from __future__ import annotations

import time
from collections.abc import Container
from functools import cached_property

from kb_recall import git
from kb_recall.index import which_kb
from kb_recall.index.database import Index
from kb_recall.store import marks

_MOVED = "checkout: moving from "
_PATCH = ("-p", "-U0", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--full-index")


class _OutOfTimeError(Exception):
    pass


class _History:
    """Only reads: nothing is written in the user's repository."""

    def __init__(self, index: Index, seconds: float) -> None:
        self.project = index.project
        self.deadline = time.monotonic() + seconds

    def run(self, *arguments: str, stdin: str = "") -> str:
        left = max(self.deadline - time.monotonic(), 0.001)
        try:
            output = git.run_bytes(self.project.root, *arguments, stdin=stdin.encode(), timeout=left)
        except git.GitError:
            if time.monotonic() >= self.deadline:
                raise _OutOfTimeError from None
            raise
        return output.decode(errors="replace")

    def ask(self, *arguments: str, stdin: str = "") -> str:
        try:
            return self.run(*arguments, stdin=stdin)
        except git.GitError:
            return ""

    @cached_property
    def tips(self) -> dict[str, list[str]]:
        """Each branch's commit here and on remotes."""
        tips: dict[str, list[str]] = {}
        for line in self.ask(
            "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes"
        ).splitlines():
            commit, ref = line.split(" ", 1)
            tips.setdefault(_branch_of(ref), []).append(commit)
        return tips

    @cached_property
    def trunks(self) -> list[str]:
        named = [name for name in self.tips if self.project.is_trunk(name) and not name.startswith("release/")]
        return list(dict.fromkeys(commit for name in named for commit in self.tips[name]))

    @cached_property
    def moves(self) -> list[tuple[str, str]]:
        """HEAD's reflog, oldest first: each commit, with what led to it."""
        lines = self.ask("reflog", "show", "-5000", "--format=%H %gs", "HEAD", "--").splitlines()
        return [(line.partition(" ")[0], line.partition(" ")[2]) for line in reversed(lines)]

    @cached_property
    def worked_on(self) -> dict[str, str]:
        """Branches that were committed to here, each with its last commit. It outlasts the branch's deletion."""
        found, last, has_commit = {}, "", False
        for commit, action in self.moves:
            if action.startswith(_MOVED):
                branch = action.removeprefix(_MOVED).partition(" to ")[0]
                if has_commit or branch in found:
                    found[branch] = last
                has_commit = False
            has_commit |= action.startswith(("commit:", "commit (amend)", "cherry-pick"))
            last = commit
        return found

    def is_merged(self, branch: str, tip: str) -> bool:
        for trunk in self.trunks:
            base = self.ask("merge-base", tip, trunk).strip()
            if base and (self._was_merged(branch, tip, trunk) if base == tip else self._was_squashed(base, tip, trunk)):
                return True
        return False

    def _was_merged(self, branch: str, tip: str, trunk: str) -> bool:
        """A branch with no commits of its own is an ancestor of the trunk too."""
        line = self.ask("rev-list", "--first-parent", "--parents", f"{tip}..{trunk}").splitlines()
        if line and line[-1].split()[1:2] != [tip]:
            return True
        moves = self.ask("reflog", "show", "--format=%gs", f"refs/heads/{branch}", "--").splitlines()
        return branch in self.worked_on or any(move.startswith("commit") for move in moves)

    def _was_squashed(self, base: str, tip: str, trunk: str) -> bool:
        """The trunk has the branch's files as they are, its whole change as one commit, or each of its commits."""
        paths = self.ask("diff", "--name-only", "-z", "--no-renames", base, tip).split("\0")[:-1]
        if not paths or base == trunk:
            return False
        try:
            if set(paths).isdisjoint(self.run("diff", "--name-only", "-z", "--no-renames", tip, trunk).split("\0")):
                return True
        except git.GitError:
            return False  # a partial clone may lack the trunk's files
        touching = ["--full-diff", f"{base}..{trunk}", "--", f":(top,literal){paths[0]}"]
        if self._patch_ids("diff", *_PATCH, base, tip) & self._patch_ids(
            "log", "-300", "--format=commit %H", *_PATCH, *touching
        ):
            return True
        picked = self.ask("cherry", trunk, tip).splitlines()
        return bool(picked) and all(line.startswith("-") for line in picked)

    def _patch_ids(self, *command: str) -> set[str]:
        return {line.split()[0] for line in self.ask("patch-id", "--stable", stdin=self.ask(*command)).splitlines()}


def _branch_of(ref: str) -> str:
    return ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]


def merged_features(index: Index, *, skip: Container[str] = (), seconds: float = 60) -> tuple[list[str], bool]:
    """Active features all of whose branches known here are merged, and whether there was time to look at all."""
    history, merged = _History(index, seconds), []
    try:
        for feature in index.features.under_way():
            if feature.slug in skip or not index.project.checkout:
                continue
            known = [branch for branch in feature.branches if branch in history.tips or branch in history.worked_on]
            tips = [
                (branch, tip)
                for branch in known
                for tip in history.tips.get(branch, [])[:1] or [history.worked_on[branch]]
            ]
            if tips and all(history.is_merged(branch, tip) for branch, tip in tips):
                merged.append(feature.slug)
    except _OutOfTimeError:
        return merged, False
    return merged, True


def announce_merged(index: Index, *, seconds: float = 60) -> tuple[list[str], bool]:
    """A notice of any merged features that the user has not been told of, and whether there was time to look at all."""
    slugs, is_complete = merged_features(index, skip=marks.read(index.project, "merged"), seconds=seconds)
    if not (slugs := [slug for slug in slugs if marks.add(index.project, "merged", slug)]):
        return [], is_complete
    more = f" and {len(slugs) - 3} more" if len(slugs) > 3 else ""
    notice = f"recall: merged: {', '.join(slugs[:3])}{more}. /recall:finish {slugs[0]} keeps what should last."
    return [notice], is_complete


def parent_feature(index: Index, branch: str, *, seconds: float) -> str:
    """The active feature whose branch this one was cut from; empty if there is none."""
    history = _History(index, seconds)
    try:
        created = history.ask("reflog", "show", "--format=%gs", f"refs/heads/{branch}", "--").splitlines()[-1:]
        parents = [line.removeprefix("branch: Created from ").removeprefix("origin/") for line in created]
        if parents == ["HEAD"]:
            arrivals = [action for _, action in history.moves if action.endswith(f" to {branch}")]
            parents = [action.removeprefix(_MOVED).partition(" to ")[0] for action in arrivals[:1]]
        if not _feature_of(index, parents) and history.trunks:
            for first in history.ask("rev-list", "HEAD", "--not", *history.trunks).split()[-1:]:
                refs = history.ask(
                    "for-each-ref", "--format=%(refname)", "--contains", first, "refs/heads", "refs/remotes"
                )
                parents = [_branch_of(ref) for ref in refs.splitlines()]
    except _OutOfTimeError:
        return ""
    return _feature_of(index, parents)


def _feature_of(index: Index, branches: list[str]) -> str:
    features = (which_kb.listing(index, branch) for branch in branches if branch)
    return next((feature.slug for feature in features if feature and feature.is_active), "")
