"""Narrowing a search or a log."""

from __future__ import annotations

import re
from datetime import date, timedelta
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.index.database import MANY, Index, many
from kb_recall.store import journal
from kb_recall.store.dates import parse_date
from kb_recall.store.note import TAGS


class Filters(NamedTuple):
    kb: str = ""
    tag: str = ""
    author: str = ""
    since: str = ""
    min_confidence: float = 0
    retired: bool = False  # include retired notes; the caller applies this one

    def sql(self, index: Index) -> tuple[str, tuple[object, ...]]:
        """A condition on `entries`, empty if there is none, and its values."""
        if not 0 <= self.min_confidence <= 1:
            raise RefusedError("min_confidence runs from 0 to 1.")
        conditions = {
            "kb = ?": self.kb,
            "tag = ?": self.tag and _tag(self.tag),
            f"author IN {MANY}": self.author and many(_authors(index, self.author)),
            "date >= ?": self.since and _day(self.since),
            "confidence >= ?": round(self.min_confidence * 100),
        }
        used = {condition: value for condition, value in conditions.items() if value}
        return " AND ".join(used), tuple(used.values())


def _tag(typed: str) -> str:
    for tag in TAGS:
        if tag.lower() == typed.strip("[] ").lower():
            return tag
    raise RefusedError(f"That is not a tag. Use one of: {', '.join(TAGS)}.")


def _authors(index: Index, typed: str) -> list[str]:
    """Everyone with that name, or that word in their name."""
    wanted = f"-{journal.author_key(typed)}-"
    authors = index.query("SELECT DISTINCT author FROM entries")
    return [author for (author,) in authors if author and wanted in f"-{journal.author_key(author)}-"]


def _day(typed: str) -> str:
    if ago := re.fullmatch(r"(\d{1,4}) ?([dw])\w*(?: ago)?", typed.strip()):
        return (date.today() - timedelta(days=int(ago[1]) * (7 if ago[2] == "w" else 1))).isoformat()
    try:
        day = parse_date(typed)
    except ValueError as ambiguous:
        raise RefusedError(f"In since, {ambiguous}") from None
    if not day:
        raise RefusedError("since must be a date such as 2026-09-02, or an age such as 7d or 2w.")
    return day
