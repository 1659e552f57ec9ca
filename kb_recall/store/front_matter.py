"""Front matter as people type it: read key by key, so that one odd line costs only itself, and edited in place."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

_BLOCK = re.compile(r"\s*---[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*(?:---|\w[\w .-]*:))(.*\n)*?(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_OPENING = re.compile(r"\s*---[ \t]*\n\w[\w.-]*:")
_KEY = re.compile(r"\w[\w .-]*+\t*:")
_PLAIN = re.compile(r"[^\W\d_][\w./-]*(?: [\w./-]+)*")
_YAML_WORDS = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})
_SINGULARS = {"branches": "branch", "tickets": "ticket"}


class Field(NamedTuple):
    value: Any  # text, or lists and maps of text: nothing is guessed to be a number or a date
    start: int  # its lines in the file, zero-based and end-exclusive
    end: int


class FrontMatter(NamedTuple):
    fields: dict[str, Field]  # by lower-case key
    end: int  # the first line of the body
    problem: str = ""

    def text(self, key: str) -> str:
        value = self.fields[key].value if key in self.fields else ""
        return ", ".join(map(str, value)) if isinstance(value, list) else str(value).strip()

    def items(self, key: str) -> list[str]:
        """A list, whether it is written as one or as text with commas, and under `branches` or `branch`."""
        if key in _SINGULARS:
            return self._items(key) or self._items(_SINGULARS[key])
        return self._items(key)

    def _items(self, key: str) -> list[str]:
        value = self.fields[key].value if key in self.fields else []
        parts = value if isinstance(value, list) else re.split(r"\s#", str(value))[0].split(",")
        return list(dict.fromkeys(filter(None, (str(part).strip() for part in parts))))


def parse(text: str) -> FrontMatter:
    block = _BLOCK.match(text)
    if not block:
        return FrontMatter({}, 0, "its front matter has no closing ---" if _OPENING.match(text) else "")
    lines = block[0].removesuffix("\n").split("\n")
    starts = [number for number, line in enumerate(lines) if _KEY.match(line)]
    fields, problem = {}, ""
    for start, end in zip(starts, [*starts[1:], len(lines) - 1], strict=False):
        while not lines[end - 1].strip() or lines[end - 1].startswith("#"):
            end -= 1
        key, _, typed = "\n".join(lines[start:end]).partition(":")
        value = _value(typed)
        if value is None:
            value, problem = typed.strip(), problem or f"its front matter is not valid YAML at line {start + 1}"
        fields[key.strip().lower()] = Field(value, start, end)
    return FrontMatter(fields, len(lines), problem)


def _value(typed: str) -> Any:
    plain = typed.strip()
    if "\n" not in typed and not plain.startswith(("[", "{", '"', "'")):
        return "" if plain in ("~", "null") else plain  # YAML would cut `fix #12`, and reject `*.rs` and `a: b`
    first_line = typed.partition("\n")[0].strip()
    if first_line and not first_line.startswith(("[", "{", '"', "'", "|", ">", "#")) and "\n- " not in typed:
        return " ".join(line.strip() for line in plain.split("\n"))  # the same, wrapped over several lines
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    try:
        return YAMLHandler().load("value: " + typed.expandtabs(2), Loader=yaml.BaseLoader)["value"]
    except (yaml.YAMLError, RecursionError):
        return plain if re.fullmatch(r"\[[^\]\n]*\] \S.*|([\"']).*\1 \S.*", plain) else None  # `[WIP] Refunds`


def render(value: str | list[str]) -> str:
    """A value on one line, quoted unless every YAML reader takes it for this very text."""
    if isinstance(value, list):
        return f"[{', '.join(map(render, value))}]"
    if _PLAIN.fullmatch(value) and value.lower() not in _YAML_WORDS:
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", quoted)


def with_field(text: str, key: str, value: str | list[str]) -> str:
    """`text` with one key set and every other line as it was."""
    return with_lines(text, key, [f"{key}: {render(value)}"])


def with_field_in_force(text: str, key: str, value: str | list[str]) -> str:
    """Like `with_field`, and without another spelling of the key that was read in its place, or now would be."""
    if singular := _SINGULARS.get(key):
        matter = parse(text)
        if not value or matter.items(key) == matter.items(singular):
            text = without_field(text, singular)
    return with_field(text, key, value)


def without_field(text: str, key: str) -> str:
    while key in parse(text).fields:  # it may be there twice
        text = with_lines(text, key, [])
    return text


def with_lines(text: str, key: str, source: list[str]) -> str:
    """`text` with these lines in place of a key's."""
    matter, lines = parse(text), text.split("\n")
    if not matter.end:
        return "\n".join(["---", *source, "---", text])
    field = matter.fields.get(key, Field("", matter.end - 1, matter.end - 1))
    lines[field.start : field.end] = source
    return "\n".join(lines)
