"""Questions about the branches of the user's code, answered by local git within a deadline. Nothing is written."""

from __future__ import annotations

import time
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from kb_recall import git
from kb_recall.store import branch_names, descent, merge_messages, reflogs
from kb_recall.store.checkout import HEADS, branch_of_ref
from kb_recall.store.project import Project

RECENT_MOVES = 5000
RECENT_TRUNK_COMMITS = 300
_CHECKOUT = "checkout: moving from "
_NEW_COMMIT = ("commit:", "commit (amend)", "cherry-pick")
PATCH = ("-p", "-U0", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--full-index")


class OutOfTimeError(Exception):
    pass


class Move(NamedTuple):
    """An entry of HEAD's reflog."""

    commit: str
    action: str

    @property
    def branch_left(self) -> str:
        """Empty unless it is a checkout."""
        if not self.action.startswith(_CHECKOUT):
            return ""
        return self.action.removeprefix(_CHECKOUT).partition(" to ")[0]


class CodeHistory:
    def __init__(self, project: Project, seconds: float) -> None:
        self.project = project
        self.deadline = time.monotonic() + seconds

    def tip_of(self, branch: str) -> str:
        """Its last commit that is known here, even if it has been deleted since. Empty if there is none."""
        if branch in self._tips:
            return self._tips[branch][0]
        return self._worked_on.get(branch, "")

    def is_merged(self, branch: str) -> bool:
        tip = self.tip_of(branch)
        for trunk in self._trunk_tips:
            base = self._ask("merge-base", tip, trunk).strip()
            if base == tip and self._had_commits_of_its_own(branch, tip, trunk):
                return True
            if base not in ("", tip, trunk) and self._was_squashed(base, tip, trunk):
                return True
        return False

    def is_in_a_trunk(self, commit: str) -> bool:
        """As it is, squashed or rebased."""
        for trunk in self._trunk_tips:
            base = self._ask("merge-base", commit, trunk).strip()
            if base == commit or (base not in ("", trunk) and self._was_squashed(base, commit, trunk)):
                return True
        return False

    def follows_a_merged_namesake(self, trail: descent.Trail, since: float) -> bool:
        """Whether a branch of this one's name was merged and deleted before it was cut, or cut again in its place.

        Under a stock name such as `wip`, one that was deleted unmerged counts too, if this one was cut from a trunk.
        The reflogs know where that one ended. If it was never checked out here, a merge's message `since` may name it.
        """
        checkout = self.project.checkout
        if not checkout:
            return False
        log = reflogs.of_branch(checkout, trail.names[0])
        if not log.moves:
            return False
        own_commits = {move.commit for move in log.moves}
        others = [tip for tip in self._tips.get(log.name, []) if tip not in own_commits]  # on remotes
        earlier = reflogs.before_reset(log)
        if earlier and len(self._tips.get(log.name, [])) > 1:
            return False  # it was only reset: the remote still has it
        was_reset = earlier is not None
        earlier = earlier or reflogs.deleted_namesake(checkout, log)
        if earlier is None:
            is_over = self._is_named_by_a_merge(log.name, since, trail.cut_at)
        elif earlier.tip == trail.base_commit:
            return False  # it is that very branch, brought back
        elif not was_reset and earlier.was_committed_to and self._starts_afresh_under_a_stock_name(log):
            is_over = True
        else:
            is_over = self._was_work(earlier) and self.is_in_a_trunk(earlier.tip)
        return is_over and all(map(self.is_in_a_trunk, others))

    def _starts_afresh_under_a_stock_name(self, log: reflogs.BranchLog) -> bool:
        return not branch_names.is_distinctive(log.name) and self.is_in_a_trunk(log.moves[0].commit)

    def _was_work(self, branch: reflogs.DeletedBranch) -> bool:
        """One that never had a commit of its own stands on a trunk's line, without having been merged."""
        if branch.was_committed_to:
            return True
        lines = ["--first-parent", *self._trunk_tips, "--not", f"{branch.tip}^@"]
        return branch.tip not in self._ask("rev-list", *lines).split()

    def _is_named_by_a_merge(self, branch: str, since: float, until: float) -> bool:
        if not self._trunk_tips:
            return False
        options = ["-z", "--no-show-signature", "--format=%B", "--fixed-strings", f"--grep={branch}"]
        times = [f"--max-age={int(since)}", f"--min-age={int(until)}"]
        messages = self._ask("log", *options, *times, *self._trunk_tips).split("\0")
        merges = [message for message in messages if message and not merge_messages.is_pull(message)]
        return branch in map(merge_messages.merged_branch, merges)

    def is_just_cut(self, branch: str) -> bool:
        """Whether it was cut here and has not moved since."""
        return self.is_unstarted(branch) and len(self._moves_of(branch)) == 1

    def is_unstarted(self, branch: str) -> bool:
        """Whether it was cut here and has had no commit since, whatever an earlier branch of that name had."""
        checkout = self.project.checkout
        if not checkout or descent.trail_of(self.project, checkout, branch).was_begun_elsewhere:
            return False
        return not reflogs.of_branch(checkout, branch).own_commits

    @cached_property
    def _tips(self) -> dict[str, list[str]]:
        """Each branch's commit here, and then on remotes."""
        listed = self._ask("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes")
        tips = defaultdict(list)
        for line in listed.splitlines():
            commit, ref = line.split(" ", 1)
            tips[branch_of_ref(ref)].append(commit)
        return dict(tips)

    @cached_property
    def _trunk_tips(self) -> list[str]:
        trunks = [name for name in self._tips if self.project.is_trunk(name) and not name.startswith("release/")]
        return list(dict.fromkeys(commit for name in trunks for commit in self._tips[name]))

    @cached_property
    def _head_moves(self) -> list[Move]:
        """Oldest first."""
        moves = []
        for line in self._ask("reflog", "show", f"-{RECENT_MOVES}", "--format=%H %gs", "HEAD", "--").splitlines():
            commit, _, action = line.partition(" ")
            moves.append(Move(commit, action))
        return moves[::-1]

    def _moves_of(self, branch: str) -> list[str]:
        """The actions in its own reflog, newest first."""
        return self._ask("reflog", "show", "--format=%gs", HEADS + branch, "--").splitlines()

    @cached_property
    def _worked_on(self) -> dict[str, str]:
        """Branches that were committed to here, each with its last commit."""
        found: dict[str, str] = {}
        last_commit = ""
        has_committed = False
        for move in self._head_moves:
            if move.branch_left:
                if has_committed or move.branch_left in found:
                    found[move.branch_left] = last_commit
                has_committed = False
            elif move.action.startswith(_NEW_COMMIT):
                has_committed = True
            last_commit = move.commit
        return found

    def _had_commits_of_its_own(self, branch: str, tip: str, trunk: str) -> bool:
        """A branch that was only just made is an ancestor of the trunk too."""
        trunk_since = self._ask("rev-list", "--first-parent", "--parents", f"{tip}..{trunk}").splitlines()
        came_by_merge_commit = bool(trunk_since) and trunk_since[-1].split()[1:2] != [tip]
        if came_by_merge_commit or branch in self._worked_on:
            return True
        return any(action.startswith("commit") for action in self._moves_of(branch))

    def _was_squashed(self, base: str, tip: str, trunk: str) -> bool:
        """The trunk has the branch's files as they are, its whole change as one commit, or each of its commits."""
        try:
            changed = self._paths_that_differ(base, tip)
            if not changed:
                return False
            if set(changed).isdisjoint(self._paths_that_differ(tip, trunk)):
                return True
        except git.GitError:
            return False  # a partial clone may lack the files
        if self._has_as_one_commit(trunk, base, tip, changed[0]):
            return True
        comparison = self._ask("cherry", trunk, tip).splitlines()
        return bool(comparison) and all(line.startswith("-") for line in comparison)

    def _paths_that_differ(self, one: str, other: str) -> list[str]:
        return self._run("diff", "--name-only", "-z", "--no-renames", one, other).split("\0")[:-1]

    def _has_as_one_commit(self, trunk: str, base: str, tip: str, changed_path: str) -> bool:
        whole_change = self._ask("diff", *PATCH, base, tip)
        touching_it = ["--full-diff", f"{base}..{trunk}", "--", f":(top,literal){changed_path}"]
        candidates = self._ask("log", f"-{RECENT_TRUNK_COMMITS}", "--format=commit %H", *PATCH, *touching_it)
        return bool(self._patch_ids(whole_change) & self._patch_ids(candidates))

    def _patch_ids(self, patches: str) -> set[str]:
        return {line.split()[0] for line in self._ask("patch-id", "--stable", stdin=patches).splitlines()}

    def _run(self, *arguments: str, stdin: str = "") -> str:
        seconds_left = max(self.deadline - time.monotonic(), 0.001)
        try:
            output = git.run_bytes(self.project.root, *arguments, stdin=stdin.encode(), timeout=seconds_left)
        except git.GitError:
            if time.monotonic() >= self.deadline:
                raise OutOfTimeError from None
            raise
        return output.decode(errors="replace")

    def _ask(self, *arguments: str, stdin: str = "") -> str:
        try:
            return self._run(*arguments, stdin=stdin)
        except git.GitError:
            return ""
