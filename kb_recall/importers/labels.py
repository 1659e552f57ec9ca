"""The date and tag that people put on a list item or a heading."""

from __future__ import annotations

import re

from kb_recall.importers.item import IMPORTABLE_TAGS, SourceItem
from kb_recall.store.dates import parse_date

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
# With dots, the year must have four digits: 3.11.12 is a version.
_DATE = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
    r"(?:\d{4} ?[-‐–/／.年년] ?\d\d? ?[-‐–/／.月월] ?\d\d?(?: ?[日일])?|\d\d?\. ?\d\d?\. ?\d{4}|20\d{6}"
    rf"|\d\d?[-/]\d\d?[-/]\d\d(?:\d\d)?|{_DAY}(?: |-)(?:of )?{_MONTH},?(?: |-)\d\d(?:\d\d)?|{_MONTH} {_DAY},? \d{{4}})"
    r"(?:(?:T|,? (?:at )?)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?(?:Z| UTC| GMT| ?[+-]\d\d:?\d\d)?)?(?![\w/]|\.\d)"
).replace(" ", r"[ \xa0]")
_TAG = "|".join(IMPORTABLE_TAGS)
_GAP = r"[ \xa0]*(?:(?:[:：|,·—–]|-+(?= )|\.(?= ))[ \xa0]*)?"
_FIRST_DATE = re.compile(
    rf"(?P<bold>\*\*|__)?(?P<bracket>[\[(`*_（【]?)(?:date: )?(?P<date>{_DATE})[\])`*_）】]??:?"
    rf"(?P<bold_end>(?P=bold))?(?![\])`*_）】])(?P<gap>{_GAP})",
    re.I,
)
_ANY_DATE = re.compile(rf"(?<!\w){_DATE}", re.I)
_FIRST_TAG = re.compile(rf"(?P<bold>\*\*|__)?`?\[(?P<tag>{_TAG})\](?!\()`?:?(?P<bold_end>(?P=bold))?{_GAP}", re.I)
_NAMED_TAG = re.compile(rf"[*_]*({_TAG})s?[*_]*(?:[:：]|$)", re.I)
_LAST_DATE = re.compile(rf"(?:[(\[（](?:\w+:? )?|[—–|-] )({_DATE})[)\]）]?[*_.:]*$", re.I)
_DATED_LEAD = re.compile(rf"\*\*[^*]+?(?:\*\* )?[(\[]({_DATE})[)\]]", re.I)
_STAMP = re.compile(
    rf"^(?:[-*+>] +)?[*_]*(?:date|created|added|(?:last )?updated)(?: on| at)?[*_:： ]+({_DATE})[*_. ]*$", re.I | re.M
)
_CHECKBOX = re.compile(r"\[[ xX]\] +(?!\[[ xX]\])")
_DIGITS = re.compile(r"\d\d")
_LAST_DATE_CHARS = 70
_DATED_LEAD_CHARS = 300


def dated(item: SourceItem, typed: str) -> SourceItem:
    """`item` with the date `typed`, if any, or with a warning if that cannot be read."""
    if not typed:
        return item
    try:
        date = parse_date(typed)
    except ValueError as ambiguous:
        return item._replace(date="", warning=str(ambiguous))
    if date is None:
        return item._replace(warning=f"{typed[:60]} is not a full date. Write it as YYYY-MM-DD.")
    return item._replace(date=date)


def labelled(item: SourceItem, text: str) -> tuple[SourceItem, str]:
    """`item` with the date and tag that `text` states, and the text without those that open it."""
    if box := _CHECKBOX.match(text):
        item, rest = labelled(item, text[box.end() :])
        return item, box[0] + rest
    tag, text = _without_tag(text)
    date, text = _without_date(text)
    if not tag:  # it may stand after the date
        tag, text = _without_tag(text)
    if not tag and (named := _NAMED_TAG.match(text)):
        tag = named[1].lower()
    if tag in IMPORTABLE_TAGS:
        item = item._replace(tag=tag)
    return dated(item, date), text


def is_date(text: str) -> bool:
    return bool(_FIRST_DATE.fullmatch(text))


def is_only_a_stamp(text: str) -> bool:
    return bool(_STAMP.fullmatch(text))


def first_date(text: str) -> str:
    """As typed. Empty if there is none."""
    if found := _ANY_DATE.search(text):
        return found[0]
    return ""


def stamped_date(text: str) -> str:
    """As typed in a line such as `Date: 2026-09-02` or `Created on 02.09.2026`. Empty if there is none."""
    if stamp := _STAMP.search(text):
        return stamp[1]
    return ""


def _without_date(text: str) -> tuple[str, str]:
    """The date as typed, and the text. A date stays in the text unless it is a readable label at the start."""
    label = _FIRST_DATE.match(text)
    if not label:
        return _date_further_on(text.partition("\n")[0]), text
    rest = text[label.end() :]
    is_set_apart = label["bracket"] or label["bold_end"] or label["gap"].strip()
    opens_a_sentence = not is_set_apart and rest[:1].islower()
    if opens_a_sentence or not _is_readable(label["date"]):
        return label["date"], text
    return label["date"], _reopened(label, rest)


def _date_further_on(line: str) -> str:
    """At the end of the line, or of its bold lead."""
    if not _DIGITS.search(line):
        return ""
    near_the_end = max(0, len(line) - _LAST_DATE_CHARS)
    if found := _LAST_DATE.search(line, near_the_end) or _DATED_LEAD.match(line, 0, _DATED_LEAD_CHARS):
        return found[1]
    return ""


def _is_readable(date: str) -> bool:
    try:
        return parse_date(date) is not None
    except ValueError:
        return False


def _without_tag(text: str) -> tuple[str, str]:
    """The tag that opens the text, if any, and the rest."""
    first = _FIRST_TAG.match(text)
    if not first:
        return "", text
    rest = _reopened(first, text[first.end() :])
    if second := _FIRST_TAG.match(rest):  # a note has one tag, so the next one becomes a word
        rest = _reopened(second, f"({second['tag']}) {rest[second.end() :]}")
    return first["tag"].lower(), rest


def _reopened(label: re.Match[str], rest: str) -> str:
    """`**[bug] Title**` leaves `**Title**`, and `**[bug]** Title` leaves `Title`."""
    if label["bold"] and not label["bold_end"]:
        return label["bold"] + rest
    return rest.lstrip("\n")
