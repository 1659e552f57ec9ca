"""Where a file comes from: its project, the name that notes cite it by, and whether it is one person's."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple

from kb_recall import git
from kb_recall.importers.item import Scope
from kb_recall.importers.source_document import comparable
from kb_recall.index.provenance import AUTO_MEMORY_PREFIX
from kb_recall.store import claude_folders
from kb_recall.store.checkout import Checkout
from kb_recall.store.project import Project

AUTO_MEMORY = re.compile(r"/\.claude[^/]*/(?:projects/[^/]+/memory|agent-memory-local)/.+\.md$")
TOOL_FOLDERS = frozenset(
    {
        ".agentsmesh",
        ".claude",
        ".clinerules",
        ".cursor",
        ".github",
        ".kiro",
        ".learnings",
        ".memory",
        ".mulch",
        ".serena",
        ".windsurf",
        "memory-bank",
    }
)
_USER_FOLDERS = (".codex", ".copilot", ".cursor", ".gemini", ".kiro", ".serena")
_TRACKED_UNMERGED_OR_NEW = ("H", "M", "?")  # the tags of `git ls-files -v`
_INSTRUCTIONS_NAME = re.compile(r"/(?:claude|agents|gemini)\.md$")
_LOCAL_NAME = re.compile(r"\.(?:local|override)\.[^/]*$")


class Privacy(NamedTuple):
    """Why a file is one person's, and which of their KBs it goes to."""

    scope: Scope
    reason: str


class Audience(NamedTuple):
    """The team that an import is for."""

    project: Project
    takes_outside_files: bool = False


def root_of(folder: str, user_home: str, project: Project | None = None) -> str:
    """The project or repository that holds `folder`, else the folder that holds its tool's folder, else itself."""
    if project and project.root != user_home and is_inside(os.path.join(folder, "file"), project.root):
        checkout = Checkout.around(folder)
        is_in_another_worktree = checkout and checkout.main_root == project.path and checkout.root != project.root
        if not is_in_another_worktree:
            return project.root
    ancestors = [Path(folder), *Path(folder).parents]
    for ancestor in ancestors:
        if os.path.exists(ancestor / ".git") and ancestor != Path(user_home):  # a home may be a dotfiles repository
            return str(ancestor)
    for ancestor in ancestors:
        if ancestor.name.lower() in TOOL_FOLDERS:
            return str(ancestor.parent)
    return folder


def is_inside(path: str, folder: str) -> bool:
    return os.path.normcase(path).startswith(os.path.normcase(os.path.join(folder, "")))


def _files_shared_by_git(root: str) -> set[str] | None:
    """What `git add` would take: not what is ignored, nor a file whose local edits git was told to overlook."""
    try:
        listed = git.run_bytes(root, "ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard", timeout=60)
    except git.GitError:
        return None
    shared = set()
    for entry in os.fsdecode(listed).split("\0"):
        tag, _, name = entry.partition(" ")
        if tag in _TRACKED_UNMERGED_OR_NEW:
            shared.add(os.path.normcase(os.path.join(root, name)))
    return shared


def _user_folders(root: str, user_home: str) -> set[str]:
    """Where agents keep what is one person's for every project."""
    folders = [claude_folders.of_settings(user_home), *(os.path.join(user_home, name) for name in _USER_FOLDERS)]
    if os.path.isdir(os.path.join(root, ".claude", "projects")):  # a copy of someone's home
        folders.append(os.path.join(root, ".claude"))
    # Agents keep worktrees in their own folders, and those are projects like any other.
    if os.path.exists(os.path.join(root, ".git")):
        folders = [folder for folder in folders if not is_inside(root, folder)]
    return {*folders, *map(os.path.realpath, folders)}


class Origins:
    """Names and scopes for the files of one import."""

    def __init__(self, folder: str, user_home: str, audience: Audience | None = None) -> None:
        self._audience = audience
        self._shared_files: dict[str, set[str] | None] = {}  # by checkout; None if git failed
        self.root = root_of(folder, user_home, audience.project if audience else None)
        self._real_root = os.path.realpath(self.root)
        self._homes = {user_home, os.path.realpath(user_home)}
        self._user_folders = _user_folders(self.root, user_home)

    def source(self, path: str) -> str:
        is_auto_memory = AUTO_MEMORY.search(comparable(path)) and "/agent-memory-local/" not in comparable(path)
        if is_auto_memory:  # its folder's name spells out an absolute path
            name = AUTO_MEMORY_PREFIX + os.path.basename(path)
        elif is_inside(path, self.root):
            name = os.path.relpath(path, self.root)
        else:
            name = os.path.basename(path)
        return os.fsencode(name).decode(errors="replace").replace(os.sep, "/")

    def privacy(self, path: str, real: str) -> Privacy | None:
        """None for a file that the team may have. A link is as private as what it points to."""
        if privacy := self._privacy_by_place(path) or self._privacy_by_place(real):
            return privacy
        if not self.holds(real):
            return Privacy("personal", "a link to a file elsewhere")
        if self._audience and (reason := self._why_not_for(self._audience, real)):
            return Privacy("personal", reason)
        return None

    def _privacy_by_place(self, path: str) -> Privacy | None:
        name = comparable(path)
        if AUTO_MEMORY.search(name) or _LOCAL_NAME.search(name):
            return Privacy("personal", "a personal file")
        is_at_home = os.path.dirname(path) in self._homes and _INSTRUCTIONS_NAME.search(name)
        if is_at_home or any(is_inside(path, folder) for folder in self._user_folders):
            return Privacy("global", "your own, for every project")
        return None

    def _why_not_for(self, audience: Audience, real: str) -> str:
        if not audience.takes_outside_files and not audience.project.relative(real, os.sep):
            return "outside this project"
        checkout = Checkout.around(os.path.dirname(real))
        if not checkout:
            return ""
        if checkout.root not in self._shared_files:
            self._shared_files[checkout.root] = _files_shared_by_git(checkout.root)
        shared = self._shared_files[checkout.root]
        if shared is None:
            return "git could not say whether it is ignored"
        if os.path.normcase(real) not in shared:
            return "git does not share it"
        is_nested = is_inside(checkout.root, audience.project.root) and not checkout.is_submodule
        if is_nested and checkout.main_root != audience.project.path:
            return "in a repository of its own"
        return ""

    def holds(self, real: str) -> bool:
        return is_inside(real, self._real_root)
