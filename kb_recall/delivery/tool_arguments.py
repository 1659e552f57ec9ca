"""A tool call's arguments in their plain form. The hook and the server must read them alike."""

from __future__ import annotations

from kb_recall.store import outside_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

LISTS = ("files", "commands", "keywords", "slugs", "expand_ids", "sections")


def plain(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Models send null for what they leave out, and a list as JSON text or as its one item."""
    given = {name: value for name, value in arguments.items() if value is not None}
    for name in LISTS:
        if isinstance(given.get(name), str):
            text = given.pop(name)
            if text.strip():
                given[name] = _as_list(text)
    return given


def _as_list(text: str) -> list[str]:
    """A pattern such as `[0-9]+` or `[12]` starts like a list too."""
    if not text.lstrip().startswith("["):
        return [text]
    try:
        items = outside_json.parse_with_comments(text)
    except (ValueError, RecursionError):
        return [text]
    if isinstance(items, list) and all(isinstance(item, str) for item in items):
        return list(items)
    return [text]
