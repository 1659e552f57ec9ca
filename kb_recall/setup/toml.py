"""Changing a TOML file's value, so that comments and formatting stay."""

from __future__ import annotations

import difflib
import tomllib
from collections.abc import MutableMapping
from contextlib import suppress
from typing import Any

import tomlkit

loads = tomllib.loads


def changed(text: str, wanted: dict[str, Any]) -> str:
    """Raises ValueError if the file's layout has no room for the change."""
    old = loads(text)
    # A new table goes at the end: tomlkit would put it between a comment and its table, or among dotted keys.
    appended = text + "\n" * bool(text) + tomlkit.dumps(_additions(old, wanted))
    with suppress(ValueError):
        if loads(appended) == wanted:
            return text + appended.removeprefix(text).replace("\n", _newline(text))
    document = tomlkit.parse(text)
    _update(document, old, wanted)
    result = _mended(text, tomlkit.dumps(document))
    if loads(result) != wanted:
        raise ValueError("its tables are laid out in a way that cannot be edited safely")
    return result


def _additions(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _additions(old[key], value) if isinstance(old.get(key), dict) else value
        for key, value in new.items()
        if old.get(key) != value
    }


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _update(table: MutableMapping[str, Any], old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            _update(table[key], old[key], value)
        elif old.get(key) != value:
            table[key] = value


def _mended(before: str, after: str) -> str:
    """tomlkit ends new lines with LF, and drops the comments under a removed table, which are about the next one."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    newline, lines = _newline(before), []
    for kind, old_start, old_end, start, end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind == "equal":
            lines += new[start:end]
        else:
            lines += [line.rstrip("\r\n") + newline * line.endswith("\n") for line in new[start:end]]
            comments = [line for line in old[old_start:old_end] if line.lstrip().startswith("#")]
            lines += [line for line in comments if line.strip() not in map(str.strip, new[start:end])]
    return "".join(lines)
