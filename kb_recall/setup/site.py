"""What one host's files should hold on this machine. The host's own module fills it in, as an `Installer`."""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

from kb_recall import bundled, hosts
from kb_recall.errors import RefusedError
from kb_recall.hosts.installer import CommandForms, InstalledHook
from kb_recall.hosts.payload import JsonObject, at
from kb_recall.setup import hook_commands, jsonc, parts, slash_commands
from kb_recall.setup.parts import Part
from kb_recall.setup.settings_file import SettingsFile
from kb_recall.store.home import DEFAULT_PATH, Home
from kb_recall.store.project import Project


class Site:
    """Paths are given from the host's folder."""

    def __init__(self, name: str, home: Home, environment: Mapping[str, str], projects: Sequence[str]) -> None:
        self.name = name
        self.home = home
        self.environment = environment
        self.projects = projects
        self.host = hosts.HOSTS[name]
        self.folder = self.host.folder(environment)
        self.uses_powershell = sys.platform == "win32" and not self.host.has_bash_on_windows
        self.slash_commands: Sequence[CommandForms] = slash_commands.shipped()
        self.shared_files: dict[str, list[Part]] = {}  # with the person and other tools
        self.files: dict[str, str] = {}  # wholly ours, as are commands
        self.commands: dict[str, str] = {}
        self._variables = {}
        # An agent started from a dock or a menu does not have the shell's variables.
        if home.path != os.path.abspath(os.path.expanduser(DEFAULT_PATH)):
            self._variables["RECALL_HOME"] = home.path
        self.host.install(self)

    def is_found(self) -> bool:
        return os.path.isdir(self.folder) or any(shutil.which(program) for program in self.host.programs)

    def is_left_to_plugin(self) -> bool:
        """Whether setup only has to allow the tools. The plugin gives way to hooks that setup has installed before."""
        if sys.platform == "win32" or self._variables:
            return False  # the plugin's server needs `sh`, and it cannot carry a variable
        with suppress(RefusedError):  # a file that we only read
            return self.host.loads_plugin(self) and not self.installed_hooks()
        return False

    def has_hooks_and_server(self) -> bool:
        """In whatever form."""
        installed_events = {hook.event for hook in self.installed_hooks()}
        return installed_events >= self._hooked_events and bool(self.installed_server())

    def hook_command(self, event: str = "") -> str:
        arguments = [self.name, event] if event else [self.name]
        if self.uses_powershell:
            return hook_commands.for_powershell(arguments, self._variables)
        if sys.platform == "win32":
            return hook_commands.plain(arguments, self._variables)
        return hook_commands.relaying(arguments, self._variables)

    def hooks(self, path: str, entries: dict[str, list[JsonObject]], *, version: int = 0) -> None:
        self._hooks_path = path
        self._hooked_events = set(entries)
        self._add(path, parts.Hooks(entries, version))

    def server(self, path: str, fields: JsonObject, *, table: str = "mcpServers", result_chars: int = 0) -> None:
        variables = dict(self._variables)
        if result_chars:
            variables["RECALL_RESULT_CHARS"] = str(result_chars)
        entry = fields | {"command": bundled.executable("recall-server"), "args": [], "env": variables}
        self._server_path = path
        self._server_table = table
        self._add(path, parts.Server(table, entry))

    def permission(self, path: str, keys: Sequence[str], item: object) -> None:
        self._add(path, parts.Permission(keys, item))

    def file(self, path: str, text: str) -> None:
        self.files[self.path(path)] = text

    def command(self, path: str, text: str) -> None:
        self.commands[self.path(path)] = text

    def _add(self, path: str, part: Part) -> None:
        self.shared_files.setdefault(self.path(path), []).append(part)

    def path(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.folder, path))

    def settings(self, path: str) -> JsonObject:
        return SettingsFile.read(self.path(path)).value()

    def installed_hooks(self) -> list[InstalledHook]:
        return parts.our_hooks(self.settings(self._hooks_path))

    def installed_server(self) -> object:
        return at(self.settings(self._server_path), self._server_table, "recall")

    def advice_on_comments(self, path: str) -> str:
        if not jsonc.has_comments(SettingsFile.read(self.path(path)).text or ""):
            return ""
        return f"Take the comments out of {self.path(path)}. {self.host.title} ignores a file with any."

    def advice_on_switch(self, path: str, keys: Sequence[str], *, off: bool) -> str:
        if at(self.settings(path), *keys) is not off:
            return ""
        return f"Hooks are turned off. Remove {'.'.join(keys)} from {self.path(path)}."


def all_sites(home: Home, environment: Mapping[str, str], projects: Sequence[Project]) -> list[Site]:
    """Every host's, with Claude Code's first."""
    paths = list(dict.fromkeys(project.path for project in projects if os.path.isdir(project.path)))
    return [Site(name, home, environment, paths) for name in hosts.NAMES]
