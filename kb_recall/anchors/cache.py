"""Verdicts kept between runs. A cache that cannot be read or written only costs time."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import TypeGuard

from kb_recall.store.files import write_bytes

FORMAT = 2  # raise it when the same code would get another verdict
MAX_ENTRIES = 200_000


class Cache:
    def __init__(self, path: str, width: int) -> None:
        """Each entry is `width` strings."""
        self._path, self._width, self._changed = path, width, False
        self._entries: dict[str, object] = {}
        with suppress(OSError, ValueError, RecursionError), open(path, "rb") as file:
            match json.load(file):
                case [version, dict(entries)] if version == FORMAT:
                    self._entries = entries

    def get(self, key: str) -> list[str] | None:
        entry = self._entries.get(key)
        return entry if self._is_sound(entry) else None

    def put(self, key: str, entry: list[str]) -> None:
        self._entries.pop(key, None)  # the newest come last, and are dropped last
        self._entries[key] = entry
        self._changed = True

    def save(self) -> None:
        if self._changed:
            kept = dict(list(self._entries.items())[-MAX_ENTRIES:])
            with suppress(OSError):
                write_bytes(self._path, json.dumps([FORMAT, kept]).encode(), durable=False)

    def _is_sound(self, entry: object) -> TypeGuard[list[str]]:
        return isinstance(entry, list) and [*map(type, entry)] == [str] * self._width
