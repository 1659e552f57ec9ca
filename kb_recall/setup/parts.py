"""The things that we put in a settings file. Each adds itself to the file's value and takes itself out again."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from kb_recall.hosts.protocol import at, text

Value = dict[str, Any]
# Wherever it was installed, and as kb-recall 0.3.0 wrote it too.
_OUR_HOOK = re.compile(
    r"""(?:^|[\s/\\'"])recall(?:(?:\.exe)?['"]? (?:prompt|hook (?:claude|codex|gemini|copilot|cursor))"""
    r"""|-copilot-hook(?:\.exe)?['"]?)(?: \w+)?\s*$""",
    re.IGNORECASE,
)
_OUR_SERVER = re.compile(r"recall-server|kb[-_]recall", re.IGNORECASE)


@dataclass(frozen=True)
class Hooks:
    """By event: handlers, or groups of them."""

    entries: dict[str, list[Value]]
    version: int = 0
    label = "hooks"

    def add(self, value: Value) -> None:
        if self.version:
            value.setdefault("version", self.version)
        for event in dict.fromkeys([*self.entries, *_inside(value, ["hooks"], dict)]):
            _replace_hooks(value, event, self.entries.get(event, []))

    def remove(self, value: Value) -> None:
        for event, _, _ in list(our_handlers(value)):
            _replace_hooks(value, event, [])


@dataclass(frozen=True)
class Server:
    table: str
    entry: Value
    label = "MCP server"

    def add(self, value: Value) -> None:
        """What the person added to the entry stays, such as a timeout or a variable."""
        entry = _inside(value, [self.table, "recall"], dict)
        if entry and not _OUR_SERVER.search(json.dumps(entry, default=str)):
            raise ValueError("another MCP server there is already named recall, and has to be renamed")
        theirs = {name: each for name, each in _inside(entry, ["env"], dict).items() if name != "RECALL_HOME"}
        entry |= self.entry | {key: entry[key] for key in entry.keys() - {"type", "command", "args"}}
        entry["env"] = self.entry["env"] | theirs
        if not entry["env"]:
            del entry["env"]

    def remove(self, value: Value) -> None:
        if _OUR_SERVER.search(json.dumps(at(value, self.table, "recall"), default=str)):
            _delete(value, [self.table, "recall"])


@dataclass(frozen=True)
class Permission:
    """One item of a list."""

    keys: Sequence[str]
    item: object
    label = "permission for recall's tools"

    def add(self, value: Value) -> None:
        if self.item not in (items := _inside(value, self.keys, list)):
            items.append(self.item)

    def remove(self, value: Value) -> None:
        items = at(value, *self.keys)
        if isinstance(items, list) and self.item in items:
            items.remove(self.item)
            if not items:
                _delete(value, self.keys)


Part = Hooks | Server | Permission


def our_handlers(value: Value) -> Iterator[tuple[str, tuple[int, int], str]]:
    """Each one's event, its place among the groups and in its own, and its command."""
    events = value.get("hooks")
    for event, entries in events.items() if isinstance(events, dict) else ():
        for group, entry in enumerate(entries if isinstance(entries, list) else ()):
            for position, handler in enumerate(_handlers(entry)):
                if _is_ours(handler):
                    yield event, (group, position), text(handler, "command")


def _handlers(entry: object) -> list[Any]:
    grouped = at(entry, "hooks")
    return grouped if isinstance(grouped, list) else [entry]


def _is_ours(handler: object) -> bool:
    return bool(_OUR_HOOK.search(text(handler, "command")))


def _replace_hooks(value: Value, event: str, wanted: list[Value]) -> None:
    """In place, since Codex trusts other tools' hooks by their position."""
    if not wanted and all(event != each for each, _, _ in our_handlers(value)):
        return
    entries, waiting, kept = _inside(value, ["hooks", event], list), list(wanted), []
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


def _delete(value: Value, keys: Sequence[str]) -> None:
    """Along with the objects that held nothing else."""
    if len(keys) > 1:
        _delete(value[keys[0]], keys[1:])
    if len(keys) == 1 or not value[keys[0]]:
        del value[keys[0]]
