"""Changing config.json."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager

from kb_recall.errors import RefusedError
from kb_recall.store import files, secrets
from kb_recall.store.home import Home, JsonObject
from kb_recall.store.project import Project
from kb_recall.store.settings import PROJECT_SETTINGS, SETTINGS, as_type_of


@contextmanager
def editing(home: Home) -> Iterator[JsonObject]:
    with files.locked(home.lock_path):
        home.forget_config()
        before = json.dumps(home.config)
        yield home.config
        if json.dumps(home.config) != before:
            text = json.dumps(home.config, indent=2, ensure_ascii=False) + "\n"
            files.write_bytes(os.path.realpath(home.config_path), text.encode())


def change(home: Home, name: str, value: object) -> None:
    typed = checked(home, name, SETTINGS[name].default, value)
    with editing(home) as config:
        config[name] = typed


def change_for(project: Project, name: str, value: object) -> None:
    setting = PROJECT_SETTINGS[name]
    typed = checked(project.home, name, setting.default, value)
    with editing(project.home) as config:
        config[setting.key] = project.home.by_project(setting.key) | {project.path: typed}


def checked(home: Home, name: str, default: object, value: object) -> object:
    secrets.refuse_any(home, {name: value})
    try:
        return as_type_of(default, value)
    except ValueError as expected:
        raise RefusedError(f"{name} must be {expected}.") from None
