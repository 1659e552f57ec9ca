"""The comment that closes a journal's entry, `<!-- recall {...} -->`, and the body that stands above it."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from kb_recall.store.note import item_body

# JSON as it stands in the file. It may have been typed by hand, and keys that we do not know must survive.
Details = dict[str, Any]

_COMMENT = re.compile(r"^(?P<margin>[ \t]*)<!-- recall (?P<json>\{.*\}) -->[ \t]*$", re.MULTILINE)
_COMMENT_START = re.compile(r"^[ \t]*<!-- recall \{", re.MULTILINE)
_DIVIDER = re.compile(r"#{1,6} .*|[-*_ ]{3,}")


class Contents(NamedTuple):
    """What stands under an entry's first line."""

    body: str
    details: Details | None  # None if they are damaged


def as_comment(details: Details) -> str:
    data = json.dumps(details, ensure_ascii=False, separators=(",", ":"))
    escaped = data.replace(">", "\\u003e").replace("<", "\\u003c")  # so that no value can close the comment
    return f"<!-- recall {escaped} -->"


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def parse_contents(text: str, bullet: str) -> Contents:
    comment = _COMMENT.search(text)
    if not comment:
        body = item_body(_without_closing_dividers(text), _width(bullet))
        if _COMMENT_START.search(text):
            return Contents(body, None)
        return Contents(body, {})

    margin = comment["margin"]
    lines = text[: comment.start()].split("\n")[:-1]
    for added_by_hand in text[comment.end() :].strip("\n").split("\n"):
        if _has_words(added_by_hand):
            lines.append(margin + added_by_hand.removeprefix(margin))
    return Contents(item_body(lines, _width(margin or bullet)), _decoded(comment["json"]))


def _without_closing_dividers(text: str) -> list[str]:
    """A heading or a rule between two entries belongs to neither."""
    lines = text.rstrip().split("\n")
    while lines and not _has_words(lines[-1]):
        lines.pop()
    return lines


def _has_words(line: str) -> bool:
    return bool(line.strip()) and not _DIVIDER.fullmatch(line)


def _width(margin: str) -> int:
    return len(margin.expandtabs(4))


def _decoded(data: str) -> Details | None:
    try:
        details: Details = json.loads(data)
        if "\\ud" in data.lower():  # half of a surrogate pair is valid JSON, but cannot be stored
            json.dumps(details, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return None
    return details
