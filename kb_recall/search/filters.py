"""Narrowing a search or a log."""

from __future__ import annotations

import re
from datetime import date, timedelta
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.queries.filtering import EntryFilter
from kb_recall.store import journal
from kb_recall.store.dates import parse_date
from kb_recall.store.note import TAGS

_DAYS_IN = {"d": 1, "w": 7}


class Filters(NamedTuple):
    """As they were typed."""

    slug: str = ""
    tag: str = ""
    author: str = ""
    since: str = ""
    min_confidence: float = 0
    retired: bool = False  # include retired notes; the caller applies this one

    def checked(self, index: Index) -> EntryFilter:
        if not 0 <= self.min_confidence <= 1:
            raise RefusedError("min_confidence runs from 0 to 1.")
        return EntryFilter(
            slug=self.slug,
            tag=_tag(self.tag) if self.tag else "",
            authors=_authors(index, self.author) if self.author else None,
            since=first_day(self.since) if self.since else "",
            min_confidence=round(self.min_confidence * 100),
        )


def _tag(typed: str) -> str:
    for tag in TAGS:
        if tag.lower() == typed.strip("[] ").lower():
            return tag
    raise RefusedError(f"That is not a tag. Use one of: {', '.join(TAGS)}.")


def _authors(index: Index, typed: str) -> tuple[str, ...]:
    """Everyone with that name, or that word in their name."""
    wanted = f"-{journal.author_key(typed)}-"
    return tuple(author for author in index.entries.authors() if wanted in f"-{journal.author_key(author)}-")


def first_day(typed: str) -> str:
    """The ISO date that a `since` stands for."""
    if ago := re.fullmatch(r"(?P<number>\d{1,4}) ?(?P<unit>[dw])\w*(?: ago)?", typed.strip()):
        days = int(ago["number"]) * _DAYS_IN[ago["unit"]]
        return (date.today() - timedelta(days=days)).isoformat()
    try:
        day = parse_date(typed)
    except ValueError as ambiguous:
        raise RefusedError(f"In since, {ambiguous}") from None
    if not day:
        raise RefusedError("since must be a date such as 2026-09-02, or an age such as 7d or 2w.")
    return day
