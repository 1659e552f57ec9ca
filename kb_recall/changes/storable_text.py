"""What is refused in any text that we are asked to store."""

from __future__ import annotations

import re

from kb_recall.errors import RefusedError
from kb_recall.store import secrets
from kb_recall.store.home import Home

MAX_NOTE_CHARS = 8000
MAX_SECTION_CHARS = 200_000
MAX_FIELD_CHARS = 1000
MAX_LIST_ITEMS = 50
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def check(home: Home, limit: int = MAX_FIELD_CHARS, **fields: str) -> None:
    """A refusal names the field by its keyword."""
    for name, text in fields.items():
        check_form(name, text, limit)
    secrets.refuse_any(home, fields)


def check_list(home: Home, name: str, texts: list[str]) -> None:
    if len(texts) > MAX_LIST_ITEMS:
        raise RefusedError(f"{name} has {len(texts)} items, and the limit is {MAX_LIST_ITEMS}. Use fewer.")
    for text in texts:
        check_form(name, text, MAX_FIELD_CHARS)
    secrets.refuse_any(home, {name: texts})


def check_form(name: str, text: str, limit: int) -> None:
    """Everything but secrets."""
    if len(text) > limit:
        raise RefusedError(f"{name} is {len(text):,} characters, and the limit is {limit:,}. Shorten or split it.")
    if _NOT_TEXT.search(text):
        raise RefusedError(f"{name} holds a NUL or bytes that are not UTF-8. Pass it as UTF-8 text.")
