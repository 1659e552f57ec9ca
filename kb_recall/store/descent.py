"""Where a branch comes from, as far as this clone's reflogs and settings tell. It knows nothing of features."""

import re
from typing import NamedTuple

from kb_recall.store import memo, reflogs
from kb_recall.store.checkout import HEADS, Checkout
from kb_recall.store.project import Project
from kb_recall.store.reflogs import BranchLog, RefMove, Switch

MOST_SOURCES = 20
Names = list[str]  # of one branch: the present one, then those that it had before


class Trail(NamedTuple):
    names: Names
    earlier_bearers: dict[str, list[Names]]  # by each of its names, the other branches that had it first
    upstream: str  # the ref that it tracks or was fetched from, unless that has its own name
    first_commit: str  # where it stood when it was made here
    cut_at: int  # when that was; 0 for one that was fetched
    has_own_commits: bool
    is_upstream_chosen: bool  # somebody set it, and not git because the branch was cut from there
    is_from_fetch_head: bool
    sources: list[Names]  # the branch that it was cut from, then the one that this was cut from, and so on
    # Where the logs stop naming branches: a commit, or a branch that only its commits can place.
    base_commit: str = ""
    base_branch: str = ""
    starts_on_trunk: bool = False  # its sources had no commits of their own, so it has none of their work
    made_at: int = 0  # when its log began, which neither a renaming nor a reset changes

    @property
    def is_pull_request(self) -> bool:
        return is_pull_request(self.names[0]) or is_pull_request(self.upstream)

    @property
    def is_fetched_pull_request(self) -> bool:
        """Not one that was cut from a branch here, and is only named like one."""
        return self.is_pull_request and not self.sources and bool(self.base_commit or self.base_branch)

    @property
    def was_begun_elsewhere(self) -> bool:
        return self.base_branch == self.names[0]


def trail_of(project: Project, checkout: Checkout, branch: str) -> Trail:
    def remembered(kind: str, stamp: str) -> Trail:
        path = project.memo_path(kind, branch)
        return Trail(*memo.remembered(path, stamp, lambda: _TrailFinder(project, checkout).trail(branch)))

    stamp = f"{reflogs.birth_stamp(checkout, branch)} {checkout.settings_stamp()}"
    trail = remembered("descent", stamp)
    if not (trail.sources and trail.base_commit):
        return trail
    # The last source may be a deleted branch, whose name other work can take without changing that stamp.
    return remembered("descent-past", f"{stamp} {reflogs.birth_stamp(checkout, trail.sources[-1][0])}")


def renamed_branches(project: Project, checkout: Checkout) -> list[Names]:
    """Git rewrites its settings at each renaming and deletion."""

    def find() -> list[Names]:
        return [log.names for log in reflogs.of_all_branches(checkout) if log.former_names]

    return memo.remembered(project.memo_path("renamed"), checkout.settings_stamp(), find)


def present_name(project: Project, checkout: Checkout, branch: str) -> str:
    """What a branch that once had this name is called today."""
    if reflogs.of_branch(checkout, branch).moves:
        return branch
    return next((names[0] for names in renamed_branches(project, checkout) if branch in names), branch)


def branch_named_by(checkout: Checkout, revision: str) -> str:
    """`feat/pay` for `origin/feat/pay` and the like. Empty for what cannot be a branch's name."""
    if not reflogs.may_name_a_branch(revision):
        return ""
    if revision.startswith(HEADS):
        return revision.removeprefix(HEADS)
    name = revision.removeprefix("refs/").removeprefix("remotes/")
    remote, _, rest = name.partition("/")
    return rest if rest and remote in checkout.remotes() else name


def is_pull_request(name: str) -> bool:
    """As in `pr-1`, `pr/1`, `pull/1/head`, `mr-1` or `merge-requests/1/head`."""
    number_after_word = r"(?:refs/|\w+/)?(?:pr|mr|pull|pull-requests?|merge-requests?)[-/_]?\d+(?:[-/](?:head|merge))?"
    return any(map(str.isdecimal, name)) and bool(re.fullmatch(number_after_word, name, re.IGNORECASE))


class _TrailFinder:
    def __init__(self, project: Project, checkout: Checkout) -> None:
        self.project = project
        self.checkout = checkout
        self.renamed = renamed_branches(project, checkout)

    def trail(self, branch: str) -> Trail:
        log = reflogs.of_branch(self.checkout, branch)
        upstream = self.checkout.upstreams().get(branch) or log.fetched_from
        if upstream.removeprefix(HEADS) in log.names:
            upstream = ""
        earlier_bearers = {name: self._earlier_bearers(log, name) for name in log.names}
        birth = log.birth or RefMove("", 0, "")
        was_fetched = self._is_copy_of_remote(log) or birth.action.startswith(("fetch", "clone"))
        trail = Trail(
            log.names,
            earlier_bearers,
            upstream,
            first_commit=birth.commit,
            cut_at=0 if was_fetched else birth.time,
            has_own_commits=bool(log.own_commits),
            is_upstream_chosen=not self._tracks_for_being_cut(log, upstream.removeprefix(HEADS)),
            is_from_fetch_head=log.start_point == "FETCH_HEAD",
            sources=[],
            made_at=log.moves[0].time if log.moves else 0,
        )
        return self._with_sources(trail, log)

    def _tracks_for_being_cut(self, log: BranchLog, tracked: str) -> bool:
        """Git does that by itself with a remote's branch, and tools for stacks do it with a local one."""
        if self.checkout.tracks_a_local_branch(log.name):
            return True
        is_from_a_remote = log.start_point.removeprefix(HEADS) != tracked
        return is_from_a_remote and branch_named_by(self.checkout, log.start_point) == tracked

    def _earlier_bearers(self, log: BranchLog, name: str) -> list[Names]:
        if branch_named_by(self.checkout, log.start_point) == name:
            return []  # it is the very branch that bore the name, fetched again
        others = [other for other in self._former_bearers(name) if other.name != log.name]
        return [other.names for other in others if other.first_tenure(name) <= log.first_tenure(name)]

    def _former_bearers(self, name: str) -> list[BranchLog]:
        return [reflogs.of_branch(self.checkout, names[0]) for names in self.renamed if name in names[1:]]

    def _is_copy_of_remote(self, log: BranchLog) -> bool:
        return branch_named_by(self.checkout, log.start_point) in log.names

    def _with_sources(self, trail: Trail, log: BranchLog) -> Trail:
        own_log = log
        while len(trail.sources) < MOST_SOURCES:
            birth = log.birth
            if birth is None or not log.start_point or self._is_copy_of_remote(log):
                return trail._replace(base_branch=log.name)
            name = self._trunk_moved_to(log, birth) or self._source_name(log, birth)
            if self.project.is_named_trunk(name):
                rebased = self._rebased_onto(log)
                if rebased is None:
                    starts_on_trunk = birth.commit == trail.first_commit and not self._rebased_onto(own_log)
                    return trail._replace(starts_on_trunk=starts_on_trunk)
                name, birth = rebased
            source = self._bearer_of(name, birth) if name else None
            if source is None:
                return trail._replace(base_commit=birth.commit)
            if source.moves and source.names in (trail.names, *trail.sources):
                return trail  # it was rebased onto its own child
            trail.sources.append(source.names)
            if not source.moves:  # deleted, known only on a remote, or a tag
                return trail._replace(base_commit=birth.commit)
            log = source
        return trail

    def _trunk_moved_to(self, log: BranchLog, birth: RefMove) -> str:
        """`git rebase --onto main` mends a cut in the wrong place, unless the parent may have been merged since."""
        rebase = log.emptying_rebase
        name = branch_named_by(self.checkout, reflogs.rebase_target(self.checkout, rebase)) if rebase else ""
        if self.project.is_named_trunk(name) and not reflogs.has_moved_since(self.checkout, name, birth.time):
            return name
        return ""

    def _rebased_onto(self, log: BranchLog) -> tuple[str, RefMove] | None:
        """The last branch that it was stacked on by a rebase, with that rebase."""
        for rebase in log.rebases:
            name = branch_named_by(self.checkout, reflogs.rebase_target(self.checkout, rebase))
            if name and name not in log.names and not self.project.is_trunk(name):
                return name, rebase
        return None

    def _source_name(self, log: BranchLog, birth: RefMove) -> str:
        start_point = log.start_point
        if start_point == "HEAD":
            start_point = self._left_for(log, birth) or self._worktree_added_from(log, birth)
        return branch_named_by(self.checkout, start_point)

    def _left_for(self, log: BranchLog, birth: RefMove) -> str:
        """What a checkout was on when it made this branch and switched to it. No other can have been there sooner."""
        worktrees = [self.checkout, *self.checkout.other_worktrees()]
        arrivals = [switch for worktree in worktrees if (switch := _arrival_at_birth(worktree, log, birth))]
        soonest = min((switch.time for switch in arrivals), default=0)
        left = {switch.left for switch in arrivals if switch.time == soonest}
        return left.pop() if len(left) == 1 else ""

    def _worktree_added_from(self, log: BranchLog, birth: RefMove) -> str:
        """`git worktree add -b` does not say where it was run. Only one worktree may have been at that commit."""
        worktrees = [self.checkout, *self.checkout.other_worktrees()]
        made_for_it = [each.made_at() for each in worktrees if 0 <= each.made_at() - birth.time < 2]
        moment = min(made_for_it, default=birth.time + 1)
        branches = set()
        for worktree in worktrees:
            if worktree.made_at() < moment and birth.commit in _commits_at(worktree, birth.time):
                branches.add(reflogs.branch_at(worktree, moment))
        branches.difference_update(log.names)
        return branches.pop() if len(branches) == 1 else ""

    def _bearer_of(self, name: str, birth: RefMove) -> BranchLog | None:
        """The branch that had this name at `birth`. None if the name has since gone to other work."""
        namesake = reflogs.of_branch(self.checkout, name)
        bearers = [log for log in self._former_bearers(name) if log.last_gave_up(name) >= birth.time]
        bearers.sort(key=lambda log: log.last_gave_up(name))
        for log in [*bearers, namesake]:
            if any(move.commit == birth.commit and move.time <= birth.time for move in log.moves):
                return log
        if not namesake.moves or self._is_copy_of_remote(namesake) or namesake.moves[0].time < birth.time:
            return namesake
        return None


def _arrival_at_birth(checkout: Checkout, log: BranchLog, birth: RefMove) -> Switch | None:
    for switch in reflogs.switches(checkout):
        if switch.commit != birth.commit or not 0 <= switch.time - birth.time <= 1:
            continue
        if switch.entered in log.names and switch.left != switch.entered:
            return switch
        if switch.left in log.names and checkout.made_at() >= birth.time:
            return None  # the worktree was made with it, so any later switch to it is a return
    return None


def _commits_at(checkout: Checkout, second: int) -> list[str]:
    """Those that its HEAD was on during that second."""
    moves = reflogs.of_head(checkout)
    before = [move.commit for move in moves if move.time < second]
    return before[-1:] + [move.commit for move in moves if move.time == second]
