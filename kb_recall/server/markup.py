"""A model sometimes ends an argument with the wrong tag, and the rest of its call arrives as that argument."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from kb_recall.errors import RefusedError

CALL_TAGS = ("parameter", "invoke", "function", "function_calls", "tool_call", "arg_value")
_CODE_BLOCK = re.compile(
    r"(?<!`)(`{3,8})(?!`).*?(?<!`)\1(?!`)"
    r"|^ *~~~.*?^ *~~~"
    r"|\n\n(?:(?: {4}|\t)[^\n]*\n?)+",  # indented
    re.DOTALL | re.MULTILINE,
)
_CODE_SPAN = re.compile(r"(?<!`)(`{1,2})(?!`).*?(?<!`)\1(?!`)")
_NEXT_JSON_KEY = re.compile(r""""\s{0,20},\s{0,20}"(\w{1,40})"\s{0,20}:""")
_LAST_ELEMENT = re.compile(r"\n<(\w{1,40})>[^<>]*</\1>\s*\Z")
_TAG = re.compile(r"<(?P<slash>/?)(?:\w{1,20}:)?(?P<name>\w{1,40})(?P<rest>[\s=][^<>]{0,200})?>")
_NAMED = re.compile(r"""(?:\s+name\s*)?=\s*["']?(\w+)["']?\s*""")
_TAG_OR_END = re.compile(r"\s*(?:<|\Z)")


class MarkupTag(NamedTuple):
    name: str
    is_closing: bool
    argument: str  # the x of <parameter name="x">
    is_followed_by_text: bool


def refuse_leaked(arguments: Mapping[str, object], parameters: Collection[str]) -> None:
    """`parameters` are the names that the tool takes."""
    for name in parameters:
        value = arguments.get(name)
        items = value if isinstance(value, list) else [value]
        if any(isinstance(item, str) and _has_leaked(item, name, parameters) for item in items):
            raise RefusedError(
                f"{name} holds tool-call markup, so the call was mis-encoded and nothing was done. "
                "Call again with each argument on its own. If the text is about such markup, put that in backticks."
            )


def _has_leaked(text: str, argument: str, parameters: Collection[str]) -> bool:
    prose = _without_code(html.unescape(text))
    tags = _tags(prose)
    return (
        _closes_what_it_never_opened(tags, argument)
        or _ends_in_an_argument(tags, parameters)
        or _ends_in_an_element_named_as_one(prose, parameters)
        or _goes_on_as_json(prose, parameters)
    )


def _without_code(text: str) -> str:
    lines = []
    for line in _CODE_BLOCK.sub("code", text).split("\n"):
        without_spans = _CODE_SPAN.sub("code", line)
        has_stray_backtick = "`" in without_spans  # so the others may have been paired wrongly
        lines.append(line if has_stray_backtick else without_spans)
    return "\n".join(lines)


def _ends_in_an_element_named_as_one(prose: str, parameters: Collection[str]) -> bool:
    """Only one that says who gets the text. Others, such as `<source>`, are everyday XML."""
    last = _LAST_ELEMENT.search(prose)
    return bool(last and last[1] in ("slug", "project") and last[1] in parameters)


def _goes_on_as_json(prose: str, parameters: Collection[str]) -> bool:
    """As in `text", "slug": "x"}`. Ordinary JSON opens its braces and quotation marks before it closes them."""
    for key in _NEXT_JSON_KEY.finditer(prose):
        if key[1] in parameters:
            closes_unopened_brace = prose.rstrip().endswith("}") and prose.count("}") > prose.count("{")
            closes_unopened_quote = prose.count('"', 0, key.start()) % 2 == 0
            return closes_unopened_brace or (closes_unopened_quote and "{" not in prose[: key.start()])
    return False


def _tags(prose: str) -> list[MarkupTag]:
    tags = []
    for found in _TAG.finditer(prose):
        named = _NAMED.fullmatch(found["rest"] or "")
        argument = named[1] if named and found["name"] == "parameter" else ""
        is_followed_by_text = not _TAG_OR_END.match(prose, found.end())
        tags.append(MarkupTag(found["name"], bool(found["slash"]), argument, is_followed_by_text))
    return tags


def _closes_what_it_never_opened(tags: list[MarkupTag], argument: str) -> bool:
    """Ordinary XML opens what it closes, and a sentence about a tag goes on after it."""
    still_open: Counter[str] = Counter()
    for tag in tags:
        if not tag.is_closing:
            still_open[tag.name] += 1
        elif still_open[tag.name]:
            still_open[tag.name] -= 1
        elif tag.name in (argument, *CALL_TAGS) and not tag.is_followed_by_text:
            return True
    return False


def _ends_in_an_argument(tags: list[MarkupTag], parameters: Collection[str]) -> bool:
    """Ordinary XML may have a <parameter name="id"> too, but a closing tag of its own or a sentence comes after."""
    for tag in reversed(tags):
        if tag.argument in parameters:
            return True
        if tag.is_closing and (tag.name not in CALL_TAGS or tag.is_followed_by_text):
            return False
    return False
