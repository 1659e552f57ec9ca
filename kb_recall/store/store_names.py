"""The name of each registered project's folder in the store."""

from __future__ import annotations

import os
import zlib

from kb_recall.store.home import Home
from kb_recall.store.project import GLOBAL_KB

_RESERVED = ("", GLOBAL_KB, "_templates", "config.json", "usage.log", "usage.jsonl")


def store_names(home: Home) -> dict[str, str]:
    """By the project's path. One that was listed by hand has no name on record yet, and gets its folder's."""
    recorded = {path: str(name) for path, name in home.by_project("stores").items() if name == _safe(str(name))}
    names: dict[str, str] = {}
    for path in _listed_paths(home):
        if path not in names:
            names[path] = recorded.get(path) or unused_name(path, [*recorded.values(), *names.values()])
    return names


def _listed_paths(home: Home) -> list[str]:
    listed = home.config.get("projects") or []
    if not isinstance(listed, list):
        listed = [listed]
    return [home.real_path_of(str(path)) for path in listed]


def unused_name(path: str, taken: list[str]) -> str:
    plain_name = _safe(os.path.basename(path))
    name = plain_name
    checksum = 0
    while name.lower() in map(str.lower, taken):  # one path may have held several projects
        checksum = zlib.crc32(os.fsencode(path), checksum)
        name = f"{plain_name}-{checksum:08x}"
    return name


def _safe(name: str) -> str:
    name = os.path.basename(name).lstrip(".")
    return f"project-{name}" if name in _RESERVED else name
