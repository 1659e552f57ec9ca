"""Dates as people type them. A time of day is dropped, and the date stays the one that was written."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

MAX_CHARS = 60
_TIME = r"(?:(?:T|_|,? (?:at |- )?)\d\d?[:.h]?\d\d(?:[:.,]?\d+){0,2} ?(?:[AP]\.?M\.?)? ?[A-Z]{0,4} ?(?:[+-][\d:]+)?)?"
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?|[月火水木金土日])"
_NUMERIC = re.compile(
    rf"(?:{_WEEKDAY},? )?(\d{{1,4}}) ?([-/.年년]) ?(\d\d?) ?(?:\2|[月월]) ?(\d{{1,4}}) ?[日일.]?"
    rf"(?: ?\(?{_WEEKDAY}\)?)?{_TIME}",
    re.IGNORECASE,
)
_COMPACT = re.compile(rf"((?:19|20)\d\d)(\d\d)(\d\d){_TIME}")
_MONTH = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_DASHES = str.maketrans("‐‑‒–—−", "------")


def parse_date(text: str) -> str | None:
    """The ISO date, or None if `text` is not one full date. Raises ValueError if it can be read in two ways."""
    if len(text) == 10 and text[4] == text[7] == "-":
        with suppress(ValueError):
            return date.fromisoformat(text).isoformat()
    text = " ".join(text.split())
    readings = _readings(unicodedata.normalize("NFKC", text).translate(_DASHES)) if len(text) <= MAX_CHARS else []
    if len(readings) > 1:
        raise ValueError(f"the date {text} could be {' or '.join(readings)}. Write it as YYYY-MM-DD.")
    return readings[0] if readings else None


@lru_cache(maxsize=4096)
def _readings(text: str) -> list[str]:
    if compact := _COMPACT.fullmatch(text):
        return _valid([(compact[1], compact[2], compact[3])])
    numeric = _NUMERIC.fullmatch(text)
    if not numeric:
        return _with_month_name(text) if _MONTH.search(text) else []
    first, separator, middle, last = numeric.groups()
    year_first, day_first, month_first = (first, middle, last), (last, middle, first), (last, first, middle)
    if len(first) == 4 or separator in "年년":
        return _valid([year_first])
    if separator == ".":  # wherever dots are the custom, the day comes first
        return _valid([day_first]) or _valid([month_first])
    return _valid([month_first, day_first, year_first])


def _valid(readings: list[tuple[str, str, str]]) -> list[str]:
    found = set()
    for year, month, day in readings:
        if len(day) <= 2 and (len(year) == 2 or int(year) >= 1900):
            with suppress(ValueError):
                found.add(date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day)).isoformat())
    return sorted(found)


def _with_month_name(text: str) -> list[str]:
    from dateutil.parser import parse  # type: ignore[import-untyped, unused-ignore]

    # dateutil fills in whatever is missing, so a date is full only if two different fillings agree.
    fillings = datetime(2000, 1, 1), datetime(2004, 3, 3)
    with suppress(ValueError, ArithmeticError):
        one, other = (parse(text, default=filling, ignoretz=True).date() for filling in fillings)
        if one == other and one.year >= 1900:
            return [one.isoformat()]
    return []
