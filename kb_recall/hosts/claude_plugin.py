"""Whether Claude Code loads our plugin, which gives the hooks, server and commands that setup would write."""

from contextlib import suppress

from kb_recall.errors import RefusedError
from kb_recall.hosts.installer import Installer
from kb_recall.hosts.payload import at, items, text

PLUGIN_ID = "recall@kb-recall"
SERVER = "mcp__plugin_recall_recall"  # as permission rules and tools' names spell it


def allow_tools(installer: Installer) -> None:
    """Where the plugin is installed. A rule that has outlived it is ours too, for `uninstall` to remove."""
    keys = ["permissions", "allow"]
    with suppress(RefusedError):  # setup names a broken file when it comes to change it
        if _installations(installer) or SERVER in items(installer.settings("settings.json"), *keys):
            installer.permission("settings.json", keys, SERVER)


def is_loaded_everywhere(installer: Installer) -> bool:
    """A project's settings enable it only in that very folder, and only on the branches that have them."""
    is_installed_for_user = any(text(installation, "scope") == "user" for installation in _installations(installer))
    return is_installed_for_user and at(installer.settings("settings.json"), "enabledPlugins", PLUGIN_ID) is True


def advice_on_removal(installer: Installer) -> str:
    with suppress(RefusedError):
        if _installations(installer):
            return (
                f"The plugin goes on giving Claude Code your notes. To stop that: claude plugin uninstall {PLUGIN_ID}"
            )
    return ""


def _installations(installer: Installer) -> list[object]:
    return items(installer.settings("plugins/installed_plugins.json"), "plugins", PLUGIN_ID)
