"""Setup's work in the agents: what to change, and what is then left to the person."""

from contextlib import suppress
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.setup import old_checkout_files
from kb_recall.setup.host_files import COMMANDS, HostChanges
from kb_recall.setup.site import Site
from kb_recall.store.home import Home


class Installed(NamedTuple):
    changes: HostChanges
    steps: list[str]  # for the person


def plan(home: Home, sites: list[Site]) -> Installed:
    """Changes nothing. Refuses if any file is invalid or read-only."""
    changes = HostChanges(home)
    steps = []
    for site in sites:
        changes.install(site)
        if site.name == "copilot":
            for checkout in site.projects:
                steps += old_checkout_files.remove_copilot_entries(changes, site, checkout)
    return Installed(changes, steps)


def install(home: Home, sites: list[Site]) -> Installed:
    changes, steps = plan(home, sites)
    changes.make()
    changed_hosts = {change.host for change in changes.planned if change.what != COMMANDS}
    for site in sites:
        if site.name in changed_hosts:
            steps += site.host.steps_left
    for site in sites:
        with suppress(RefusedError):  # a file that we only read; `recall doctor` names it
            obstacle = site.host.obstacle(site)
            if obstacle and obstacle not in steps:
                steps.append(obstacle)
    if changed_hosts:
        steps.append("Restart any agent that is running.")
    return Installed(changes, steps)
