"""The commit that a branch is compared with."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.store.checkout import HEADS
from kb_recall.store.project import Project

_REMOTES = "refs/remotes/"
_HOW_TO_FETCH_IN_CI = "In GitHub Actions, give actions/checkout `fetch-depth: 0`."
_TARGET_VARIABLES = ("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "BITBUCKET_PR_DESTINATION_BRANCH")


class Base(NamedTuple):
    name: str  # as a person would type it
    commit: str  # the last one that it shares with the branch


class _BranchRef(NamedTuple):
    branch: str
    name: str  # with its remote, if it is a remote's


def target_in_ci(environment: Mapping[str, str]) -> str:
    """The branch that a pull request is to be merged into; empty outside a pull request's job."""
    return next((environment[name] for name in _TARGET_VARIABLES if environment.get(name)), "")


class BaseFinder:
    def __init__(self, project: Project, tip: str = "HEAD", seconds: float = 60) -> None:
        """`tip` is the branch under review. Git has `seconds` for each question."""
        if not project.checkout:
            raise RefusedError("This project is not a git repository, so it has no branch to review.")
        self._project = project
        self._checkout = project.checkout
        self._tip = tip
        self._seconds = seconds

    def named(self, name: str) -> Base:
        """A commit or a branch. CI has most branches only as a remote's, and that will do."""
        if self._is_commit(name):
            return self._nearest([name], name)
        if ".." in name:
            base = name.partition("..")[0] or "BASE"
            raise RefusedError(f"Name only the base. Check out the branch to review, and run `recall review {base}`.")
        return self._nearest([ref.name for ref in self._refs if ref.branch == name], name)

    def trunk(self) -> Base:
        """The one that the branch left last, since a project may have two, and a local copy may lag behind."""
        return self._nearest(self._trunks(), "")

    def _nearest(self, candidates: list[str], wanted: str) -> Base:
        bases = [Base(name, commit) for name in candidates if (commit := self._ask("merge-base", name, self._tip))]
        if not bases:
            raise RefusedError(self._why_no_base(candidates, wanted))
        return min(bases, key=self._commits_since)

    def _commits_since(self, base: Base) -> int:
        return int(self._ask("rev-list", "--count", f"{base.commit}..{self._tip}", "--") or 0)

    def _trunks(self) -> list[str]:
        """Names with a `*`, as `release/*`, are left out: a project may have hundreds of those."""
        branch = self._checkout.branch() if self._tip == "HEAD" else self._tip
        if self._project.is_named_trunk(branch):
            # A trunk is compared with its remote. With none, only the working tree differs.
            return [ref.name for ref in self._refs if ref.branch == branch and ref.name != branch] or [branch]
        names = list(self._project.home.setting("trunk_branches"))
        default = self._checkout.remote_default()
        # A clone of someone's checkout takes whatever branch they were on for the default.
        if default != branch or not any(ref.branch in names for ref in self._refs):
            names.insert(0, default)
        return list(dict.fromkeys(ref.name for name in names for ref in self._refs if ref.branch == name))

    @cached_property
    def _refs(self) -> list[_BranchRef]:
        refs = []
        for ref in self._ask("for-each-ref", "--format=%(refname)", HEADS, _REMOTES).split("\n"):
            if ref.startswith(HEADS):
                name = ref.removeprefix(HEADS)
                refs.append(_BranchRef(name, name))
            elif ref.startswith(_REMOTES):
                name = ref.removeprefix(_REMOTES)
                refs.append(_BranchRef(name.partition("/")[2], name))
        return refs

    def _why_no_base(self, candidates: list[str], wanted: str) -> str:
        if not self._is_commit(self._tip):
            return "This branch has no commit yet, so there is nothing to review."
        is_shallow = self._ask("rev-parse", "--is-shallow-repository") == "true"
        if candidates and is_shallow:
            problem = f"This clone is shallow, and lacks the commit where HEAD left {candidates[0]}."
            return f"{problem} Run `git fetch --unshallow`. {_HOW_TO_FETCH_IN_CI}"
        if candidates:
            return f"HEAD has no commit in common with {candidates[0]}. Name its base: `recall review BASE`."

        branch = wanted.removeprefix("origin/") or self._checkout.remote_default() or "main"
        deepen = " --unshallow" if is_shallow else ""
        fetch = f"git fetch{deepen} origin +{HEADS}{branch}:{_REMOTES}origin/{branch}"
        problem = f"This clone has no {wanted or 'trunk branch'} to compare with."
        return f"{problem} Run `{fetch}`, or name another base: `recall review BASE`. {_HOW_TO_FETCH_IN_CI}"

    def _is_commit(self, name: str) -> bool:
        return not name.startswith("-") and bool(self._ask("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}"))

    def _ask(self, *arguments: str) -> str:
        """Empty where git says no. A git that hangs or is missing raises GitError."""
        try:
            return git.run(self._project.root, *arguments, timeout=self._seconds)
        except git.GitFailedError:
            return ""
