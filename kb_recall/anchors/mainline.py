"""The trunks' own commits, and where a branch left them or was merged into them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from kb_recall.anchors.history import ProjectHistory
from kb_recall.store.merge_messages import merged_branch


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

    def own_commits_of(self, tip: str) -> list[str]:
        """Those that lead to it and are not a trunk's own, the nearest first."""
        return self._offshoot(tip).commits

    def tip_merged_with(self, commit: str) -> str:
        """The tip of the branch that a merge commit brought it into a trunk with, if one did."""
        offshoot = self._offshoot(commit)
        if not offshoot.commits or not offshoot.fork:
            return ""
        for merge, merged_tip in self._merges:
            if self._is_after(merge, offshoot.fork) and offshoot.commits[0] in self.own_commits_of(merged_tip):
                return merged_tip
        return ""

    def tips_merged_as(self, branch: str, since: str = "") -> list[str]:
        """What the merge commits that name this branch brought in, after the commit `since` left the trunk."""
        fork = self.fork_of(since)
        merges = self._merges_by_branch.get(branch, [])
        return [self._parents[merge][1] for merge in merges if not fork or self._is_after(merge, fork)]

    def _is_after(self, commit: str, other: str) -> bool:
        return self._ages[commit] < self._ages[other]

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
            commit = self._history.commit(name)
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

    @cached_property
    def _merges_by_branch(self) -> dict[str, list[str]]:
        if not self._merges:
            return {}
        options = ("--first-parent", "--merges", "--no-show-signature", "--format=%H %s")
        by_branch = defaultdict(list)
        for line in self._history.ask("log", *options, *self._history.trunk_tips(self._is_trunk), "--").split("\n"):
            merge, _, subject = line.partition(" ")
            by_branch[merged_branch(subject)].append(merge)
        return by_branch
