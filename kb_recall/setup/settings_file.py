"""One of a host's settings files, in JSON or TOML."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.hosts.payload import JsonObject
from kb_recall.setup import jsonc, toml
from kb_recall.setup.parts import Part
from kb_recall.store import files


class SettingsFile(NamedTuple):
    path: str
    text: str | None  # exactly as saved; None if there is no file

    @classmethod
    def read(cls, path: str) -> SettingsFile:
        if not os.path.exists(path):
            return cls(path, None)
        if not os.path.isfile(path):
            raise RefusedError(f"{path} should be a file. Move it away, then try again.")
        with open(path, "rb") as file:
            data = file.read()
        files.decode(path, data)  # refuses other encodings
        return cls(path, data.decode())

    def value(self) -> JsonObject:
        try:
            value = toml.loads(self._body) if self._is_toml else jsonc.loads(self._body)
        except (ValueError, RecursionError) as error:
            kind = "TOML" if self._is_toml else "JSON"
            raise RefusedError(f"{self.path} is not valid {kind}: {error}. Correct it, then try again.") from None
        if not isinstance(value, dict):
            raise RefusedError(f"{self.path} must hold a JSON object. Correct it, then try again.")
        return value

    def is_empty(self) -> bool:
        """But for the version of its format."""
        return self.value().keys() <= {"version"}

    def having(self, parts: Iterable[Part]) -> SettingsFile:
        return self._edited(part.add for part in parts)

    def lacking(self, parts: Iterable[Part]) -> SettingsFile:
        return self._edited(part.remove for part in parts)

    @property
    def _is_toml(self) -> bool:
        return self.path.endswith(".toml")

    @property
    def _body(self) -> str:
        return (self.text or "").removeprefix(files.BOM)

    def _edited(self, edits: Iterable[Callable[[JsonObject], None]]) -> SettingsFile:
        before = self.value()
        wanted = copy.deepcopy(before)
        try:
            for edit in edits:
                edit(wanted)
            if wanted == before:
                return self
            body = toml.changed(self._body, wanted) if self._is_toml else jsonc.changed(self._body, wanted)
        except ValueError as error:
            raise RefusedError(f"{self.path} cannot be changed: {error}. Correct it, then try again.") from None
        byte_order_mark = (self.text or "").removesuffix(self._body)
        return SettingsFile(self.path, byte_order_mark + body)
