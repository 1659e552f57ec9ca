"""Giving a path to a store in config.json, with the settings that are kept by path."""

from __future__ import annotations

import json
import os

from kb_recall.store import files
from kb_recall.store.home import Home, JsonObject, read_json_object
from kb_recall.store.settings import PROJECT_SETTINGS
from kb_recall.store.store_names import store_names


def assign(home: Home, settings: JsonObject, path: str, store: str) -> dict[str, str]:
    """Give `path` to `store` in config.json. Returns every registered path with its store."""
    names = store_names(home)
    if path in names and names[path] != store:
        its_settings = json.dumps(_take_settings(home, settings, path))
        files.write_bytes(_set_aside_path(home, names.pop(path)), its_settings.encode())
    kept = {}
    if store not in names.values():
        kept = read_json_object(_set_aside_path(home, store))
    moved = [old for old in names if names[old] == store and not os.path.isdir(old)]
    for old in moved:
        kept |= _take_settings(home, settings, old)
    for key, value in kept.items():
        settings[key] = {path: value} | home.by_project(key)
    names = {old: each for old, each in names.items() if old not in moved}
    names[path] = store
    settings["projects"] = list(names)
    return names


def copy_settings(home: Home, settings: JsonObject, old_path: str, new_path: str) -> None:
    for key, _, _ in PROJECT_SETTINGS.values():
        values = home.by_project(key)
        if old_path in values:
            settings[key] = values | {new_path: values[old_path]}


def _take_settings(home: Home, settings: JsonObject, path: str) -> dict[str, object]:
    """Remove what config.json keeps under a project's path, and return it by key."""
    taken = {}
    for key, _, _ in PROJECT_SETTINGS.values():
        values = home.by_project(key)
        if path in values:
            taken[key] = values.pop(path)
            settings[key] = values
    return taken


def _set_aside_path(home: Home, store: str) -> str:
    """Where a project's settings wait, from when another takes its path until it is set up in its new place."""
    return home.state("projects", store, "settings.json")
