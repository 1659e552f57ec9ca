"""Whether Claude Code loads our plugin, which gives the hooks, server and commands that setup would write."""

import os
from contextlib import suppress

from kb_recall.errors import RefusedError
from kb_recall.hosts.installer import Installer
from kb_recall.hosts.payload import fields, items, text

PLUGIN_ID = "recall@kb-recall"
SERVER = "mcp__plugin_recall_recall"  # as permission rules and tools' names spell it


def allow_tools(installer: Installer) -> None:
    """Where the plugin is installed. A rule that has outlived it is ours too, for `uninstall` to remove."""
    keys = ["permissions", "allow"]
    with suppress(RefusedError):  # setup names a broken file when it comes to change it
        if _installations(installer) or SERVER in items(installer.settings("settings.json"), *keys):
            installer.permission("settings.json", keys, SERVER)


def is_loaded_in_every_project(installer: Installer) -> bool:
    """A team may enable it in a project's settings, but each person still has to install it."""
    installed_for = {text(installation, "projectPath") for installation in _installations(installer)}
    is_installed_for_all = "" in installed_for
    if not installer.projects:
        return is_installed_for_all and _is_enabled_by(installer, ["settings.json"])
    for project in installer.projects:
        if not (is_installed_for_all or project in installed_for):
            return False
        project_settings = [os.path.join(project, ".claude", name) for name in ("settings.local.json", "settings.json")]
        if not _is_enabled_by(installer, [*project_settings, "settings.json"]):
            return False
    return True


def _installations(installer: Installer) -> list[object]:
    return items(installer.settings("plugins/installed_plugins.json"), "plugins", PLUGIN_ID)


def _is_enabled_by(installer: Installer, paths: list[str]) -> bool:
    """The first file that names the plugin decides."""
    for path in paths:
        switches = fields(installer.settings(path), "enabledPlugins")
        if PLUGIN_ID in switches:
            return switches[PLUGIN_ID] is True
    return False
