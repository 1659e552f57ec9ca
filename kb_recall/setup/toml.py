"""Changing a TOML file's value, so that comments and formatting stay."""

from __future__ import annotations

import difflib
import re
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
    addition = tomlkit.dumps(_additions(old, wanted))
    if text:
        addition = "\n" + addition
    with suppress(ValueError):
        if loads(text + addition) == wanted:
            return text + addition.replace("\n", _newline(text))
    document = tomlkit.parse(text)
    _update(document, old, wanted)
    result = _mended(text, tomlkit.dumps(document))
    if loads(result) != wanted:
        raise ValueError("its tables are laid out in a way that cannot be edited safely")
    return result


def _additions(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    additions = {}
    for key, value in new.items():
        if old.get(key) == value:
            continue
        if isinstance(old.get(key), dict):
            additions[key] = _additions(old[key], value)
        else:
            additions[key] = value
    return additions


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
    old = before.splitlines(keepends=True)
    new = after.splitlines(keepends=True)
    lines = []
    for kind, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        written = new[new_start:new_end]
        if kind == "equal":
            lines += written
            continue
        lines += [re.sub(r"\r?\n\Z", _newline(before), line) for line in written]
        still_there = {line.strip() for line in written}
        comments = [line for line in old[old_start:old_end] if line.lstrip().startswith("#")]
        lines += [line for line in comments if line.strip() not in still_there]
    return "".join(lines)
