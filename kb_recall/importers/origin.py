"""Where a file comes from: its project, the name that notes cite it by, and whether it is one person's."""

from __future__ import annotations

import os
import re
from pathlib import Path

from kb_recall.importers.document import comparable
from kb_recall.importers.item import Scope

AUTO_MEMORY = re.compile(r"/\.claude[^/]*/(?:projects/[^/]+/memory|agent-memory-local)/.+\.md$")
TOOL_FOLDERS = frozenset({".agentsmesh", ".claude", ".clinerules", ".cursor", ".github", ".memory", "memory-bank"})
_USER_FOLDERS = (".codex", ".copilot", ".cursor", ".gemini")
_LOCAL_NAME = re.compile(r"\.(?:local|override)\.[^/]*$")


def claude_folder(user_home: str) -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join(user_home, ".claude")


def root_of(folder: str, user_home: str) -> str:
    """The repository that holds `folder`, else the folder that holds its tool's folder, else itself."""
    ancestors = [Path(folder), *Path(folder).parents]
    for ancestor in ancestors:
        if os.path.exists(ancestor / ".git") and ancestor != Path(user_home):  # a home may be a dotfiles repository
            return str(ancestor)
    return next((str(each.parent) for each in ancestors if each.name.lower() in TOOL_FOLDERS), folder)


def is_inside(path: str, folder: str) -> bool:
    return os.path.normcase(path).startswith(os.path.normcase(os.path.join(folder, "")))


class Origins:
    """Names and scopes for the files of one import."""

    def __init__(self, folder: str, user_home: str) -> None:
        self.root = root_of(folder, user_home)
        self._real_root = os.path.realpath(self.root)
        self._homes = {user_home, os.path.realpath(user_home)}
        own = [claude_folder(user_home), *(os.path.join(user_home, name) for name in _USER_FOLDERS)]
        if os.path.isdir(os.path.join(self.root, ".claude", "projects")):  # a copy of someone's home
            own.append(os.path.join(self.root, ".claude"))
        # Agents keep worktrees in their own folders, and those are projects like any other.
        is_checkout = os.path.exists(os.path.join(self.root, ".git"))
        own = [each for each in own if not (is_checkout and is_inside(self.root, each))]
        self._user_folders = {*own, *map(os.path.realpath, own)}

    def source(self, path: str) -> str:
        if AUTO_MEMORY.search(comparable(path)):  # its folder's name spells out an absolute path
            name = f"claude-memory/{os.path.basename(path)}"
        else:
            name = os.path.relpath(path, self.root) if is_inside(path, self.root) else os.path.basename(path)
        return os.fsencode(name).decode(errors="replace").replace(os.sep, "/")

    def private_scope(self, path: str, real: str) -> Scope | None:
        """A link is as private as what it points to."""
        for each in (path, real):
            if AUTO_MEMORY.search(comparable(each)) or _LOCAL_NAME.search(comparable(each)):
                return "personal"
            if any(is_inside(each, folder) for folder in self._user_folders):
                return "global"
            if os.path.dirname(each) in self._homes and re.search(r"/(?:claude|agents|gemini)\.md$", comparable(each)):
                return "global"
        return None if self.holds(real) else "personal"

    def holds(self, real: str) -> bool:
        return is_inside(real, self._real_root)
