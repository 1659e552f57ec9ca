"""A model sometimes ends an argument with the wrong tag, and the rest of its call arrives as that argument."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from kb_recall.errors import RefusedError

CALL_TAGS = ("parameter", "invoke", "function", "function_calls", "tool_call", "arg_value")
_CODE = re.compile(
    r"(?<!`)(`{1,8})(?!`).*?(?<!`)\1(?!`)"  # a span or a fence
    r"|^ *~~~.*?^ *~~~"
    r"|\n\n(?:(?: {4}|\t)[^\n]*\n?)+",  # an indented block
    re.DOTALL | re.MULTILINE,
)
_TAG = re.compile(r"<(?P<slash>/?)(?:\w{1,20}:)?(?P<name>\w{1,40})(?P<rest>[\s=][^<>]{0,200})?>")
_NAMED = re.compile(r"""(?:\s+name\s*)?=\s*["']?(\w+)["']?\s*""")
_TAG_OR_END = re.compile(r"\s*(?:<|\Z)")


class Tag(NamedTuple):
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
    tags = _tags_outside_code(text)
    return _closes_what_it_never_opened(tags, argument) or _ends_in_an_argument(tags, parameters)


def _tags_outside_code(text: str) -> list[Tag]:
    prose = _CODE.sub("code", text)
    tags = []
    for found in _TAG.finditer(prose):
        named = _NAMED.fullmatch(found["rest"] or "")
        argument = named[1] if named and found["name"] == "parameter" else ""
        is_followed_by_text = not _TAG_OR_END.match(prose, found.end())
        tags.append(Tag(found["name"], bool(found["slash"]), argument, is_followed_by_text))
    return tags


def _closes_what_it_never_opened(tags: list[Tag], argument: str) -> bool:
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


def _ends_in_an_argument(tags: list[Tag], parameters: Collection[str]) -> bool:
    """Ordinary XML may have a <parameter name="id"> too, but a closing tag of its own or a sentence comes after."""
    for tag in reversed(tags):
        if tag.argument in parameters:
            return True
        if tag.is_closing and (tag.name not in CALL_TAGS or tag.is_followed_by_text):
            return False
    return False
