"""What git's reflogs say: where a branch was made, what it was called before, and what a checkout was on."""

import os
import re
from collections import defaultdict
from typing import NamedTuple

from kb_recall.store.checkout import HEADS, Checkout, branch_of_ref, file_stamp
from kb_recall.store.home import read_small

_RENAMED = "Branch: renamed " + HEADS
_COPIED = "Branch: copied " + HEADS
_STARTED = ("branch: Created from ", "branch: Reset to ")
_RESET = "reset: moving to "
_REBASED = "(finish): " + HEADS
_REBASE_BEGUN = "(start): checkout "
_SWITCHED = "checkout: moving from "
_PUSHED = "update by push"
_MAKES_A_COMMIT = ("commit", "cherry-pick", "revert", "am:")


class RefMove(NamedTuple):
    commit: str
    time: int
    action: str

    @property
    def makes_a_commit(self) -> bool:
        return self.action.startswith(_MAKES_A_COMMIT)

    @property
    def branch_left(self) -> str:
        """Empty unless it is a switch of HEAD."""
        if not self.action.startswith(_SWITCHED):
            return ""
        return self.action.removeprefix(_SWITCHED).partition(" to ")[0]


class Switch(NamedTuple):
    """Each end is a branch, or else a commit as it was typed."""

    left: str
    entered: str
    commit: str
    time: int


class DeletedBranch(NamedTuple):
    tip: str
    was_committed_to: bool  # in this clone


class BranchLog(NamedTuple):
    name: str
    moves: list[RefMove]  # oldest first

    @property
    def renamings(self) -> list[tuple[str, int]]:
        """Each name that it gave up, and when. The latest first."""
        found = []
        for move in reversed(self.moves):
            if move.action.startswith(_COPIED):
                break  # the rest is the original's
            if move.action.startswith(_RENAMED):
                found.append((move.action.removeprefix(_RENAMED).partition(" ")[0], move.time))
        return found

    @property
    def former_names(self) -> list[str]:
        return [name for name, _ in self.renamings]

    def last_gave_up(self, name: str) -> int:
        return max(time for former, time in self.renamings if former == name)

    def first_tenure(self, name: str) -> tuple[float, float]:
        """When it first gave up the name, if ever, and when it had taken it. The second settles a tie."""
        taken_at = self.moves[0].time if self.moves else float("inf")
        for former, time in reversed(self.renamings):
            if former == name:
                return time, taken_at
            taken_at = time
        return float("inf"), taken_at

    @property
    def names(self) -> list[str]:
        return [self.name, *self.former_names]

    @property
    def life(self) -> list[RefMove]:
        """The moves since it was made, or last started afresh."""
        starts = [place for place, move in enumerate(self.moves) if move.action.startswith((*_STARTED, _COPIED))]
        life = self.moves[max(starts, default=0) :]
        while len(life) > 1 and self._is_from_another_name(life[0]) and self._is_reset_to_another_branch(life[1]):
            life = life[1:]  # it was cut in the wrong place, and moved before any work was done
        return life

    def _is_from_another_name(self, move: RefMove) -> bool:
        start = _start_point_of(move)
        return bool(start) and not any(f"/{start}".endswith(f"/{name}") for name in self.names)

    def _is_reset_to_another_branch(self, move: RefMove) -> bool:
        is_reset = move.action.startswith(_RESET)
        return is_reset and may_name_a_branch(_start_point_of(move)) and self._is_from_another_name(move)

    @property
    def birth(self) -> RefMove | None:
        return next(iter(self.life), None)

    @property
    def start_point(self) -> str:
        """What it was made from, as that was typed. Empty if the log does not say."""
        birth = self.birth
        return _start_point_of(birth) if birth else ""

    @property
    def rebases(self) -> list[RefMove]:
        """Each with the commit that it went onto. The latest first."""
        moves = [move for move in reversed(self.life) if _REBASED in move.action]
        return [move._replace(commit=move.action.rpartition(" ")[2]) for move in moves]

    @property
    def emptying_rebase(self) -> RefMove | None:
        """Its first move, if that was a rebase which took no commit along."""
        moves = self.life[1:2]
        return next((move for move in moves if _REBASED in move.action and move.action.endswith(move.commit)), None)

    @property
    def fetched_from(self) -> str:
        """The remote's ref, if it was made as by `git fetch origin pull/1/head:review`."""
        if not (self.birth and self.birth.action.startswith("fetch")):
            return ""
        for word in self.birth.action.split():
            source, _, destination = word.removeprefix("+").removesuffix(":").partition(":")
            if destination.removeprefix(HEADS) in self.names:
                return source
        return ""

    @property
    def own_commits(self) -> list[str]:
        """Those that were made on it, even if they have been rewritten since."""
        return [move.commit for move in self.life if move.makes_a_commit]


def _start_point_of(move: RefMove) -> str:
    for start in (*_STARTED, _COPIED, _RESET):
        if move.action.startswith(start):
            return move.action.removeprefix(start).partition(" ")[0]
    return ""


def may_name_a_branch(revision: str) -> bool:
    return not re.search(r"[~^:@]|^[0-9a-f]{7,64}$|^(\w+_)?HEAD$", revision)


def of_branch(checkout: Checkout, branch: str) -> BranchLog:
    """It has no moves if there is no such local branch."""
    return BranchLog(branch, _moves(checkout, checkout.common_dir, HEADS + branch))


def of_all_branches(checkout: Checkout) -> list[BranchLog]:
    if checkout.has_reftable:
        by_ref = _ask_git(checkout, "--branches")
        return [BranchLog(ref.removeprefix(HEADS), moves) for ref, moves in by_ref.items()]
    return [of_branch(checkout, ref.removeprefix(HEADS)) for ref in _logged_refs(checkout, HEADS)]


def _logged_refs(checkout: Checkout, prefix: str) -> list[str]:
    top = os.path.join(checkout.common_dir, "logs", prefix)
    paths = [os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names]
    return [prefix + path.removeprefix(top).replace(os.sep, "/") for path in paths]


def overwritten_tips(checkout: Checkout) -> list[tuple[str, str]]:
    """Each commit that a remote's branch stood at before a forced push, after that branch's name."""
    if checkout.has_reftable:  # git does not print what a ref was moved from
        by_ref = _ask_git(checkout, "--remotes")
        return [(branch_of_ref(ref), move.commit) for ref, moves in by_ref.items() for move in moves]
    return [
        (branch_of_ref(ref), line.partition(" ")[0])
        for ref in _logged_refs(checkout, "refs/remotes/")
        for line in read_small(os.path.join(checkout.common_dir, "logs", ref)).split("\n")
        if line.endswith("forced-update")
    ]


def was_pushed_as(checkout: Checkout, log: BranchLog, name: str) -> bool:
    """Whether this clone has pushed the branch's own work to a remote's branch of that name."""
    own = log.own_commits
    if not own:
        return False
    tips = [move.commit for move in log.life]
    own_tips = tips[tips.index(own[0]) :]
    moves = [move for ref in remote_refs(checkout, name) for move in _moves(checkout, checkout.common_dir, ref)]
    return any(move.action == _PUSHED and move.commit in own_tips for move in moves)


def remote_refs(checkout: Checkout, name: str) -> list[str]:
    """Where each remote's branch of this name would be. They need not exist."""
    return [f"refs/remotes/{remote}/{name}" for remote in checkout.remotes()]


def was_first_pushed_from_here(checkout: Checkout, name: str) -> bool:
    logs = [_moves(checkout, checkout.common_dir, ref) for ref in remote_refs(checkout, name)]
    return any(moves[0].action == _PUSHED for moves in logs if moves)


def remote_stamp(checkout: Checkout, name: str) -> str:
    """Text that changes when a remote's branch of this name comes, moves or goes."""
    files = [*remote_refs(checkout, name), "packed-refs"]
    return "/".join(file_stamp(os.path.join(checkout.common_dir, file)) for file in files)


def rebase_target(checkout: Checkout, rebase: RefMove) -> str:
    """What a rebase went onto, as that was typed. Empty if it was not done in this checkout."""
    for move in reversed(of_head(checkout)):
        if move.commit == rebase.commit and move.time <= rebase.time and _REBASE_BEGUN in move.action:
            return move.action.partition(_REBASE_BEGUN)[2]
    return ""


def has_moved_since(checkout: Checkout, branch: str, second: int) -> bool:
    """Here or on a remote."""
    refs = [HEADS + branch, *remote_refs(checkout, branch)]
    return any(move.time >= second for ref in refs for move in _moves(checkout, checkout.common_dir, ref))


def birth_stamp(checkout: Checkout, branch: str) -> str:
    """Text that changes when the branch is made, renamed, reset, rebased or first committed to, and seldom else."""
    if checkout.has_reftable:
        return checkout.reftable_stamp()
    log = read_small(os.path.join(checkout.common_dir, "logs", HEADS, branch))
    first_line = log.partition("\n")[0]
    since_started = log.rpartition("\tbranch: ")[2]
    has_commits = any(f"\t{action}" in since_started for action in _MAKES_A_COMMIT)
    return f"{first_line} {log.count('ranch: ')} {log.count(_RESET)} {log.count(_REBASED)} {has_commits}"


def intake_stamp(checkout: Checkout, branch: str) -> str:
    """As `birth_stamp`, and it also changes when the branch takes in commits that were made elsewhere."""
    log = read_small(os.path.join(checkout.common_dir, "logs", HEADS, branch))
    intakes = [log.count(f"\t{action}") for action in ("pull", "merge", "commit (merge)", "cherry-pick", "fetch")]
    return f"{birth_stamp(checkout, branch)} {sum(intakes)}"


def of_head(checkout: Checkout) -> list[RefMove]:
    return _moves(checkout, checkout.git_dir, "HEAD")


def switches(checkout: Checkout) -> list[Switch]:
    """Oldest first."""
    found = []
    for move in of_head(checkout):
        if move.action.startswith(_SWITCHED):
            left, _, entered = move.action.removeprefix(_SWITCHED).partition(" to ")
            found.append(Switch(left, entered, move.commit, move.time))
    return found


def before_reset(log: BranchLog) -> DeletedBranch | None:
    """What the branch was before it was last started afresh, as by `git switch -C`."""
    earlier = log.moves[: len(log.moves) - len(log.life)]
    if not earlier:
        return None
    return DeletedBranch(earlier[-1].commit, any(move.makes_a_commit for move in earlier))


def deleted_namesake(checkout: Checkout, log: BranchLog) -> DeletedBranch | None:
    """The branch that had the name before this one was made, as a worktree last left it. Its own log went with it."""
    stays = [stay for each in (checkout, *checkout.other_worktrees()) for stay in _stays_before(each, log)]
    if not stays:
        return None
    last_stay = max(reversed(stays), key=lambda stay: stay[-1].time)
    return DeletedBranch(last_stay[-1].commit, any(move.makes_a_commit for stay in stays for move in stay))


def _stays_before(checkout: Checkout, log: BranchLog) -> list[list[RefMove]]:
    """HEAD's moves during each stay on a branch of this name that ended before the log began."""
    stays = []
    stay: list[RefMove] = []
    for move in of_head(checkout):
        if move.time > log.moves[0].time or (move.makes_a_commit and move in log.moves):
            break
        if move.branch_left:
            if stay and move.branch_left == log.name:
                stays.append(stay)
            stay = []
        stay.append(move)
    return stays


def branch_at(checkout: Checkout, moment: float) -> str:
    """What the checkout was on then: a branch, or else a commit. A log has only whole seconds, and HEAD has more."""
    all_switches = switches(checkout)
    if later := [switch for switch in all_switches if switch.time > moment]:
        return later[0].left
    if all_switches and all_switches[-1].time == int(moment) and checkout.switched_at() > moment:
        return all_switches[-1].left
    return checkout.branch() or checkout.commit()


def is_commit_id(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", text))


def _moves(checkout: Checkout, folder: str, ref: str) -> list[RefMove]:
    if checkout.has_reftable:
        return next(iter(_ask_git(checkout, ref).values()), [])
    moves = []
    for line in read_small(os.path.join(folder, "logs", ref)).split("\n"):
        facts, _, action = line.partition("\t")
        words = facts.split(" ")  # the old commit, the new one, who, the time and its zone
        if len(words) >= 4 and words[-2].isdecimal():
            moves.append(RefMove(words[1], int(words[-2]), action))
    return moves


def _ask_git(checkout: Checkout, refs: str) -> dict[str, list[RefMove]]:
    listed = checkout.ask("log", "-g", "--no-show-signature", "--date=unix", "--format=%H %gD %gs", refs, "--")
    by_ref = defaultdict(list)
    for commit, ref, time, action in reversed(re.findall(r"^(\w+) (\S+)@\{(\d+)\} ?(.*)", listed, re.MULTILINE)):
        by_ref[ref].append(RefMove(commit, int(time), action))
    return by_ref
