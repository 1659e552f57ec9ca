"""Named values from front matter or JSON, read forgivingly."""

from __future__ import annotations

import json
import re

from kb_recall.store import files, front_matter

_LIST_ENTRY = re.compile(r"(?:\{[^{}\n]*\}|[^,\n])+")  # the commas in `*.{ts,tsx}` do not end one
_AROUND_AN_ENTRY = "\"'“”„‘’ \xa0"


class Fields:
    """A name is asked for in lower case, and is found whether it is typed `alwaysApply` or `always_apply`."""

    def __init__(self, values: object) -> None:
        self._as_typed: dict[str, object] = values if isinstance(values, dict) else {}
        self._values = {_plain_key(key): value for key, value in self._as_typed.items()}

    @classmethod
    def of_front_matter(cls, matter: front_matter.FrontMatter) -> Fields:
        """Claude Code nests `type` and the like under `metadata`."""
        values = {key: field.value for key, field in matter.fields.items()}
        nested = values.get("metadata")
        if isinstance(nested, str) and (pairs := re.findall(r"^ *(\w+): *(.*)", nested, re.MULTILINE)):
            nested = dict(pairs)  # it was not valid YAML
        if isinstance(nested, dict):
            return cls({**nested, **values, "metadata": ""})
        return cls(values)

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def get(self, key: str) -> object:
        return self._values.get(key)

    def text(self, key: str) -> str:
        return _as_text(self.get(key))

    def word(self, key: str) -> str:
        """In lower case, and without a comment."""
        return self.text(key).partition("#")[0].strip().lower()

    def flag(self, key: str) -> bool:
        return self.word(key) in ("true", "yes", "y", "on", "1")

    def items(self, key: str) -> tuple[str, ...]:
        """A list, be it YAML, JSON inside a string, text with commas, or what only looks like one: `[*.ts, *.js]`."""
        lines = "\n".join(_as_text(value) for value in _as_list(self.get(key)))
        entries = [entry.strip().removeprefix("- ").strip(_AROUND_AN_ENTRY) for entry in _LIST_ENTRY.findall(lines)]
        return tuple(dict.fromkeys(entry for entry in entries if entry))

    def others(self, *used: str) -> list[str]:
        """A `name: value` line for each field that has no place of its own in a note."""
        lines = []
        for key, value in self._as_typed.items():
            text = _as_text(value)
            if _plain_key(key) not in used and text not in ("", "[]"):
                lines.append(f"{key.capitalize()}: {text}")
        return lines


def _plain_key(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


def _as_list(value: object) -> list[object]:
    if isinstance(value, list):
        return value
    if not isinstance(value, str):
        return [value]
    text = re.sub(r"[ \t]#.*", "", value).strip()
    if not (text.startswith("[") and text.endswith("]")):
        return [text]
    try:
        return list(json.loads(text))
    except (ValueError, RecursionError):
        return [text[1:-1]]


def _as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return files.plain_newlines(value).strip()
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_as_text(each)}" for key, each in value.items())
    if isinstance(value, list):
        return ", ".join(map(_as_text, value))
    return str(value)
