"""The first line of a journal's entry: `- **DATE** [id:ID] [amends:ID]: words`, of which only the bullet is needed."""

from __future__ import annotations

import re
from typing import NamedTuple

from kb_recall.store.dates import parse_date
from kb_recall.store.note import ID

_BULLET = r" ?(?:[-*+•]|\d{1,4}[.)])[ \t]+"
_BOLD_DATE = r"(?:\*\*|__)(?P<bold_date>(?=[^*_\[]*\d\d)[^*_\[]{6,40}?):?(?:\*\*|__)"
_DATE_IN_DIGITS = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b"
_WORDS_AROUND_A_YEAR = r"[^\[:*]{0,16}\d{4}[^\[:*]{0,8}?(?=\s*(?::|\\?\[))"
_BARE_DATE = rf"(?P<bare_date>{_DATE_IN_DIGITS}|{_WORDS_AROUND_A_YEAR})"
# Markdown formatters put a backslash before brackets.
_ID = rf"\s*\\?\[id: ?(?P<id>{ID})\\?\]"
_AMENDS = rf"\s*\\?\[amends:(?P<target>{ID})\\?\]"
_MISS = r"\s*(?P<miss>\\?\[MISS\\?\])(?=:)"
_SEPARATOR = r":|\s+[-–—](?=\s)"
_HEADER = re.compile(
    rf"(?P<bullet>{_BULLET})(?:{_BOLD_DATE}|{_BARE_DATE})?(?:{_ID})?(?:{_AMENDS}|{_MISS})?(?:{_SEPARATOR})?\s*",
    re.IGNORECASE,
)
_BULLET_THEN_ID = re.compile(rf"{_BULLET}\*\*\d{{4}}-\d\d-\d\d\*\* \[id:({ID})\]", re.IGNORECASE)

BULLET_LINE = re.compile(rf"^{_BULLET}(?![-* ]*$)\S.*", re.MULTILINE)


class Header(NamedTuple):
    bullet: str
    date: str  # ISO; empty if there is none, or it is ambiguous
    date_problem: str
    id: str  # empty if it was typed without one
    target: str  # the note that it amends
    is_miss: bool
    words: str  # the rest of the line


def parse(line: str) -> Header:
    """A line that `BULLET_LINE` matches."""
    found = _HEADER.match(line)
    assert found is not None  # all after the bullet is optional
    bullet, bold_date, bare_date, written_id, target, miss = found.groups("")
    date = problem = ""
    if typed_date := bold_date or bare_date:
        try:
            date = parse_date(typed_date) or ""
        except ValueError as ambiguous:
            problem = str(ambiguous)
    if date or written_id:
        words = line[found.end() :]
    else:  # what looked like a date belongs to the note
        words = line[len(bullet) :]
    return Header(bullet, date, problem, written_id.lower(), target.lower(), bool(miss), words)


def id_in(line: str) -> str:
    """The same as `parse(line).id`, but quick for a line as we write it."""
    if ours := _BULLET_THEN_ID.match(line):
        return ours[1].lower()
    return parse(line).id
