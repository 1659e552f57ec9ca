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
        report = dict(facts or {})
        report["hosts"] = [site.name for site in sites]
        report["changed"] = [{"host": each.host, "path": each.path, "what": each.what} for each in changes.planned]
        report["kept"] = changes.kept
        report["messages"] = first
        report["steps"] = steps
        terminal.print_json(report)
        return
    for line in first:
        terminal.say(line)
    for site in sites:
        _print_site(site, changes)
    for path in changes.kept:
        terminal.say(f"Kept {short_path(path)}, which you have edited. Delete it to give up your version.")
    if steps:
        terminal.say("Next", bold=True)
        terminal.say("\n".join(f"  {step}" for step in steps))


def _print_site(site: Site, changes: HostChanges) -> None:
    """A line for each changed file, but one for all the slash commands."""
    own = [change for change in changes.planned if change.host == site.name]
    if not own:
        terminal.say(f"{site.host.title}: nothing to change", bold=False)
        return
    terminal.say(site.host.title, bold=True)
    command_files = []
    for change in own:
        if change.what == COMMANDS:
            command_files.append(change.path)
        else:
            terminal.say(f"  {short_path(change.path)}: {change.what}")
    if command_files:
        folder = short_path(os.path.commonpath(command_files))
        terminal.say(f"  {folder}: commands, such as {site.host.command_prefix}save")


def short_path(path: str) -> str:
    user_home = os.path.join(os.path.expanduser("~"), "")
    return os.path.join("~", path.removeprefix(user_home)) if path.startswith(user_home) else path
