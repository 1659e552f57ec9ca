"""The things that we put in a settings file. Each adds itself to the file's value and takes itself out again."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kb_recall.hosts.installer import InstalledHook
from kb_recall.hosts.payload import JsonObject, at, fields, items, text
from kb_recall.setup import hook_commands

_OUR_SERVER = re.compile(r"recall-server|kb[-_]recall", re.IGNORECASE)


@dataclass(frozen=True)
class Hooks:
    """By event: handlers, or groups of them."""

    entries: dict[str, list[JsonObject]]
    version: int = 0
    label = "hooks"

    def add(self, value: JsonObject) -> None:
        if self.version:
            value.setdefault("version", self.version)
        for event in dict.fromkeys([*self.entries, *_inside(value, ["hooks"], dict)]):
            _replace_hooks(value, event, self.entries.get(event, []))

    def remove(self, value: JsonObject) -> None:
        for hook in our_hooks(value):
            _replace_hooks(value, hook.event, [])


@dataclass(frozen=True)
class Server:
    table: str
    entry: JsonObject
    label = "MCP server"

    def add(self, value: JsonObject) -> None:
        """What the person added to the entry stays, such as a timeout or a variable."""
        entry = _inside(value, [self.table, "recall"], dict)
        if entry and not _OUR_SERVER.search(json.dumps(entry, default=str)):
            raise ValueError("another MCP server there is already named recall, and has to be renamed")
        their_variables = dict(_inside(entry, ["env"], dict))
        their_variables.pop("RECALL_HOME", None)
        for key, setting in self.entry.items():
            if key in ("type", "command", "args") or key not in entry:
                entry[key] = setting
        entry["env"] = self.entry["env"] | their_variables
        if not entry["env"]:
            del entry["env"]

    def remove(self, value: JsonObject) -> None:
        if _OUR_SERVER.search(json.dumps(at(value, self.table, "recall"), default=str)):
            _delete(value, [self.table, "recall"])


@dataclass(frozen=True)
class Permission:
    """One item of a list."""

    keys: Sequence[str]
    item: object
    label = "permission for recall's tools"

    def add(self, value: JsonObject) -> None:
        listed = _inside(value, self.keys, list)
        if self.item not in listed:
            listed.append(self.item)

    def remove(self, value: JsonObject) -> None:
        listed = items(value, *self.keys)
        if self.item in listed:
            listed.remove(self.item)
            if not listed:
                _delete(value, self.keys)


Part = Hooks | Server | Permission


def our_hooks(value: JsonObject) -> list[InstalledHook]:
    found = []
    for event in fields(value, "hooks"):
        for group, entry in enumerate(items(value, "hooks", event)):
            for position, handler in enumerate(_handlers(entry)):
                if _is_ours(handler):
                    found.append(InstalledHook(event, group, position, text(handler, "command")))
    return found


def _handlers(entry: object) -> list[object]:
    """An entry is a group of handlers, or one."""
    grouped = at(entry, "hooks")
    return grouped if isinstance(grouped, list) else [entry]


def _is_ours(handler: object) -> bool:
    return hook_commands.is_ours(text(handler, "command"))


def _replace_hooks(value: JsonObject, event: str, wanted: list[JsonObject]) -> None:
    """In place, since Codex trusts other tools' hooks by their position."""
    has_ours = any(hook.event == event for hook in our_hooks(value))
    if not (wanted or has_ours):
        return
    entries = _inside(value, ["hooks", event], list)
    waiting = list(wanted)
    kept = []
    for entry in entries:
        theirs = [handler for handler in _handlers(entry) if not _is_ours(handler)]
        if theirs == _handlers(entry):
            kept.append(entry)
        elif theirs:
            kept.append(entry | {"hooks": theirs})
        elif waiting:
            kept.append(waiting.pop(0))
    entries[:] = kept + waiting
    if not entries:
        _delete(value, ["hooks", event])


def _inside(value: Any, keys: Sequence[str], kind: type) -> Any:
    """The object or list at `keys`, made if it is missing."""
    for depth, key in enumerate(keys, 1):
        expected = kind if depth == len(keys) else dict
        if value.get(key) is None:
            value[key] = expected()
        value = value[key]
        if not isinstance(value, expected):
            raise ValueError(f"{'.'.join(keys[:depth])} must be {'a list' if expected is list else 'an object'}")
    return value


def _delete(value: JsonObject, keys: Sequence[str]) -> None:
    """Along with the objects that held nothing else."""
    if len(keys) > 1:
        _delete(value[keys[0]], keys[1:])
    if len(keys) == 1 or not value[keys[0]]:
        del value[keys[0]]
