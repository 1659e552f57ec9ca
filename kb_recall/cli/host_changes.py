"""What `setup`, `uninstall` and `sync-commands` have in common."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from kb_recall import hosts
from kb_recall.cli import terminal
from kb_recall.setup.host_files import COMMANDS, HostChanges
from kb_recall.setup.site import Site, all_sites
from kb_recall.store.home import Home
from kb_recall.store.registry import all_projects


def _known_hosts(names: list[str] | None) -> list[str]:
    chosen = [name.strip().lower() for listed in names or () for name in listed.split(",")]
    if not set(chosen) <= set(hosts.NAMES):
        raise typer.BadParameter(f"the hosts are {', '.join(hosts.NAMES)}.")
    return chosen


Hosts = Annotated[
    list[str] | None,
    typer.Option("--host", "-p", metavar="NAME", callback=_known_hosts, help=f"Only these: {', '.join(hosts.NAMES)}."),
]


def sites_set_up(home: Home, names: list[str] | None) -> list[Site]:
    sites = all_sites(home, os.environ, all_projects(home))
    if names:
        return [site for site in sites if site.name in names]
    changes = HostChanges(home)
    return [site for site in sites if changes.is_set_up(site)]


def print_changes(
    sites: list[Site],
    changes: HostChanges,
    as_json: bool,
    *,
    first: Sequence[str] = (),
    steps: Sequence[str] = (),
    facts: dict[str, Any] | None = None,
) -> None:
    if as_json:
        changed = [{"host": each.host, "path": each.path, "what": each.what} for each in changes.planned]
        report = {"hosts": [site.name for site in sites], "changed": changed, "kept": changes.kept}
        terminal.print_json((facts or {}) | report | {"messages": first, "steps": steps})
        return
    for line in first:
        terminal.say(line)
    for site in sites:
        own = [change for change in changes.planned if change.host == site.name]
        terminal.say(f"{site.host.title}{'' if own else ': nothing to change'}", bold=bool(own))
        for change in own:
            if change.what != COMMANDS:
                terminal.say(f"  {short_path(change.path)}: {change.what}")
        if commands := [change.path for change in own if change.what == COMMANDS]:
            terminal.say(
                f"  {short_path(os.path.commonpath(commands))}: commands, such as {site.host.command_prefix}save"
            )
    for path in changes.kept:
        terminal.say(f"Kept {short_path(path)}, which you have edited. Delete it to give up your version.")
    if steps:
        terminal.say("Next", bold=True)
        terminal.say("\n".join(f"  {step}" for step in steps))


def short_path(path: str) -> str:
    user_home = os.path.join(os.path.expanduser("~"), "")
    return os.path.join("~", path.removeprefix(user_home)) if path.startswith(user_home) else path
