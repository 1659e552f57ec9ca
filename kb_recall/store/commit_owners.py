"""Which branch a commit was made on, where no log names it. This takes git, so its answers are kept as memos."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.store import descent, memo, reflogs, scratch
from kb_recall.store.checkout import HEADS, Checkout, branch_of_ref
from kb_recall.store.project import Project

MOST_OWN_COMMITS = 1000


class Owners(NamedTuple):
    branches: list[str]  # any of them may have made it
    lowest: list[str]  # those of them that are not built on another
    is_on_top: bool = False  # they hold only an earlier commit, on which the one in question is built
    have_moved_on: bool = False  # none is known to have made that commit, and none ends there
    sharers: Sequence[str] = ()  # all the branches that hold any of the work up to the unclaimed commit
    unclaimed_commit: str = ""  # the one that they hold, if no log says which of them made it


class OwnerSearch:
    def __init__(self, project: Project, checkout: Checkout, trunks: list[str], seconds: float) -> None:
        """`trunks` are those besides the ones that the settings name."""
        self.project = project
        self.checkout = checkout
        self.trunks = trunks
        self.seconds = seconds
        self.deadline = time.monotonic() + seconds

    def of_head(self, commit: str) -> Owners:
        """As `of_commit`, for a detached HEAD, which any branch may come to hold."""
        stamp = f"{commit} {self.checkout.branches_stamp()}"
        return self._remembered(self.checkout.git_dir, stamp, lambda: self._of_head(commit))

    def of_commit(self, commit: str, besides: list[str]) -> Owners:
        """Of the commit, or else of the nearest below it that a branch has and no trunk has."""
        return self._remembered(besides[0], f"{commit} {besides}", lambda: self._of_commit(commit, besides))

    def of_fetched(self, commit: str, besides: list[str]) -> Owners:
        """As `of_commit`, for one whose author may have rewritten it since."""
        subject = f"fetched {besides[0]}"
        return self._remembered(subject, f"{commit} {besides}", lambda: self._of_fetched(commit, besides))

    def below_branch(self, branch: str, besides: list[str]) -> Owners:
        """What the branch is built on. One that holds all of it may be its child, and so does not count."""
        stamp = f"{reflogs.birth_stamp(self.checkout, branch)} {besides}"
        return self._remembered(f"below {branch}", stamp, lambda: self._below_branch(branch, besides))

    def _remembered(self, subject: str, stamp: str, find: Callable[[], Owners]) -> Owners:
        """If git fails or is too slow, nobody with so little time asks again until something has changed."""
        path = self.project.memo_path("owners", subject)
        stamp = repr([stamp, self.checkout.fetch_stamp(), self.trunks, self.project.home.setting("trunk_branches")])
        failure = f"{stamp} not found in {self.seconds}"
        if memo.is_kept(path, failure):
            return Owners([], [])
        try:
            return Owners(*memo.remembered(path, stamp, find))
        except RefusedError:
            return memo.remembered(path, failure, lambda: Owners([], []))

    def _of_commit(self, commit: str, besides: list[str]) -> Owners:
        branches = self._branches_besides(besides)
        line = self._own_line(commit)
        owners = self._nearest(line, branches)
        if not line or (owners.branches and not owners.is_on_top):
            return owners
        for merged in self._ask("rev-list", "-1", f"{commit}^2"):  # a pull request's trial merge is what it merges
            of_merged = self._nearest(self._own_line(merged), branches)
            if of_merged.branches:
                return of_merged
        return owners

    def _of_head(self, commit: str) -> Owners:
        owners = self._of_commit(commit, [])
        return self._before_forced_pushes(commit, []) if owners.have_moved_on else owners

    def _of_fetched(self, commit: str, besides: list[str]) -> Owners:
        owners = self._of_commit(commit, besides)
        overwritten = reflogs.overwritten_tips(self.checkout)
        if ended_there := sorted({name for name, tip in overwritten if tip == commit} - set(besides)):
            return Owners(ended_there, ended_there)
        if owners.branches and not (owners.is_on_top or owners.have_moved_on):
            return owners
        return self._before_forced_pushes(commit, besides)

    def _before_forced_pushes(self, commit: str, besides: list[str]) -> Owners:
        """A branch that has been rewritten leaves its old commits to those that are stacked on it."""
        for name, tip in reflogs.overwritten_tips(self.checkout):
            self._tips.setdefault(name, []).append(tip)
        return self._of_commit(commit, besides)

    def _below_branch(self, branch: str, besides: list[str]) -> Owners:
        if branch not in self._tips:
            return Owners([], [])
        log = self._logs.get(branch)
        tip = log.birth.commit if log and log.birth else self._tips[branch][0]
        branches = self._branches_besides([branch, *besides])
        line = self._own_line(tip)
        if not line:
            return Owners([], [])
        above = self._history_from(tip, branches)
        if tip not in self._makers(branches):
            branches = [name for name in branches if not any(each in above for each in self._tips[name])]
        owners = self._nearest(line, branches)
        return owners._replace(is_on_top=True)

    def _nearest(self, line: list[str], branches: list[str]) -> Owners:
        """A branch that was cut from a commit holds it without having made it, so the search goes on without it."""
        makers = self._makers(branches)
        while line and branches:
            unheld = set(self._ask("rev-list", stdin=[line[0], *self._not(branches), *self._not_trunks]))
            commit = next((each for each in line if each in makers or each not in unheld), "")
            if not commit:
                break
            is_on_top = commit != line[0]
            if commit in makers:
                return Owners([makers[commit]], [makers[commit]], is_on_top)
            history = self._history_from(commit, branches)
            holders = self._ending_in(history, branches)
            if possible := self._possible_makers(holders, history):
                have_moved_on = not any(commit in self._tips[name] for name in possible)
                sharers = self._ending_in(self._history_from(line[-1], branches), branches)
                return Owners(possible, self._lowest(possible, history), is_on_top, have_moved_on, sharers, commit)
            branches = [name for name in branches if name not in holders] if holders else []
        return Owners([], [])

    def _ending_in(self, history: dict[str, list[str]], branches: list[str]) -> list[str]:
        return [name for name in branches if any(tip in history for tip in self._tips[name])]

    def _possible_makers(self, holders: list[str], history: dict[str, list[str]]) -> list[str]:
        sources = {name: self._source_if_cut_within(name, history) for name in holders}
        if uncut := [name for name in holders if sources[name] is None]:
            return uncut
        # Work that was begun on a trunk or on no branch belongs to the branch that it was then given.
        return [name for name in holders if not sources[name] or self._is_trunk(sources[name] or "")]

    def _source_if_cut_within(self, branch: str, history: dict[str, list[str]]) -> str | None:
        """The name of what it was cut from, which may be unknown. None unless it was cut here, within `history`."""
        log = self._logs.get(branch)
        if not (log and log.birth and log.start_point and log.birth.commit in history):
            return None
        if descent.branch_named_by(self.checkout, log.start_point) in log.names:
            return None  # a copy of the remote's
        sources = descent.trail_of(self.project, self.checkout, branch).sources
        return sources[0][0] if sources else ""

    def _lowest(self, branches: list[str], history: dict[str, list[str]]) -> list[str]:
        """Those that are not built on the tip of another."""
        tips = {tip for name in branches for tip in self._tips[name]}
        built_on_a_tip = set()
        for commit, parents in history.items():
            if any(parent in built_on_a_tip or (parent in tips and parent in history) for parent in parents):
                built_on_a_tip.add(commit)
        lowest_tips = tips.intersection(history) - built_on_a_tip
        return [name for name in branches if lowest_tips.intersection(self._tips[name])]

    def _history_from(self, commit: str, branches: list[str]) -> dict[str, list[str]]:
        """The commit and those of these branches that descend from it, each with its parents. The oldest first."""
        tips = [tip for name in branches for tip in self._tips[name]]
        births = [log.birth.commit for name in branches if (log := self._logs.get(name)) and log.birth]
        options = ("--ancestry-path", "--topo-order", "--reverse", "--parents")
        history: dict[str, list[str]] = {commit: []}
        for line in self._ask("rev-list", *options, stdin=[f"^{commit}", *tips, *births]):
            descendant, *parents = line.split()
            history[descendant] = parents
        return history

    def _own_line(self, commit: str) -> list[str]:
        """The commit and its first parents, for as far as no trunk has them."""
        return self._ask("rev-list", "--first-parent", f"-{MOST_OWN_COMMITS}", stdin=[commit, *self._not_trunks])

    def _makers(self, branches: list[str]) -> dict[str, str]:
        return {commit: name for name in branches if name in self._logs for commit in self._logs[name].own_commits}

    def _branches_besides(self, besides: list[str]) -> list[str]:
        """Those that can stand for a piece of work."""
        stand_ins = {name for name in self._tips if scratch.is_unnamed(name) or descent.is_pull_request(name)}
        return [name for name in self._tips if not (name in besides or name in stand_ins or self._is_trunk(name))]

    def _is_trunk(self, branch: str) -> bool:
        return branch in self.trunks or self.project.is_named_trunk(branch)

    @cached_property
    def _logs(self) -> dict[str, reflogs.BranchLog]:
        return {log.name: log for log in reflogs.of_all_branches(self.checkout)}

    @cached_property
    def _not_trunks(self) -> list[str]:
        return self._not(filter(self._is_trunk, self._tips))

    def _not(self, branches: Iterable[str]) -> list[str]:
        return [f"^{tip}" for name in branches for tip in self._tips[name]]

    @cached_property
    def _tips(self) -> dict[str, list[str]]:
        """Each branch's commit here, and then on remotes."""
        tips = defaultdict(list)
        for line in self._ask("for-each-ref", "--format=%(objectname) %(refname)", HEADS, "refs/remotes"):
            commit, ref = line.split(" ", 1)
            tips[branch_of_ref(ref)].append(commit)
        tips.pop("HEAD", None)
        return dict(tips)

    def _ask(self, command: str, *arguments: str, stdin: list[str] | None = None) -> list[str]:
        from kb_recall import git  # most events find their answer in a memo

        if command == "rev-list":  # a reflog may name a commit that has been pruned
            arguments = ("--ignore-missing", *arguments, "--stdin", "--")
        seconds_left = max(self.deadline - time.monotonic(), 0.001)
        revisions = "".join(f"{revision}\n" for revision in stdin or []).encode()
        output = git.run_bytes(self.checkout.root, command, *arguments, stdin=revisions, timeout=seconds_left)
        return output.decode(errors="replace").splitlines()
