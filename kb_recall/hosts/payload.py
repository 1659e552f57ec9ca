"""Reading the JSON that hosts send, in which any field may be missing or of another type."""

from typing import Any

from kb_recall.store import outside_json

JsonObject = dict[str, Any]


def parse_object(source: str) -> JsonObject:
    """Empty if the text is anything but a JSON object."""
    try:
        value = outside_json.parse(source)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def at(payload: object, *path: str) -> object:
    for key in path:
        if not isinstance(payload, dict):
            return None
        payload = payload.get(key)
    return payload


def text(payload: object, *path: str) -> str:
    """The text at `path`; empty if anything else is there."""
    for key in path:  # as in `at`, whose call would be a tenth of the time of reading a transcript
        if not isinstance(payload, dict):
            return ""
        payload = payload.get(key)
    return payload if isinstance(payload, str) else ""


def number(payload: object, *path: str) -> int:
    """The whole number at `path`; 0 if anything else is there."""
    value = at(payload, *path)
    return value if isinstance(value, int) else 0


def items(payload: object, *path: str) -> list[object]:
    """The list at `path`; empty if anything else is there."""
    value = at(payload, *path)
    return value if isinstance(value, list) else []


def fields(payload: object, *path: str) -> JsonObject:
    """The object at `path`; empty if anything else is there."""
    value = at(payload, *path)
    return value if isinstance(value, dict) else {}
