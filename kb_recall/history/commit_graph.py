"""The project's branches and commits, as git gives them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple

from kb_recall import git
from kb_recall.store import route
from kb_recall.store.checkout import Checkout, file_stamp
from kb_recall.store.code_repository import CodeRepository
from kb_recall.store.merge_messages import merged_branch
from kb_recall.store.project import Project

GIT_SECONDS = 120
_PLAIN_LOG = ("log", "--stdin", "--ignore-missing", "--no-show-signature", "--no-notes", "--encoding=UTF-8", "-z")


class BranchTip(NamedTuple):
    commit: str
    branch: str  # empty for a detached HEAD


class GraphCommit(NamedTuple):
    parents: list[str]
    merged_branch: str  # as a merge's subject names it


class CommitMessage(NamedTuple):
    hash: str
    author: str
    time: float
    text: str


def stamp_of_refs(checkout: Checkout) -> str:
    """Git replaces a ref's file when it moves, which changes the folder that it is in."""
    folders = [folder for folder, _, _ in os.walk(os.path.join(checkout.common_dir, "refs"))]
    others = [os.path.join(checkout.common_dir, name) for name in ("packed-refs", "reftable/tables.list", "shallow")]
    return "/".join([checkout.stamp(), *map(file_stamp, folders + others)])


def branch_tips(project: Project) -> list[BranchTip]:
    """Trunks first, then older branches before those that may be stacked on them. No branch that holds a KB."""
    fields = "--format=%(objectname) %(refname) %(symref)"
    listed = git.run(project.root, "for-each-ref", "--sort=committerdate", fields, "refs/heads", "refs/remotes")
    tips = []
    for line in listed.splitlines():
        commit, ref, points_to = line.split(" ")
        if not points_to:
            tips.append(BranchTip(commit, _branch_named_by(ref)))
    trunks = [project.checkout.remote_default() if project.checkout else "", *project.home.setting("trunk_branches")]
    tips.sort(key=lambda tip: trunks.index(tip.branch) if tip.branch in trunks else len(trunks))
    if head := git.ask(project.root, "rev-parse", "-q", "--verify", "HEAD"):
        tips.append(BranchTip(head, project.branch()))
    return _without_kbs(project, tips)


def _branch_named_by(ref: str) -> str:
    if ref.startswith("refs/heads/"):
        return ref.removeprefix("refs/heads/")
    return ref.split("/", 3)[-1]


def _without_kbs(project: Project, tips: list[BranchTip]) -> list[BranchTip]:
    """A KB has kb.json at its top. Where the trunk has such a file too, only the branch's name can tell."""
    asked = "".join(f"{tip.commit}:kb.json\n" for tip in tips).encode()
    answers = git.run_bytes(project.root, "cat-file", "--batch-check=found", stdin=asked).splitlines()
    with_manifest = {tip for tip, answer in zip(tips, answers, strict=True) if answer == b"found"}
    if tips and tips[0] in with_manifest and project.is_trunk(tips[0].branch):
        with_manifest = set()
    repository = CodeRepository(project.root)
    kbs = {tip for tip in with_manifest if not repository.is_code(tip.commit)}
    return [tip for tip in tips if tip not in kbs and tip.branch != route.BRANCH]


def graph(project: Project, tips: Iterable[str], known: Iterable[str] = ()) -> dict[str, GraphCommit]:
    """The commits that `tips` lead to and `known` do not, newest first."""
    revisions = [*tips, *(f"^{commit}" for commit in known)]
    commits = {}
    for record in _log(project, revisions, "--format=%H%n%P%n%s"):
        commit, parents, subject = record.split("\n", 2)
        commits[commit] = GraphCommit(parents.split(), merged_branch(subject))
    return commits


def count(project: Project, tips: list[str]) -> int:
    return len(_log(project, tips, "--format=%H"))


def branches_of(commits: dict[str, GraphCommit], tips: list[BranchTip]) -> dict[str, str]:
    """The branch that each commit was made on, as far as first parents and the subjects of merges tell."""
    branches: dict[str, str] = {}

    def follow(commit: str, branch: str) -> None:
        while commit in commits and commit not in branches:
            branches[commit] = branch
            commit = next(iter(commits[commit].parents), "")

    for tip in tips:
        follow(tip.commit, tip.branch)
    for commit in commits.values():
        for merged in commit.parents[1:]:
            follow(merged, commit.merged_branch)
    return branches


def messages(project: Project, hashes: list[str]) -> list[CommitMessage]:
    found = []
    for record in _log(project, hashes, "--no-walk=unsorted", "--format=%H%n%at%n%aN%n%B"):
        commit, time, author, text = record.split("\n", 3)
        found.append(CommitMessage(commit, author, float(time or 0), text))
    return found


def _log(project: Project, revisions: list[str], *options: str) -> list[str]:
    if not revisions:
        return []  # git would take HEAD
    asked = "".join(f"{revision}\n" for revision in revisions).encode()
    output = git.run_bytes(project.root, *_PLAIN_LOG, *options, stdin=asked, timeout=GIT_SECONDS)
    return output.decode(errors="replace").split("\0")[:-1]
