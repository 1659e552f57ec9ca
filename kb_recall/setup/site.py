"""What one host's files should hold on this machine. The host's own module fills it in."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence

from kb_recall import bundled, hosts
from kb_recall.hosts.protocol import at
from kb_recall.setup import jsonc, parts, slash_commands
from kb_recall.setup.parts import Part, Value
from kb_recall.setup.settings_file import Document
from kb_recall.store.home import DEFAULT_PATH, Home
from kb_recall.store.project import Project


class Site:
    """Paths are given from the host's folder."""

    def __init__(self, name: str, home: Home, environment: Mapping[str, str], projects: Sequence[str]) -> None:
        self.name, self.home, self.environment, self.projects = name, home, environment, projects
        self.host = hosts.named(name)
        self.folder = self.host.folder(environment)
        self.uses_powershell = sys.platform == "win32" and not self.host.has_bash_on_windows
        self.slash_commands = slash_commands.shipped()
        self.documents: dict[str, list[Part]] = {}  # shared with the person and other tools
        self.files: dict[str, str] = {}  # wholly ours, as are commands
        self.commands: dict[str, str] = {}
        # An agent started from a dock or a menu does not have the shell's variables.
        is_default = home.path == os.path.abspath(os.path.expanduser(DEFAULT_PATH))
        self._variables = {} if is_default else {"RECALL_HOME": home.path}
        self.host.install(self)

    def is_found(self) -> bool:
        return os.path.isdir(self.folder) or any(map(shutil.which, self.host.programs))

    def hook_command(self, event: str = "") -> str:
        program = bundled.executable("recall").replace(os.sep, "/")  # Git Bash eats backslashes
        words = ["hook", self.name, *filter(None, [event])]
        if self.uses_powershell:
            variables = [f"$env:{name} = {_powershell_quoted(value)};" for name, value in self._variables.items()]
            return " ".join([*variables, "&", _powershell_quoted(program), *words])
        variables = [f"{name}={value}" for name, value in self._variables.items()]
        prefix = ["env", *variables] if variables else []
        plain = shlex.join([*prefix, program, *words])
        if sys.platform == "win32":
            return plain
        launcher = str(bundled.PACKAGE / "hook" / "launch.py")
        quick = shlex.join([*prefix, sys.executable, "-IS", launcher, *words[1:]])
        return f"{quick} || {plain}"

    def matcher(self, *tools: str) -> Value:
        return {"matcher": "|".join(tools)} if tools else {}

    def group(self, handler: Value, *tools: str) -> Value:
        return self.matcher(*tools) | {"hooks": [handler]}

    def hooks(self, path: str, entries: dict[str, list[Value]], *, version: int = 0) -> None:
        self._hooks_path = path
        self._add(path, parts.Hooks(entries, version))

    def server(self, path: str, fields: Value, *, table: str = "mcpServers", result_chars: int = 0) -> None:
        """`result_chars` is the host's cap on a tool's result, where that is under the server's default."""
        variables = self._variables | ({"RECALL_RESULT_CHARS": str(result_chars)} if result_chars else {})
        entry = fields | {"command": bundled.executable("recall-server"), "args": [], "env": variables}
        self._server_place = path, table
        self._add(path, parts.Server(table, entry))

    def permission(self, path: str, keys: Sequence[str], item: object) -> None:
        self._add(path, parts.Permission(keys, item))

    def file(self, path: str, text: str) -> None:
        self.files[self.path(path)] = text

    def command(self, path: str, text: str) -> None:
        self.commands[self.path(path)] = text

    def _add(self, path: str, part: Part) -> None:
        self.documents.setdefault(self.path(path), []).append(part)

    def path(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.folder, path))

    def settings(self, path: str) -> Value:
        return Document.read(self.path(path)).value()

    def installed_hooks(self) -> list[tuple[str, tuple[int, int], str]]:
        return list(parts.our_handlers(self.settings(self._hooks_path)))

    def installed_server(self) -> object:
        path, table = self._server_place
        return at(self.settings(path), table, "recall")

    def comments(self, path: str) -> str:
        """What to do if a file has comments, for a host that then ignores all of it."""
        has_comments = jsonc.has_comments(Document.read(self.path(path)).text or "")
        return f"Take the comments out of {self.path(path)}. {self.host.title} ignores a file with any." * has_comments

    def switch(self, path: str, keys: Sequence[str], *, off: bool) -> str:
        """What to do if the host's switch for all hooks has the value `off`."""
        is_off = at(self.settings(path), *keys) is off
        return f"Hooks are turned off. Remove {'.'.join(keys)} from {self.path(path)}." if is_off else ""


def _powershell_quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def all_sites(home: Home, environment: Mapping[str, str], projects: Sequence[Project]) -> list[Site]:
    """Every host's, with Claude Code's first."""
    paths = list(dict.fromkeys(project.path for project in projects if os.path.isdir(project.path)))
    return [Site(name, home, environment, paths) for name in hosts.NAMES]
