"""`recall config`."""

from __future__ import annotations

import os
from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json
from kb_recall.errors import RefusedError
from kb_recall.store import config as config_file
from kb_recall.store.home import Home
from kb_recall.store.project import find_project, require_project
from kb_recall.store.settings import PROJECT_SETTINGS, SETTINGS


def run(
    name: Annotated[str, typer.Argument(help="A setting. Default: list them all.")] = "",
    value: Annotated[str | None, typer.Argument(help="Its new value.")] = None,
    as_json: Json = False,
) -> None:
    """Show settings, or change one."""
    home, name = Home.from_environment(), name.lower().replace("-", "_")
    if name and name not in SETTINGS | PROJECT_SETTINGS:
        raise RefusedError("There is no such setting. `recall config` lists them.")
    project = (require_project if name in PROJECT_SETTINGS else find_project)(home, os.getcwd())
    if value is not None and project and name in PROJECT_SETTINGS:
        config_file.change_for(project, name, value)
    elif value is not None:
        config_file.change(home, name, value)
    meanings = {key: each[-1] for key, each in (SETTINGS | PROJECT_SETTINGS).items() if name in ("", key)}
    values = {key: home.setting(key) for key in SETTINGS if key in meanings}
    values |= {key: project.setting(key) for key in PROJECT_SETTINGS if key in meanings and project}
    if as_json:
        terminal.print_json(values)
    elif name:
        terminal.say(f"{name} = {_as_typed(values[name])}")
    else:
        terminal.print_table(
            ["Setting", "Value", ""], [[key, _as_typed(each), meanings[key]] for key, each in values.items()]
        )


def _as_typed(value: object) -> str:
    return ",".join(value) if isinstance(value, list) else str(value).lower() if isinstance(value, bool) else str(value)
