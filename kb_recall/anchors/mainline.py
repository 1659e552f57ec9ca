"""The trunks' own commits, and where a branch left them or was merged into them."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from kb_recall.anchors.history import ProjectHistory


class _Offshoot(NamedTuple):
    commits: list[str]  # those that lead to a tip and are not a trunk's own, the nearest first
    fork: str  # the newest of a trunk's own that they build on; empty if none is known


class Mainline:
    """A trunk's own commits are those along its first parents. What a merge brought in is not among them."""

    def __init__(self, history: ProjectHistory, is_trunk: Callable[[str], bool]) -> None:
        self._history = history
        self._is_trunk = is_trunk
        self._offshoots: dict[str, _Offshoot] = {}

    def fork_of(self, commit: str) -> str:
        """Empty if this clone has no such commit, or no trunk."""
        return self._offshoot(commit).fork

    def shared_with_head(self, commit: str) -> str:
        """The last of a branch's commits that our history has, or else where the branch left the trunk."""
        offshoot = self._offshoot(commit)
        return next(filter(self._history.contains, offshoot.commits), offshoot.fork)

    def merge_of(self, commit: str) -> str:
        """The merge commit that brought it into a trunk, if one did."""
        offshoot = self._offshoot(commit)
        if not offshoot.commits or not offshoot.fork:
            return ""
        for merge, merged_tip in self._merges:
            is_after_the_fork = self._ages[merge] < self._ages[offshoot.fork]
            if is_after_the_fork and offshoot.commits[0] in self._offshoot(merged_tip).commits:
                return merge
        return ""

    def _offshoot(self, commit: str) -> _Offshoot:
        if commit not in self._offshoots:
            self._offshoots[commit] = self._walk_from(commit)
        return self._offshoots[commit]

    def _walk_from(self, tip: str) -> _Offshoot:
        if not tip or not self._parents:
            return _Offshoot([], "")
        commits = []
        forks = []
        pending = [tip]
        seen = {tip}
        for name in pending:  # it grows as parents are found
            commit = self._history.worktree.objects.commit(name)
            if commit and commit.id in self._ages:
                forks.append(commit.id)
            elif commit:
                commits.append(commit.id)
                pending.extend(parent for parent in commit.parents if parent not in seen)
                seen.update(commit.parents)
        return _Offshoot(commits, min(forks, key=self._ages.__getitem__, default=""))

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        """Of each of the trunks' own commits, newest first."""
        tips = self._history.trunk_tips(self._is_trunk)
        if not tips:
            return {}
        lines = self._history.ask("rev-list", "--first-parent", "--date-order", "--parents", *tips, "--").splitlines()
        return {commit: parents for commit, *parents in map(str.split, lines)}

    @cached_property
    def _ages(self) -> dict[str, int]:
        return {commit: age for age, commit in enumerate(self._parents)}

    @cached_property
    def _merges(self) -> list[tuple[str, str]]:
        """Each with the tip that it brought in, oldest first."""
        return [(commit, parents[1]) for commit, parents in reversed(self._parents.items()) if len(parents) > 1]
