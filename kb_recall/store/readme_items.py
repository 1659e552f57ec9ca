"""A README's items, whatever section they are in."""

from __future__ import annotations

from collections.abc import Iterable

from kb_recall.store import readme


def of(text: str) -> list[readme.Item]:
    """Those that have text."""
    return [item for section in readme.parse(text).sections for item in section.items if item.text]


def without(text: str, items: Iterable[readme.Item]) -> str:
    return readme.with_items_replaced(text, [(item, "") for item in items])
