"""Which piece of work a checkout is on, and what that work descends from. `which_kb.py` works it out."""

from enum import StrEnum
from typing import NamedTuple


class Basis(StrEnum):
    """One step of the reasoning. The values are given by `recall explain --json`."""

    # Somebody chose a feature.
    CONVERSATION = "conversation"
    USE = "use"
    # The checkout stands for a branch that it has not checked out.
    CI = "ci"
    BISECT = "bisect"
    COMMITS = "commits"
    SCRATCH = "scratch"
    CHOSEN_BEFORE = "chosen before"  # where an agent's worktree was started
    TRACKS = "tracks"
    BUILT_ON = "built on"  # a pull request that is ahead of what has been fetched of its branch
    # The branch has a feature.
    LISTED = "listed"
    RENAMED = "renamed"
    TICKET = "ticket"
    NAMED = "named"  # a KB was made for it, under its name
    CUT_FOR = "cut for"  # it was cut while a feature with no branch was in use
    # It has none.
    UNKNOWN_PULL_REQUEST = "unknown pull request"
    TRUNK = "trunk"
    NO_BRANCH = "no branch"
    NEW = "new"
    ENDED = "ended"  # the feature that had its name is finished or abandoned
    MERGED = "merged"  # the branch that had its name was merged or deleted, though its feature is still active
    NAMESAKE = "namesake"  # a feature lists its name for a teammate's branch, with which it shares no commit
    # The work has a parent.
    PARENT = "parent"  # as its README says
    CUT_FROM = "cut from"
    # Its README gives it none.
    NO_PARENT = "no parent"
    UNKNOWN_PARENT = "unknown parent"


class Reason(NamedTuple):
    basis: Basis
    branch: str = ""  # the one that it is about
    detail: str = ""  # a slug, ticket, variable or former name


class Work(NamedTuple):
    slug: str  # `_project` on a trunk with no feature in use; empty for work that has no KB yet
    branch: str  # the name that a new KB would list; empty where there is none, as on a trunk
    reasons: tuple[Reason, ...]  # from what the checkout shows to the KB, and then to its parent
    ancestors: tuple[str, ...] = ()  # the slugs of the features that it descends from, the nearest first
    is_trunk: bool = False  # the checkout is on a trunk, whether or not a feature is in use there
    ended: str = ""  # for new work, the finished, abandoned or merged feature that had its branch's name
    guess: str = ""  # for new work, a feature that it may be part of, which is only offered
    is_presumed: bool = False  # the branch looks like a copy of the feature's, but may be the start of other work

    @property
    def reason(self) -> Reason:
        return self.reasons[0]

    @property
    def parent(self) -> str:
        return self.ancestors[0] if self.ancestors else ""

    @property
    def is_on_loan(self) -> bool:
        """Whether the branch uses a KB only until it is given one of its own."""
        return self.is_presumed or self.reason.basis in (Basis.TRACKS, Basis.CUT_FOR, Basis.UNKNOWN_PULL_REQUEST)

    @property
    def is_inferred(self) -> bool:
        """Whether only its commits or a likeness tie it to the feature, so that it may be other work after all."""
        return self.is_presumed or self.rests_on(Basis.COMMITS)

    def rests_on(self, basis: Basis) -> bool:
        return any(reason.basis is basis for reason in self.reasons)

    def because(self, reason: Reason) -> "Work":
        return self._replace(reasons=(reason, *self.reasons))
