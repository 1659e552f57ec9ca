"""What is refused in any text that we are asked to store."""

from __future__ import annotations

import re

from kb_recall.errors import RefusedError
from kb_recall.store import secrets
from kb_recall.store.home import Home

MAX_NOTE_CHARS, MAX_SECTION_CHARS, MAX_FIELD_CHARS, MAX_LIST_ITEMS = 8000, 200_000, 1000, 50
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def storable(home: Home, limit: int = MAX_FIELD_CHARS, **fields: str | list[str] | None) -> None:
    for name, value in fields.items():
        if isinstance(value, list) and len(value) > MAX_LIST_ITEMS:
            raise RefusedError(f"{name} has {len(value)} items, and the limit is {MAX_LIST_ITEMS}. Use fewer.")
        for text in value if isinstance(value, list) else [value or ""]:
            if len(text) > limit:
                raise RefusedError(
                    f"{name} is {len(text):,} characters, and the limit is {limit:,}. Shorten or split it."
                )
            if _NOT_TEXT.search(text):
                raise RefusedError(f"{name} holds a NUL or bytes that are not UTF-8. Pass it as UTF-8 text.")
    secrets.refuse_any(home, fields)
