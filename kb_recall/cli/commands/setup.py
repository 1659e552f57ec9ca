"""`recall setup`."""

from __future__ import annotations

import difflib
import os
import shlex
from typing import Annotated

import typer

from kb_recall.cli import history_access, joining_at_setup, terminal
from kb_recall.cli.host_changes import Hosts, print_changes, short_path
from kb_recall.cli.joining_at_setup import Joining
from kb_recall.cli.remotes import AutoSync
from kb_recall.cli.terminal import Json, Yes
from kb_recall.importers import discovery, instructions
from kb_recall.setup import agents, old_checkout_files, stores
from kb_recall.setup.site import Site, all_sites
from kb_recall.store import files, registration
from kb_recall.store.home import Home
from kb_recall.store.project import Project
from kb_recall.store.registry import all_projects

MOST_IMPORTS_NAMED = 5
MOST_LOOK_ALIKES_NAMED = 3


def run(
    host: Hosts = None,
    semantic: Annotated[bool, typer.Option("--semantic", help="Download a model, to search by meaning too.")] = False,
    model: Annotated[str, typer.Option(metavar="FOLDER", help="Use the embedding model in this folder.")] = "",
    same_as: Annotated[
        str, typer.Option(metavar="PROJECT", help="Use this project's KB, though the address or history differs.")
    ] = "",
    auto_sync: AutoSync = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Register this project, add recall to the installed agents, and join the team's KB. Safe to repeat."""
    home = Home.from_environment()
    expected = stores.expected_project(home, os.getcwd())
    projects = all_projects(home)
    if expected:
        projects.append(expected)
    lines = []
    sites = _chosen_sites(home, projects, host)
    if not sites:
        sites = all_sites(home, os.environ, projects)[:1]
        lines.append("No agent was found, so Claude Code is set up. `--host NAME` chooses another.")
    agents.plan(home, sites)  # refuses before anything is asked or changed
    _agree_to_convert_shared(projects, yes)
    if semantic or model:
        from kb_recall.search.model_install import install_model

        lines.append(install_model(home, model))

    with files.locked(home.lock_path):
        project = registration.register(home, os.getcwd(), same_as) if expected else None
        is_new = project is not None and not os.path.exists(project.folder)
        prepared = stores.prepare(home, project)
        changes, steps = agents.install(home, sites)

    for store in prepared:
        terminal.warn_of_problems(store.opened)
    lines += _lines_about_stores(project, prepared)
    lines += history_access.lines_for_setup(home, project)
    joining = Joining()
    if project:
        own = next(store.opened for store in prepared if store.opened.project is project)
        joining = joining_at_setup.offer(own, auto_sync=auto_sync, yes=yes, as_json=as_json)
    if joining.step:
        steps.append(joining.step)
    if project and is_new:
        steps += _steps_for_look_alikes(project)
    steps += _offer_to_remove_old_instructions(home, may_ask=not as_json)
    importable = _importable(project) if project else []
    steps += _steps_to_import(importable)
    facts = _facts_for_json(project, prepared, importable) | {"team": joining.as_json()}
    print_changes(sites, changes, as_json, first=lines, steps=steps, facts=facts)


def _facts_for_json(
    project: Project | None, prepared: list[stores.PreparedStore], importable: list[str]
) -> dict[str, object]:
    return {
        "project": project.name if project else None,
        "store": project.folder if project else None,
        "upgraded": {store.opened.project.name: store.converted for store in prepared if store.converted},
        "importable": importable,
    }


def _chosen_sites(home: Home, projects: list[Project], names: list[str] | None) -> list[Site]:
    sites = all_sites(home, os.environ, projects)
    if names:
        return [site for site in sites if site.name in names]
    return [site for site in sites if site.is_found()]


def _agree_to_convert_shared(projects: list[Project], yes: bool) -> None:
    if shared := stores.old_and_shared(projects):
        terminal.warn(
            f"{', '.join(shared)} is shared through git. Your teammates must upgrade too: "
            "kb-recall 0.3.0 cannot use a converted KB, and features.md will no longer be tracked."
        )
        terminal.agree("Upgrade now?", yes)


def _lines_about_stores(project: Project | None, prepared: list[stores.PreparedStore]) -> list[str]:
    if project:
        lines = [f"Project {project.name}: its notes are kept in {short_path(project.folder)}"]
    else:
        lines = ["This folder is not a project. Run `recall setup` in each repository that should have a KB."]
    for store in prepared:
        if store.converted:
            upgraded = store.opened.project
            lines.append(
                f"Upgraded {len(store.converted)} of {upgraded.name}'s KBs from kb-recall 0.3.0. "
                f"The old files are in {short_path(upgraded.before_upgrade)}"
            )
    return lines


def _steps_for_look_alikes(project: Project) -> list[str]:
    return [
        f"If this is the project {name}, moved or renamed, keep its notes: recall setup --same-as {_typed(name)}"
        for name in registration.look_alikes(project)[:MOST_LOOK_ALIKES_NAMED]
    ]


def _steps_to_import(paths: list[str]) -> list[str]:
    steps = [f"To bring in what you already have: recall import {_typed(path)}" for path in paths[:MOST_IMPORTS_NAMED]]
    if len(paths) > MOST_IMPORTS_NAMED:
        steps.append(f"`recall import .` finds {len(paths) - MOST_IMPORTS_NAMED} more.")
    return steps


def _offer_to_remove_old_instructions(home: Home, *, may_ask: bool) -> list[str]:
    """Returns a step for each block that stays."""
    steps = []
    for project in all_projects(home):
        for old in old_checkout_files.old_instructions(project):
            if may_ask and _agrees_to_remove(old):
                old.remove_block()
                continue
            path = short_path(old.file.path)
            step = f"Remove kb-recall 0.3.0's outdated section, Feature Knowledge Bases, from {path}"
            if old.without_block() is not None:
                step += ", or run `recall setup` in a terminal, which offers to"
            steps.append(f"{step}.")
    return steps


def _agrees_to_remove(old: old_checkout_files.OldInstructions) -> bool:
    theirs = old.without_block()
    if theirs is None or not terminal.has_terminal():
        return False
    path = short_path(old.file.path)
    diff = difflib.unified_diff(old.file.text.splitlines(), theirs.splitlines(), path, path, lineterm="")
    terminal.print_diff("\n".join(diff))
    return terminal.accepts_offer(f"Remove kb-recall 0.3.0's instructions from {path}? They are out of date.")


def _importable(project: Project) -> list[str]:
    found = discovery.discover(project.root, os.path.expanduser("~"))
    return [path for path in found if not instructions.is_loaded_by_agents(path)]


def _typed(path: str) -> str:
    return shlex.quote(path.removeprefix(os.path.join(os.getcwd(), "")))
