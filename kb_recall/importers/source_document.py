"""A file to import, and the protocol of the modules that read one."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Protocol

from kb_recall.importers import labels
from kb_recall.importers.item import Item, Scope, Skipped
from kb_recall.store import files, front_matter, git_markers

DATE_KEYS = ("date", "created", "createdat", "modified", "updated", "updatedat", "lastupdated")
_WRAPPER = re.compile(r"\A(\s*)```+ ?(?:markdown|mdc?|json)\s*?$", re.IGNORECASE | re.MULTILINE)
_LIST_ENTRY = re.compile(r"(?:\{[^{}\n]*\}|[^,\n])+")


class Document:
    def __init__(self, path: str, source: str, private: Scope | None = None) -> None:
        self.path = path
        self.source = source
        self.private = private  # set if its place makes it one person's
        self.name = os.path.basename(path).lower()
        self.text = _unwrapped(git_markers.blanked(files.read(path).text))
        matter = front_matter.parse(self.text)
        self.body_start = matter.end
        self.fields = _flattened(matter)

    @property
    def is_markdown(self) -> bool:
        return not {"md", "markdown", "mdx", "txt"}.isdisjoint(self.name.split(".")[1:])

    def is_in(self, place: re.Pattern[str]) -> bool:
        return bool(place.search(comparable(self.path)))

    def body(self) -> str:
        return self.text.split("\n", self.body_start)[-1] if self.text.count("\n") >= self.body_start else ""

    def item(self) -> Item:
        """What all of the file's items have in common."""
        typed = next(filter(None, (self.fields.text(key) for key in DATE_KEYS)), "")
        return labels.dated(Item("", self.source, scope=self.private or "project"), typed)


class Format(Protocol):
    NAME: str
    PLACE: re.Pattern[str]  # searched for in `comparable(path)` to pick the format's files out of a project

    def recognises(self, document: Document) -> bool: ...

    def read(self, documents: list[Document]) -> Iterator[Item | Skipped]: ...


def comparable(path: str) -> str:
    return path.replace(os.sep, "/").lower()


class Fields:
    """Named values, whatever the case of the names and whether they are `alwaysApply` or `always_apply`."""

    def __init__(self, values: Any) -> None:
        self._typed: dict[str, Any] = values if isinstance(values, dict) else {}
        self._values = {_plain_key(key): value for key, value in self._typed.items()}

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def get(self, key: str) -> Any:
        return self._values.get(key)

    def text(self, key: str) -> str:
        return _as_text(self.get(key))

    def word(self, key: str) -> str:
        return self.text(key).partition("#")[0].strip().lower()

    def flag(self, key: str) -> bool:
        return self.word(key) in ("true", "yes", "y", "on", "1")

    def items(self, key: str) -> tuple[str, ...]:
        """A list, be it YAML, JSON inside a string, text with commas, or what only looks like one: `[*.ts, *.js]`."""
        value = self.get(key)
        if isinstance(value, str):
            value = re.sub(r"[ \t]#.*", "", value).strip()
            if value.startswith("[") and value.endswith("]"):
                value = value[1:-1]
                with suppress(ValueError, RecursionError):
                    value = json.loads(f"[{value}]")
        joined = "\n".join(map(_as_text, value if isinstance(value, list) else [value]))
        entries = (entry.strip().removeprefix("- ").strip("\"' ") for entry in _LIST_ENTRY.findall(joined))
        return tuple(dict.fromkeys(filter(None, entries)))

    def others(self, *used: str) -> list[str]:
        """A `name: value` line for each field that has no place of its own in a note."""
        typed = ((key, _as_text(value)) for key, value in self._typed.items() if _plain_key(key) not in used)
        return [f"{key.capitalize()}: {text}" for key, text in typed if text not in ("", "[]")]


def _plain_key(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return files.plain_newlines(value).strip()
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_as_text(each)}" for key, each in value.items())
    if isinstance(value, list):
        return ", ".join(map(_as_text, value))
    return "" if value is None else str(value)


def _flattened(matter: front_matter.FrontMatter) -> Fields:
    """Claude Code nests `type` and the like under `metadata`."""
    values = {key: field.value for key, field in matter.fields.items()}
    nested = values.get("metadata")
    if isinstance(nested, str) and (pairs := re.findall(r"^ *(\w+): *(.*)", nested, re.MULTILINE)):
        nested = dict(pairs)  # it was not valid YAML
    return Fields(nested | values | {"metadata": ""} if isinstance(nested, dict) else values)


def _unwrapped(text: str) -> str:
    """Models often save a whole document inside a ```markdown fence."""
    if _WRAPPER.match(text) and text.rstrip().endswith("```"):
        return _WRAPPER.sub(r"\1", text.rstrip().rstrip("`"))
    return text
