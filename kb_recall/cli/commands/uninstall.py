"""`recall uninstall`."""

from __future__ import annotations

from kb_recall.cli import terminal
from kb_recall.cli.host_changes import Hosts, print_changes, short_path, sites_set_up
from kb_recall.cli.terminal import Json, Yes
from kb_recall.setup.host_files import HostChanges
from kb_recall.store import files
from kb_recall.store.home import Home


def run(host: Hosts = None, yes: Yes = False, as_json: Json = False) -> None:
    """Take recall out of the agents' settings. Your notes stay."""
    home = Home.from_environment()
    sites = sites_set_up(home, host)
    if sites:
        terminal.agree(f"Take recall out of {', '.join(site.host.title for site in sites)}?", yes)
    with files.locked(home.lock_path):
        changes = HostChanges(home)
        for site in sites:
            changes.uninstall(site)
        changes.make()
    notes = f"Your notes stay in {short_path(home.path)}."
    if changes.planned:
        notes = f"Removed from these files. {notes}"
    steps = [step for site in sites if (step := site.host.left_after_uninstall(site))]
    print_changes(sites, changes, as_json, first=[notes], steps=steps)
