"""A tool call's arguments as the model meant them. The hook and the server both read them here."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Literal, get_args, get_origin

from kb_recall.tools.tool import Tool

if TYPE_CHECKING:
    from kb_recall.store.home import Home

_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_PLAIN_LIST = re.compile(rf"\s*\[\s*{_QUOTED}(?:\s*,\s*{_QUOTED})*[\s,]*\]\s*")
_MEANT_AS_A_LIST = re.compile(r"""\s*\[\s*(["'])(?!["']?\]).*\1[\s,]*\]\s*""", re.DOTALL)
_YES = (True, "true", "t", "yes", "y", "on", "1")
_NO = (False, "false", "f", "no", "n", "off", "0")


def as_meant(tool: Tool, arguments: Mapping[str, object]) -> dict[str, object]:
    """Models send null for what they leave out, a flag as text, and a list as JSON text or as its one item.

    What cannot be read as its parameter's type is left as it is.
    """
    meant = {}
    for name, value in arguments.items():
        kind = _type_of(tool.parameters.get(name))
        if kind == list[str] and isinstance(value, str):
            value = _as_list(value)
        elif kind is bool:
            value = _as_flag(value)
        if value is not None:
            meant[name] = value
    return meant


def for_running(tool: Tool, meant: Mapping[str, object]) -> dict[str, object] | None:
    """Without the arguments that a host has added. None if the server will find one missing or of the wrong type."""
    known = {name: value for name, value in meant.items() if name in tool.parameters}
    is_complete = all(name in known for name in tool.required)
    if is_complete and all(_fits(value, _type_of(tool.parameters[name])) for name, value in known.items()):
        return known
    return None


def with_project_of_files(home: Home, cwd: str, tool: Tool, meant: Mapping[str, object]) -> dict[str, object]:
    """From a folder above the projects, a note's files say which one it is for."""
    files = meant.get("files")
    named = meant.get("project", "")
    if not ("project" in tool.parameters and isinstance(files, list) and isinstance(named, str)):
        return dict(meant)
    from kb_recall.store import file_projects  # the server lists the tools sooner without it

    placed = file_projects.place(home, cwd, files, named.strip()) if _is_list_of_text(files) else None
    if placed is None:
        return dict(meant)
    return {**meant, "project": placed.project.root, "files": placed.files}


def _type_of(annotation: object) -> object:
    """Without its description, and without the None that stands for leaving it out."""
    while get_origin(annotation) in (Annotated, UnionType):
        annotation = get_args(annotation)[0]
    return annotation


def _fits(value: object, kind: object) -> bool:
    if get_origin(kind) is Literal:
        return value in get_args(kind)
    if kind == list[str]:
        return _is_list_of_text(value)
    return type(value) is kind


def _is_list_of_text(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _as_flag(value: object) -> object:
    spelling = value.lower() if isinstance(value, str) else value
    if spelling in _YES:
        return True
    if spelling in _NO:
        return False
    return value


def _as_list(text: str) -> object:
    """None for no list at all. A pattern such as `[0-9]+` or `[12]` starts like a list too, and is one item."""
    if text.strip() in ("", "null"):
        return None
    with suppress(ValueError, RecursionError):
        items = json.loads(text)
        if _is_list_of_text(items) and all(item.isprintable() for item in items):
            return items
    if not _MEANT_AS_A_LIST.fullmatch(text):
        return [text]
    # Its backslashes were not doubled, as in ["\bmake\s+x"]. If some were, there is no telling, and it is refused.
    if _PLAIN_LIST.fullmatch(text) and "\\\\" not in text:
        return [quoted[1:-1] for quoted in re.findall(_QUOTED, text)]
    return text
