"""`recall setup`."""

from __future__ import annotations

import difflib
import os
import shlex
from contextlib import suppress
from typing import Annotated

import typer

from kb_recall.changes import feature_list
from kb_recall.cli import terminal
from kb_recall.cli.host_changes import Hosts, print_changes, short_path
from kb_recall.cli.terminal import Json, Yes
from kb_recall.errors import RefusedError
from kb_recall.importers import discovery
from kb_recall.index.database import Index
from kb_recall.setup import migration, old_checkout_files
from kb_recall.setup.host_files import COMMANDS, Changes
from kb_recall.setup.site import Site, all_sites
from kb_recall.store import files, git_setup, registration, repository
from kb_recall.store.checkout import Checkout, ancestors
from kb_recall.store.home import Home, real_path
from kb_recall.store.project import Project, all_projects, find_project, unused_name

MOST_IMPORTS_NAMED = 5


def run(
    host: Hosts = None,
    semantic: Annotated[bool, typer.Option("--semantic", help="Download a model, to search by meaning too.")] = False,
    model: Annotated[str, typer.Option(metavar="FOLDER", help="Use the embedding model in this folder.")] = "",
    same_as: Annotated[
        str, typer.Option(metavar="PROJECT", help="Use this project's KB, though the address or history differs.")
    ] = "",
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Register this project, and add recall to the agents that are installed. Safe to repeat."""
    home, cwd = Home.from_environment(), os.getcwd()
    expected = _expected_project(home, cwd)
    known = [*all_projects(home), *filter(None, [expected])]
    every = all_sites(home, os.environ, known)
    found = [site for site in every if (site.name in host if host else site.is_found())]
    sites = found or every[:1]
    _plan(home, sites)  # refuses before anything is asked or changed
    if shared := sorted({each.folder for each in known if _is_old(each) and repository.has_remote(each)}):
        terminal.warn(
            f"{', '.join(shared)} is shared through git. Your teammates must upgrade too: "
            "kb-recall 0.3.0 cannot use a converted KB, and features.md will no longer be tracked."
        )
        terminal.agree("Upgrade now?", yes)
    lines = [] if found else ["No agent was found, so Claude Code is set up. `--host NAME` chooses another."]
    if semantic or model:
        from kb_recall.search.model_install import install_model

        lines.append(install_model(home, model))
    with files.locked(home.lock_path):
        project = registration.register(home, cwd, same_as) if expected else None
        is_new = bool(project and not os.path.exists(project.folder))
        upgraded = _prepare_stores(home, project, lines)
        changes, steps = _plan(home, sites)
        changes.make()
    changed = {change.host for change in changes.planned if change.what != COMMANDS}
    steps += [step for site in sites if site.name in changed for step in site.host.steps_left]
    for site in sites:
        with suppress(RefusedError):  # a file that we only read; `recall doctor` names it
            steps += {site.host.obstacle(site)} - {"", *steps}
    steps += ["Restart any agent that is running."] * bool(changed)
    if project and is_new:
        steps += [
            f"If this is the project {name}, moved or renamed, keep its notes: recall setup --same-as {_typed(name)}"
            for name in registration.look_alikes(project)[:3]
        ]
    steps += _offer_to_remove_old_instructions(home, may_ask=not as_json)
    importable = _importable(project) if project else []
    steps += [
        f"To bring in what you already have: recall import {_typed(path)}" for path in importable[:MOST_IMPORTS_NAMED]
    ]
    if len(importable) > MOST_IMPORTS_NAMED:
        steps.append(f"`recall import .` finds {len(importable) - MOST_IMPORTS_NAMED} more.")
    facts = {"project": project and project.name, "store": project and project.folder, "upgraded": upgraded}
    print_changes(sites, changes, as_json, first=lines, steps=steps, facts=facts | {"importable": importable})


def _expected_project(home: Home, cwd: str) -> Project | None:
    """What registering will most likely give. None for a folder so high that it would take in every other."""
    folder = os.path.realpath(cwd)
    checkout = Checkout.around(folder)
    path = checkout.main_root if checkout else folder
    if path in ancestors(real_path("~")) or real_path(home.path) in ancestors(folder):
        return None
    known = find_project(home, cwd)
    if known and not (checkout and known.root != checkout.root):
        known.manifest()  # refuses a format that we do not know
        return known
    return Project(home, unused_name(path, []), path)


def _is_old(project: Project) -> bool:
    try:
        return repository.needs_upgrade(project)
    except RefusedError:
        return False  # another project's store in an unknown format is left alone


def _plan(home: Home, sites: list[Site]) -> tuple[Changes, list[str]]:
    changes, steps = Changes(home), []
    for site in sites:
        changes.install(site)
        for checkout in site.projects if site.name == "copilot" else ():
            steps += old_checkout_files.remove_copilot_entries(changes, site, checkout)
    return changes, steps


def _prepare_stores(home: Home, project: Project | None, lines: list[str]) -> dict[str, list[str]]:
    """Make this project's store and upgrade every old one. Returns the features converted, by project."""
    if project:
        lines.append(f"Project {project.name}: its notes are kept in {short_path(project.folder)}")
    else:
        lines.append("This folder is not a project. Run `recall setup` in each repository that should have a KB.")
    stores = {each.name: each for each in [*filter(_is_old, all_projects(home)), *filter(None, [project])]}
    upgraded = {}
    for each in all_projects(home):
        git_setup.complete(each)
    for name, each in stores.items():
        if slugs := migration.convert_store(each):
            upgraded[name] = slugs
            backup = short_path(each.before_upgrade)
            lines.append(f"Upgraded {len(slugs)} of {name}'s KBs from kb-recall 0.3.0. The old files are in {backup}")
        index = Index(each)
        index.refresh()  # now, since the first hook has no time for a large store
        feature_list.rewrite(index)
        terminal.warn_of_problems(index)
    return upgraded


def _offer_to_remove_old_instructions(home: Home, *, may_ask: bool) -> list[str]:
    """Returns a step for each block that stays."""
    steps = []
    for old in [old for project in all_projects(home) for old in old_checkout_files.old_instructions(project)]:
        path, theirs = short_path(old.file.path), old.without_block()
        if theirs is not None and may_ask and terminal.has_terminal():
            diff = difflib.unified_diff(old.file.text.splitlines(), theirs.splitlines(), path, path, lineterm="")
            terminal.print_diff("\n".join(diff))
            if terminal.accepts_offer(f"Remove kb-recall 0.3.0's instructions from {path}? They are out of date."):
                old.remove_block()
                continue
        offer = "" if theirs is None else ", or run `recall setup` in a terminal, which offers to"
        steps.append(f"Remove kb-recall 0.3.0's outdated section, Feature Knowledge Bases, from {path}{offer}.")
    return steps


def _importable(project: Project) -> list[str]:
    old = [each.file.path for each in old_checkout_files.old_instructions(project)]
    return [path for path in discovery.discover(project.root, os.path.expanduser("~")) if path not in old]


def _typed(path: str) -> str:
    return shlex.quote(path.removeprefix(os.path.join(os.getcwd(), "")))
