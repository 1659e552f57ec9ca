"""What a git checkout's own files say, read without starting git, which would double a hook's time."""

from __future__ import annotations

import os

from kb_recall.store.home import read_small

HEADS = "refs/heads/"
RENAMED = "Branch: renamed " + HEADS


class Checkout:
    def __init__(self, root: str, git_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = os.path.normpath(os.path.join(git_dir, read_small(os.path.join(git_dir, "commondir"))))

    @classmethod
    def at(cls, folder: str) -> Checkout | None:
        git_dir = os.path.join(folder, ".git")
        if os.path.isdir(git_dir):
            return cls(folder, git_dir)
        pointer = read_small(git_dir).removeprefix("gitdir: ")
        if not pointer:
            return None
        return cls(folder, os.path.realpath(os.path.join(folder, pointer)))

    @classmethod
    def of_project(cls, path: str) -> Checkout | None:
        """A project's path is its main worktree, or the repository itself where that is bare."""
        checkout = cls.at(path)
        if not checkout and os.path.isfile(os.path.join(path, "HEAD")) and os.path.isdir(os.path.join(path, "objects")):
            return cls(path, path)
        return checkout

    @classmethod
    def around(cls, folder: str) -> Checkout | None:
        for ancestor in ancestors(folder):
            if checkout := cls.at(ancestor):
                return checkout
        return None

    @property
    def main_root(self) -> str:
        """The one path that stands for this repository and all of its worktrees."""
        if self.common_dir == self.git_dir:
            return self.root
        parent, name = os.path.split(self.common_dir)
        return parent if name.startswith(".") else self.common_dir

    @property
    def is_submodule(self) -> bool:
        return f"{os.sep}modules{os.sep}" in self.git_dir.partition(".git")[2]

    def branch(self) -> str:
        """The branch checked out or being rebased; empty for a detached HEAD."""
        head = self._symbolic(self.git_dir, "HEAD")
        for rebase in ("rebase-merge", "rebase-apply"):
            head = head or read_small(os.path.join(self.git_dir, rebase, "head-name"))
        return head.removeprefix(HEADS) if head.startswith(HEADS) else ""

    def remote_default(self) -> str:
        return self._symbolic(self.common_dir, "refs/remotes/origin/HEAD").removeprefix("refs/remotes/origin/")

    def former_names(self, branch: str) -> list[str]:
        """What the branch was called before, latest first."""
        renamings = [move.removeprefix(RENAMED) for move in self._moves_of(branch) if move.startswith(RENAMED)]
        return [renaming.partition(" ")[0] for renaming in renamings]

    def _moves_of(self, branch: str) -> list[str]:
        """The messages of its reflog, latest first."""
        if self.has_reftable:
            return self._ask("reflog", "show", "--format=%gs", HEADS + branch, "--").split("\n")
        log = read_small(os.path.join(self.common_dir, "logs", HEADS, branch))
        return [line.partition("\t")[2] for line in reversed(log.split("\n"))]

    def commit(self) -> str:
        """HEAD's commit; empty before the first."""
        head = read_small(os.path.join(self.git_dir, "HEAD"))
        if not head.startswith("ref: "):
            return head
        return read_small(os.path.join(self.common_dir, head[5:])) or self._ask("rev-parse", "-q", "--verify", "HEAD")

    def stamp(self) -> str:
        """Text that changes when HEAD moves or something is fetched."""
        return "/".join(
            file_stamp(os.path.join(self.git_dir, name))
            for name in ("HEAD", "logs/HEAD", "FETCH_HEAD", "MERGE_HEAD", "reftable/tables.list")
        )

    @property
    def has_reftable(self) -> bool:
        return os.path.isdir(os.path.join(self.common_dir, "reftable"))

    def _symbolic(self, folder: str, name: str) -> str:
        if self.has_reftable:
            return self._ask("symbolic-ref", "-q", name)
        text = read_small(os.path.join(folder, name))
        return text[5:] if text.startswith("ref: ") else ""

    def _ask(self, *arguments: str) -> str:
        from kb_recall import git  # with subprocess, a tenth of the time of a hook that no server answers

        return git.ask(self.root, *arguments, timeout=2)


def ancestors(folder: str) -> list[str]:
    """The folder, then each one above it."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def file_stamp(path: str) -> str:
    """Text that changes when the file does; empty if it is missing."""
    try:
        status = os.lstat(path)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
