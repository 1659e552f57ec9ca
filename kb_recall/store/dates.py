"""Dates as people type them. A time of day is dropped, and the date stays the one that was written."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

MAX_CHARS = 60
EARLIEST_YEAR = 1900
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


class _DateParts(NamedTuple):
    year: str
    month: str
    day: str


def parse_date(text: str) -> str | None:
    """The ISO date, or None if `text` is not one full date. Raises ValueError if it can be read in two ways."""
    if len(text) == len("2026-09-02") and text[4] == text[7] == "-":
        try:
            return date.fromisoformat(text).isoformat()
        except ValueError:
            pass  # it may have digits of another script
    text = " ".join(text.split())
    if len(text) > MAX_CHARS:
        return None
    readings = _readings(unicodedata.normalize("NFKC", text).translate(_DASHES))
    if not readings:
        return None
    if len(readings) > 1:
        raise ValueError(f"the date {text} could be {' or '.join(readings)}. Write it as YYYY-MM-DD.")
    return readings[0]


@lru_cache(maxsize=4096)
def _readings(text: str) -> list[str]:
    """Every ISO date that `text` may mean."""
    if compact := _COMPACT.fullmatch(text):
        return _valid(_DateParts(*compact.groups()))
    if numeric := _NUMERIC.fullmatch(text):
        return _numeric_readings(*numeric.groups())
    if _MONTH.search(text):
        return _with_month_name(text)
    return []


def _numeric_readings(first: str, separator: str, middle: str, last: str) -> list[str]:
    year_first = _DateParts(year=first, month=middle, day=last)
    day_first = _DateParts(day=first, month=middle, year=last)
    month_first = _DateParts(month=first, day=middle, year=last)
    if len(first) == 4 or separator in "年년":
        return _valid(year_first)
    if separator == ".":  # wherever dots are the custom, the day comes first
        return _valid(day_first) or _valid(month_first)
    return _valid(month_first, day_first, year_first)


def _valid(*readings: _DateParts) -> list[str]:
    found = set()
    for reading in readings:
        year = int(reading.year)
        if len(reading.year) == 2:
            year += 2000
        if year >= EARLIEST_YEAR and len(reading.day) <= 2:
            with suppress(ValueError):
                found.add(date(year, int(reading.month), int(reading.day)).isoformat())
    return sorted(found)


def _with_month_name(text: str) -> list[str]:
    from dateutil.parser import parse  # type: ignore[import-untyped, unused-ignore]

    # dateutil fills in whatever is missing, so a date is full only if two different fillings agree.
    with suppress(ValueError, ArithmeticError):
        one = parse(text, default=datetime(2000, 1, 1), ignoretz=True).date()
        other = parse(text, default=datetime(2004, 3, 3), ignoretz=True).date()
        if one == other and one.year >= EARLIEST_YEAR:
            return [one.isoformat()]
    return []
