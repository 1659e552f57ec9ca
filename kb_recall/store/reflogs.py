"""What git's reflogs say: where a branch was made, what it was called before, and what a checkout was on."""

import os
import re
from collections import defaultdict
from typing import NamedTuple

from kb_recall.store.checkout import HEADS, Checkout
from kb_recall.store.home import read_small

_RENAMED = "Branch: renamed " + HEADS
_COPIED = "Branch: copied " + HEADS
_STARTED = ("branch: Created from ", "branch: Reset to ")
_SWITCHED = "checkout: moving from "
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
        return self.moves[max(starts, default=0) :]

    @property
    def birth(self) -> RefMove | None:
        return next(iter(self.life), None)

    @property
    def start_point(self) -> str:
        """What it was made from, as that was typed. Empty if the log does not say."""
        action = self.birth.action if self.birth else ""
        for start in (*_STARTED, _COPIED):
            if action.startswith(start):
                return action.removeprefix(start).partition(" ")[0]
        return ""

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


def of_branch(checkout: Checkout, branch: str) -> BranchLog:
    """It has no moves if there is no such local branch."""
    return BranchLog(branch, _moves(checkout, checkout.common_dir, HEADS + branch))


def of_all_branches(checkout: Checkout) -> list[BranchLog]:
    if checkout.has_reftable:
        by_ref = _ask_git(checkout, "--branches")
        return [BranchLog(ref.removeprefix(HEADS), moves) for ref, moves in by_ref.items()]
    top = os.path.join(checkout.common_dir, "logs", HEADS)
    paths = [os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names]
    return [of_branch(checkout, path.removeprefix(top).replace(os.sep, "/")) for path in paths]


def birth_stamp(checkout: Checkout, branch: str) -> str:
    """Text that changes when the branch is made, renamed or started afresh, and seldom otherwise."""
    if checkout.has_reftable:
        return checkout.reftable_stamp()
    log = read_small(os.path.join(checkout.common_dir, "logs", HEADS, branch))
    first_line = log.partition("\n")[0]
    return f"{first_line} {log.count('ranch: ')}"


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
