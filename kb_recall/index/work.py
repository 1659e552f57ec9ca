"""Which piece of work a checkout is on, and what that work descends from. `which_kb.py` works it out."""

from enum import StrEnum
from typing import NamedTuple


class Basis(StrEnum):
    """What decided. The values are given by `recall explain --json`."""

    TRUNK = "trunk"
    LISTED = "listed"  # a feature's README lists the branch
    NEW = "new"  # nothing ties the branch to a feature


class Reason(NamedTuple):
    basis: Basis
    subject: str = ""  # the branch, ticket or variable that it is about


class Work(NamedTuple):
    slug: str  # `_project` on a trunk with no feature in use; empty for work that has no KB yet
    branch: str  # the name that a new KB would list; empty where there is none, as on a trunk
    reason: Reason
    ancestors: tuple[str, ...] = ()  # the slugs of the features that it descends from, the nearest first
    is_trunk: bool = False  # the checkout is on a trunk, whether or not a feature is in use there

    @property
    def parent(self) -> str:
        return self.ancestors[0] if self.ancestors else ""
