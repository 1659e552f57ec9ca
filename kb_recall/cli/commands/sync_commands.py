"""`recall sync-commands`."""

from __future__ import annotations

from kb_recall.cli.host_changes import Hosts, print_changes, sites_set_up
from kb_recall.cli.terminal import Json
from kb_recall.errors import RefusedError
from kb_recall.setup.host_files import HostChanges
from kb_recall.store import files
from kb_recall.store.home import Home


def run(host: Hosts = None, as_json: Json = False) -> None:
    """Bring the slash commands up to date. One that you have edited is kept."""
    home = Home.from_environment()
    if not (sites := sites_set_up(home, host)):
        raise RefusedError("recall is set up in no agent. Run `recall setup` first.")
    with files.locked(home.lock_path):
        changes = HostChanges(home)
        for site in sites:
            changes.install_commands(site)
        changes.make()
    print_changes(sites, changes, as_json)
