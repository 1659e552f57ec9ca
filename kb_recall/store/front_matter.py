"""Front matter as people type it: read key by key, so that one odd line costs only itself, and edited in place."""

import json
import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

# Nothing is guessed to be a number or a date: lists and maps hold text, or more lists and maps.
FieldValue = str | list[object] | dict[str, object]

_BLANK_OR_COMMENT_LINES = r"(?:[ \t]*(?:#.*)?\n)*"
_STARTS_WITH_A_KEY = rf"(?={_BLANK_OR_COMMENT_LINES}(?:---|\w[\w .-]*:))"  # else the `---` is only a rule
_BLOCK = re.compile(rf"\s*---[ \t]*\n{_STARTS_WITH_A_KEY}(.*\n)*?(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_OPENING = re.compile(r"\s*---[ \t]*\n\w[\w.-]*:")
_KEY = re.compile(r"\w[\w .-]*+\t*:")
_INLINE_YAML_STARTS = ("[", "{", '"', "'")
_YAML_STARTS = (*_INLINE_YAML_STARTS, "|", ">", "#")
_NEEDS_NO_QUOTES = re.compile(r"[^\W\d_][\w./-]*(?: [\w./-]+)*")
_YAML_WORDS = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})
_SINGULARS = {"branches": "branch", "tickets": "ticket"}


class Field(NamedTuple):
    value: FieldValue
    start: int  # its lines in the file, zero-based and end-exclusive
    end: int


class FrontMatter(NamedTuple):
    fields: dict[str, Field]  # by lower-case key
    end: int  # the first line of the body
    problem: str = ""

    def text(self, key: str) -> str:
        if key not in self.fields:
            return ""
        value = self.fields[key].value
        if isinstance(value, list):
            return ", ".join(map(str, value))
        return str(value).strip()

    def items(self, key: str) -> list[str]:
        """A list, whether it is written as one or as text with commas, and under `branches` or `branch`."""
        if key in _SINGULARS:
            return self._items(key) or self._items(_SINGULARS[key])
        return self._items(key)

    def _items(self, key: str) -> list[str]:
        if key not in self.fields:
            return []
        value = self.fields[key].value
        if isinstance(value, list):
            parts = [str(part) for part in value]
        else:
            without_comment = re.split(r"\s#", str(value))[0]
            parts = without_comment.split(",")
        return list(dict.fromkeys(part.strip() for part in parts if part.strip()))


def parse(text: str) -> FrontMatter:
    block = _BLOCK.match(text)
    if not block:
        problem = "its front matter has no closing ---" if _OPENING.match(text) else ""
        return FrontMatter({}, 0, problem)

    lines = block[0].removesuffix("\n").split("\n")
    key_lines = [number for number, line in enumerate(lines) if _KEY.match(line)]
    closing_line = len(lines) - 1
    fields = {}
    problem = ""
    for start, end in pairwise([*key_lines, closing_line]):
        while not lines[end - 1].strip() or lines[end - 1].startswith("#"):
            end -= 1
        key, _, typed = "\n".join(lines[start:end]).partition(":")
        value = _value(typed)
        if value is None:
            value = typed.strip()
            problem = problem or f"its front matter is not valid YAML at line {start + 1}"
        fields[key.strip().lower()] = Field(value, start, end)
    return FrontMatter(fields, len(lines), problem)


def _value(typed: str) -> FieldValue | None:
    """None if it is not valid. Plain text is taken as typed: YAML would cut `fix #12`, and reject `*.rs` and `a: b`."""
    text = typed.strip()
    if "\n" not in typed and not text.startswith(_INLINE_YAML_STARTS):
        return "" if text in ("~", "null") else text
    if _is_wrapped_text(typed):
        return " ".join(line.strip() for line in text.split("\n"))
    return _yaml_value(typed)


def _is_wrapped_text(typed: str) -> bool:
    first_line = typed.partition("\n")[0].strip()
    return bool(first_line) and not first_line.startswith(_YAML_STARTS) and "\n- " not in typed


@lru_cache(maxsize=64)  # a change reads the same fields at each of its steps, and none alters a value
def _yaml_value(typed: str) -> FieldValue | None:
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    try:
        value: FieldValue = YAMLHandler().load("value: " + typed.expandtabs(2), Loader=yaml.BaseLoader)["value"]
    except (yaml.YAMLError, RecursionError):
        text = typed.strip()
        only_starts_like_yaml = re.fullmatch(r"\[[^\]\n]*\] \S.*|([\"']).*\1 \S.*", text)  # as in `[WIP] Refunds`
        return text if only_starts_like_yaml else None
    return value


def render(value: str | list[str]) -> str:
    """A value on one line, quoted unless every YAML reader takes it for this very text."""
    if isinstance(value, list):
        return f"[{', '.join(map(render, value))}]"
    if _NEEDS_NO_QUOTES.fullmatch(value) and value.lower() not in _YAML_WORDS:
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    only_json_allows = "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"
    return re.sub(only_json_allows, lambda character: f"\\u{ord(character[0]):04x}", quoted)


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
    matter = parse(text)
    if not matter.end:
        return "\n".join(["---", *source, "---", text])
    lines = text.split("\n")
    if field := matter.fields.get(key):
        lines[field.start : field.end] = source
    else:
        closing_line = matter.end - 1
        lines[closing_line:closing_line] = source
    return "\n".join(lines)
