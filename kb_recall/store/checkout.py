"""What a git checkout's own files say, read without starting git, which would double a hook's time."""

from __future__ import annotations

import os
from contextlib import suppress

from kb_recall.store.home import read_small

HEADS = "refs/heads/"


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

    def bisected_from(self) -> str:
        """The branch or commit that a bisect began on; empty if there is no bisect."""
        return read_small(os.path.join(self.git_dir, "BISECT_START"))

    def remotes(self) -> dict[str, str]:
        """Each one's URL, by its name."""
        return self._settings_in("remote", "url")

    def upstreams(self) -> dict[str, str]:
        """By branch, the ref that it tracks, as the remote names it."""
        return self._settings_in("branch", "merge")

    def tracks_a_local_branch(self, branch: str) -> bool:
        return self._settings_in("branch", "remote").get(branch) == "."

    def _settings_in(self, section: str, key: str) -> dict[str, str]:
        """By subsection, as git itself writes them."""
        values = {}
        for block in f"\n{read_small(os.path.join(self.common_dir, 'config'))}".split(f'\n[{section} "')[1:]:
            name, _, body = block.partition('"]')
            for line in body.partition("\n[")[0].split("\n"):
                found_key, _, value = line.partition("=")
                if found_key.strip() == key:
                    values[name] = value.strip().strip('"')
        return values

    @property
    def is_linked(self) -> bool:
        """Whether `git worktree add` made it."""
        return self.git_dir != self.common_dir

    def other_worktrees(self) -> list[Checkout]:
        found = [Checkout(self.main_root, self.common_dir)]
        with suppress(OSError), os.scandir(os.path.join(self.common_dir, "worktrees")) as folders:
            for folder in folders:
                link = os.path.join(folder.path, read_small(os.path.join(folder.path, "gitdir")))
                found.append(Checkout(os.path.dirname(os.path.normpath(link)), folder.path))
        return [checkout for checkout in found if checkout.git_dir != self.git_dir]

    def made_at(self) -> float:
        """When a linked worktree was added; 0 for the main one."""
        return written_at(os.path.join(self.git_dir, "commondir"))

    def switched_at(self) -> float:
        """When it last changed branch. A reftable says only when any of its refs last moved."""
        return written_at(os.path.join(self.git_dir, "reftable/tables.list" if self.has_reftable else "HEAD"))

    def commit(self) -> str:
        """HEAD's commit; empty before the first."""
        head = read_small(os.path.join(self.git_dir, "HEAD"))
        if not head.startswith("ref: "):
            return head
        return read_small(os.path.join(self.common_dir, head[5:])) or self.ask("rev-parse", "-q", "--verify", "HEAD")

    def stamp(self) -> str:
        """Text that changes when HEAD moves or something is fetched."""
        return "/".join(
            file_stamp(os.path.join(self.git_dir, name))
            for name in ("HEAD", "logs/HEAD", "FETCH_HEAD", "MERGE_HEAD", "reftable/tables.list")
        )

    def settings_stamp(self) -> str:
        return file_stamp(os.path.join(self.common_dir, "config"))

    def fetch_stamp(self) -> str:
        """Text that changes when something is fetched, or a branch is renamed or deleted."""
        fetches = [file_stamp(os.path.join(folder, "FETCH_HEAD")) for folder in (self.git_dir, self.common_dir)]
        return "/".join([*fetches, self.settings_stamp()])

    def branches_stamp(self) -> str:
        """Text that changes when any local branch moves, since git then writes a new file in its folder."""
        if self.has_reftable:
            return self.reftable_stamp()
        folders = [folder for folder, _, _ in os.walk(os.path.join(self.common_dir, HEADS))]
        return str(max(map(written_at, [os.path.join(self.common_dir, "packed-refs"), *folders])))

    def reftable_stamp(self) -> str:
        lists = [os.path.join(folder, "reftable", "tables.list") for folder in (self.git_dir, self.common_dir)]
        return "/".join(map(file_stamp, lists))

    @property
    def has_reftable(self) -> bool:
        return os.path.isdir(os.path.join(self.common_dir, "reftable"))

    def _symbolic(self, folder: str, name: str) -> str:
        if self.has_reftable:
            return self.ask("symbolic-ref", "-q", name)
        text = read_small(os.path.join(folder, name))
        return text[5:] if text.startswith("ref: ") else ""

    def ask(self, *arguments: str) -> str:
        from kb_recall import git  # with subprocess, a tenth of the time of a hook that no server answers

        return git.ask(self.root, *arguments, timeout=2)


def branch_of_ref(ref: str) -> str:
    """Of a ref under `refs/heads` or `refs/remotes`."""
    if ref.startswith(HEADS):
        return ref.removeprefix(HEADS)
    return ref.removeprefix("refs/remotes/").partition("/")[2]


def written_at(path: str) -> float:
    """0 if the file is missing."""
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0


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
    except (OSError, ValueError):  # an anchor that was typed by hand may hold a null byte
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
