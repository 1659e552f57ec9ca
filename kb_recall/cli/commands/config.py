"""`recall config`."""

from __future__ import annotations

import os
from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.tables import print_table
from kb_recall.cli.terminal import Json
from kb_recall.errors import RefusedError
from kb_recall.history import consent
from kb_recall.store import config, history_files
from kb_recall.store.home import Home
from kb_recall.store.project import Project
from kb_recall.store.registry import find_project, require_project
from kb_recall.store.settings import PROJECT_SETTINGS, SETTINGS


def run(
    name: Annotated[str, typer.Argument(help="A setting. Default: list them all.")] = "",
    value: Annotated[str | None, typer.Argument(help="Its new value.")] = None,
    as_json: Json = False,
) -> None:
    """Show settings, or change one."""
    home = Home.from_environment()
    if not name:
        _print_all(home, as_json)
        return
    name = name.lower().replace("-", "_")
    if name in SETTINGS:
        if value is not None:
            config.change(home, name, value)
        current = home.setting(name)
        if name == "history" and value is not None:
            _follow_history_setting(home)
    elif name in PROJECT_SETTINGS:
        project = require_project(home, os.getcwd())
        if value is not None:
            if name == "auto_sync":
                _preview_if_turned_on(project, value, as_json)
            config.change_for(project, name, value)
        current = project.setting(name)
    else:
        raise RefusedError("There is no such setting. `recall config` lists them.")
    if as_json:
        terminal.print_json({name: current})
    else:
        terminal.say(f"{name} = {_as_typed(current)}")


def _follow_history_setting(home: Home) -> None:
    if home.setting("history"):
        consent.mark_told(home)  # whoever turns it on knows of it
    else:
        history_files.delete_all(home)


def _preview_if_turned_on(project: Project, value: str, as_json: bool) -> None:
    if project.is_shared and config.checked(project.home, "auto_sync", False, value):
        from kb_recall.cli import first_preview  # it brings all of sharing

        first_preview.before_automatic_sync(terminal.open_index(fresh=False), as_json)


def _print_all(home: Home, as_json: bool) -> None:
    values = {name: home.setting(name) for name in SETTINGS}
    if project := find_project(home, os.getcwd()):
        values.update({name: project.setting(name) for name in PROJECT_SETTINGS})
    if as_json:
        terminal.print_json(values)
        return
    settings = SETTINGS | PROJECT_SETTINGS
    rows = [[name, _as_typed(value), settings[name].meaning] for name, value in values.items()]
    print_table(["Setting", "Value", "Meaning"], rows)


def _as_typed(value: object) -> str:
    if isinstance(value, list):
        return ",".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)
