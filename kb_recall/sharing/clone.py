"""The local clone of a KB: running git in it, and reading its commits and files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from kb_recall import git
from kb_recall.sharing import paths
from kb_recall.store.git_setup import HOOKS_FOLDER
from kb_recall.store.project import Project

LOCAL_SECONDS = 120
ABSENT, EXECUTABLE, LINK, SUBMODULE = "000000", "100755", "120000", "160000"  # git's modes

Contents = tuple[bytes | None, bytes | None]  # a file before and after; None where there is none


class Version(NamedTuple):
    """A path as one commit has it."""

    mode: str
    object_id: str
    data: bytes | None  # None where there is no file


class PathChange(NamedTuple):
    before: Version
    after: Version


class GitSetting(NamedTuple):
    scope: str  # system, global, local or command
    name: str
    value: str


class Clone:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.folder = project.folder
        self.git_dir = project.git_dir

    def git_bytes(
        self,
        *arguments: str,
        stdin: str = "",
        timeout: float = LOCAL_SECONDS,
        env: dict[str, str] | None = None,
        settings: Sequence[str] = (),
        reach: git.Reach = git.Reach.NOTHING,
    ) -> bytes:
        return git.run_bytes(
            self.folder,
            *arguments,
            stdin=os.fsencode(stdin),
            timeout=timeout,
            env=self._only_this_repository | (env or {}),
            settings=[self._users_hooks, *settings],
            reach=reach,
        )

    def git(self, *arguments: str, stdin: str = "") -> str:
        return os.fsdecode(self.git_bytes(*arguments, stdin=stdin)).rstrip("\n")

    def ask(self, *arguments: str) -> str:
        """Git's answer to a question that may have none."""
        try:
            return self.git(*arguments)
        except git.GitFailedError:
            return ""

    @property
    def _only_this_repository(self) -> dict[str, str]:
        """If our .git is damaged, git would go on to a repository around the store, such as one of dotfiles."""
        return {"GIT_CEILING_DIRECTORIES": os.path.dirname(os.path.realpath(self.folder))}

    @cached_property
    def _users_hooks(self) -> str:
        """Our own hooks check plain git commands. We have checked already, so only the user's need run."""
        folders = [each.value for each in self.settings if each.name == "core.hookspath"]
        own = [folder for folder in folders if not folder.endswith(HOOKS_FOLDER)]
        return "core.hooksPath=" + (own[-1] if own else os.path.join(self.git_dir, "hooks"))

    @cached_property
    def settings(self) -> list[GitSetting]:
        return read_settings(self.folder, self._only_this_repository)

    def setting(self, name: str) -> str:
        return next((each.value for each in reversed(self.settings) if each.name == name), "")

    def configure(self, name: str, value: str) -> None:
        if self.setting(name) != value:
            self.git("config", name, value)
            self.settings.append(GitSetting("local", name, value))

    def configure_all(self, name: str, values: list[str]) -> None:
        """Make these the clone's own values of a setting, whatever the global ones are."""
        present = [each.value for each in self.settings if each.scope == "local" and each.name == name]
        if present == values:
            return
        if present:
            self.git("config", "--unset-all", name)
        for value in values:
            self.git("config", "--add", name, value)
        self.forget_settings()

    def forget_settings(self) -> None:
        vars(self).pop("settings", None)

    def commit_of(self, ref: str) -> str:
        """Empty if there is none."""
        return self.ask("rev-parse", "-q", "--verify", f"{ref}^{{commit}}")

    def merge_base(self, one: str, other: str) -> str:
        """Empty if they have no history in common."""
        if not (one and other):
            return ""
        return one if one == other else self.ask("merge-base", one, other)

    def blobs(self, names: Iterable[str]) -> dict[str, bytes]:
        """The content of each object that exists."""
        names = list(dict.fromkeys(names))
        if not names:
            return {}
        output = self.git_bytes("cat-file", "--batch", stdin="".join(f"{name}\n" for name in names))
        found = {}
        position = 0
        for name in names:
            end_of_header = output.index(b"\n", position)
            header = output[position:end_of_header]
            position = end_of_header + 1
            if not header.endswith((b" missing", b" submodule")):
                size = int(header.split()[-1])
                found[name] = output[position : position + size]
                position += size + 1
        return found

    def files_at(self, commit: str, wanted: Iterable[str]) -> dict[str, bytes]:
        """The content of those paths that a commit has."""
        names = [f"{commit}:{path}" for path in wanted if commit]
        return {name.partition(":")[2]: data for name, data in self.blobs(names).items()}

    def paths_changed(self, before: str, after: str) -> list[str]:
        return self.git("diff-tree", "-r", "-z", "--name-only", before, after).split("\0")[:-1]

    def changes(self, before: str, after: str) -> dict[str, PathChange]:
        """What happened to each path between two commits. An empty `before` stands for the very start."""
        listed = self.git("diff-tree", "-r", "-z", before or self.git("mktree"), after).split("\0")[:-1]
        changes = {}
        for line, path in zip(listed[::2], listed[1::2], strict=True):
            old_mode, new_mode, old_id, new_id, _ = line.lstrip(":").split()
            changes[path] = PathChange(Version(old_mode, old_id, None), Version(new_mode, new_id, None))
        versions = [version for change in changes.values() for version in change]
        blobs = self.blobs(each.object_id for each in versions if each.mode not in (ABSENT, SUBMODULE))

        def with_data(version: Version) -> Version:
            return version._replace(data=blobs.get(version.object_id))

        return {path: PathChange(with_data(old), with_data(new)) for path, (old, new) in changes.items()}

    def read(self, path: str) -> bytes | None:
        """A file as it is now; None if there is none that we may read."""
        full = os.path.join(self.folder, path)
        if not (self.may_write(path) and os.path.isfile(full)):
            return None
        with open(full, "rb") as file:
            return file.read()

    def may_write(self, path: str) -> bool:
        """Whether the path is shared, and has no link on the way."""
        if paths.stays_local(path) or not paths.is_safe(path):
            return False
        full = os.path.join(os.path.realpath(self.folder), path)
        return os.path.realpath(full) == os.path.normpath(full)


def read_settings(folder: str, env: dict[str, str] | None = None) -> list[GitSetting]:
    """Git's settings as they apply in a folder. Of two with one name, the later counts."""
    listed = os.fsdecode(git.run_bytes(folder, "config", "--list", "--show-scope", "-z", env=env)).split("\0")[:-1]
    settings = []
    for scope, entry in zip(listed[::2], listed[1::2], strict=True):
        name, has_value, value = entry.partition("\n")
        settings.append(GitSetting(scope, name, value if has_value else "true"))
    return settings
