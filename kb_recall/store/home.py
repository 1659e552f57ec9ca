"""The store's top folder and its config.json."""

from __future__ import annotations

import os
from typing import Any

from kb_recall.errors import RefusedError
from kb_recall.store import outside_json
from kb_recall.store.settings import SETTINGS, as_type_of

DEFAULT_PATH = "~/.recall-mcp"

JsonObject = dict[str, Any]  # as it stands in a file that people edit


class Home:
    def __init__(self, path: str) -> None:
        self.path = path
        self.config_path = os.path.join(path, "config.json")
        self._config: JsonObject | None = None
        self._real_paths: dict[str, str] = {}

    @classmethod
    def from_environment(cls) -> Home:
        path = os.environ.get("RECALL_HOME") or DEFAULT_PATH
        return cls(os.path.abspath(os.path.expanduser(path)))

    def cache(self, *parts: str) -> str:
        """A path among what is safe to delete."""
        return os.path.join(self.path, ".cache", *parts)

    def state(self, *parts: str) -> str:
        """A path among what lasts but is never shared."""
        return os.path.join(self.path, ".state", *parts)

    @property
    def lock_path(self) -> str:
        # Not in the cache: deleting a held lock would let a second writer in.
        return self.state("write.lock")

    @property
    def config(self) -> JsonObject:
        if self._config is None:
            self._config = {key.lower(): value for key, value in read_json_object(self.config_path).items()}
        return self._config

    def forget_config(self) -> None:
        self._config = None
        self._real_paths = {}

    def real_path_of(self, listed_path: str) -> str:
        """For a path in config.json. Like that file, its links are read once in each event, call or command."""
        if listed_path not in self._real_paths:
            self._real_paths[listed_path] = real_path(listed_path)
        return self._real_paths[listed_path]

    def setting(self, name: str) -> Any:
        return self.typed(name, SETTINGS[name].default, self.config.get(name))

    def typed(self, name: str, default: object, value: object) -> Any:
        """A value of config.json in the type of its default, or the default if it is not set."""
        if value is None:
            return default
        try:
            return as_type_of(default, value)
        except ValueError as expected:
            raise RefusedError(f"In {self.config_path}, {name} must be {expected}. Correct it there.") from None

    def by_project(self, key: str) -> JsonObject:
        """A setting that is stored for each project's path."""
        values = self.config.get(key) or {}
        if not isinstance(values, dict):
            raise RefusedError(f"In {self.config_path}, {key} must map project paths to values. Correct it there.")
        return {self.real_path_of(path): value for path, value in values.items()}


def real_path(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path))


def read_small(path: str) -> str:
    """A small file of ours or git's, empty if it cannot be read."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().decode(errors="replace").strip()
    except OSError:
        return ""


def read_json_object(path: str) -> JsonObject:
    try:
        with open(path, "rb", buffering=0) as file:
            text = file.read().decode().removeprefix("\ufeff").strip()
        value = outside_json.parse_with_comments(text or "{}")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except ValueError as error:
        raise RefusedError(f"{path} is not valid UTF-8 JSON: {error}. Correct it, then try again.") from None
    if not isinstance(value, dict):
        raise RefusedError(f"{path} must hold a JSON object. Correct it, then try again.")
    return value
