"""The commits of the work that a note was saved on. Its branch may since have been rebased, merged or deleted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from kb_recall.anchors.history import ProjectHistory
from kb_recall.anchors.mainline import Mainline
from kb_recall.store import reflogs
from kb_recall.store.checkout import HEADS, Checkout


class WorkTrace(NamedTuple):
    """What this clone has of a piece of work."""

    commits: list[str]  # oldest first
    tips: list[str]  # where its branches stand, or stood when they were merged or left


class WorkCommits:
    def __init__(self, history: ProjectHistory, mainline: Mainline, checkout: Checkout | None) -> None:
        self._history = history
        self._mainline = mainline
        self._checkout = checkout
        self._logs: dict[str, reflogs.BranchLog] = {}
        self._traces: dict[tuple[tuple[str, ...], str], WorkTrace] = {}

    def of(self, branches: tuple[str, ...], saved_at: str) -> WorkTrace:
        """`saved_at` is the commit that was checked out when the note was saved."""
        if (branches, saved_at) not in self._traces:
            self._traces[branches, saved_at] = self._trace(branches, saved_at)
        return self._traces[branches, saved_at]

    def were_here_by(self, branches: Sequence[str], seconds: float) -> bool:
        """Whether one of them is a local branch that had been made by then."""
        births = [self._log_of(branch).birth for branch in branches]
        return any(birth and birth.time <= seconds for birth in births)

    def _log_of(self, branch: str) -> reflogs.BranchLog:
        """A README may name anything as a branch, so only one that git lists is looked up."""
        if not self._checkout or HEADS + branch not in self._history.tips:
            return reflogs.BranchLog(branch, [])
        if branch not in self._logs:
            self._logs[branch] = reflogs.of_branch(self._checkout, branch)
        return self._logs[branch]

    def _trace(self, branches: tuple[str, ...], saved_at: str) -> WorkTrace:
        made_here = []
        tips = []
        for branch in branches:
            made_here += self._log_of(branch).own_commits
            visits = self._moves_by_branch.get(branch, [])
            made_here += [move.commit for move in visits if move.makes_a_commit]
            tips += self._mainline.tips_merged_as(branch, saved_at)
            tips += [move.commit for move in visits[-1:]]
        tips += [self._history.tips[ref] for ref in self._history.refs_of(branches)]
        if not tips and (merged_tip := self._mainline.tip_merged_with(saved_at)):
            tips.append(merged_tip)
        off_the_trunk = [commit for tip in tips for commit in reversed(self._mainline.own_commits_of(tip))]
        commits = map(self._history.commit, dict.fromkeys(made_here + off_the_trunk))
        by_age = sorted(filter(None, commits), key=lambda commit: commit.seconds)
        return WorkTrace([commit.id for commit in by_age], tips)

    @cached_property
    def _moves_by_branch(self) -> dict[str, list[reflogs.RefMove]]:
        """HEAD's reflog outlasts a branch and its own."""
        if not self._checkout:
            return {}
        by_branch: dict[str, list[reflogs.RefMove]] = defaultdict(list)
        since_last_switch: list[reflogs.RefMove] = []
        for move in reflogs.of_head(self._checkout):
            if move.branch_left:
                by_branch[move.branch_left] += since_last_switch
                since_last_switch = []
            since_last_switch.append(move)
        return by_branch
