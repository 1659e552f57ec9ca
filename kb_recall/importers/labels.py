"""The date and tag that people put on a list item or a heading."""

from __future__ import annotations

import re

from kb_recall.importers.item import TAGS, Item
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
_TAG = "|".join(TAGS)
_GAP = r"[ \xa0]*(?:(?:[:：|,·—–]|-+(?= )|\.(?= ))[ \xa0]*)?"
_FIRST_DATE = re.compile(
    rf"(\*\*|__)?([\[(`*_（【]?)(?:date: )?({_DATE})[\])`*_）】]??:?(\1)?(?![\])`*_）】])({_GAP})", re.I
)
_FIRST_TAG = re.compile(rf"(\*\*|__)?`?\[({_TAG})\](?!\()`?:?(\1)?{_GAP}", re.I)
_NAMED_TAG = re.compile(rf"[*_]*({_TAG})s?[*_]*(?:[:：]|$)", re.I)
_LAST_DATE = re.compile(rf"(?:[(\[（](?:\w+:? )?|[—–|-] )({_DATE})[)\]）]?[*_.:]*$", re.I)
_DATED_LEAD = re.compile(rf"\*\*[^*]+?(?:\*\* )?[(\[]({_DATE})[)\]]", re.I)
_STAMP = re.compile(
    rf"^(?:[-*+>] +)?[*_]*(?:date|created|added|(?:last )?updated)(?: on| at)?[*_:： ]+({_DATE})[*_. ]*$", re.I | re.M
)
_CHECKBOX = re.compile(r"\[[ xX]\] +(?!\[[ xX]\])")
_DIGITS = re.compile(r"\d\d")


def dated(item: Item, typed: str) -> Item:
    """`item` with the date `typed`, or with a warning if that cannot be read."""
    try:
        date = parse_date(typed) if typed else ""
    except ValueError as error:
        return item._replace(date="", warning=str(error))
    if date is None:
        return item._replace(warning=f"{typed[:60]} is not a full date. Write it as YYYY-MM-DD.")
    return item._replace(date=date) if date else item


def labelled(item: Item, text: str) -> tuple[Item, str]:
    """`item` with the date and tag that `text` states, and the text without those that open it."""
    if box := _CHECKBOX.match(text):
        item, rest = labelled(item, text[box.end() :])
        return item, box[0] + rest
    tag, text = _without_tag(text)
    if first := _FIRST_DATE.match(text):
        read = dated(Item(""), first[3])
        item = dated(item, first[3])
        rest = text[first.end() :]
        opens_sentence = not (first[2] or first[4] or first[5].strip()) and rest[:1].islower()
        if read.date and not opens_sentence:
            text = _reopened(first[1], first[4], rest)
    elif _DIGITS.search(line := text.partition("\n")[0]):
        found = _LAST_DATE.search(line, max(0, len(line) - 70)) or _DATED_LEAD.match(line, 0, 300)
        item = dated(item, found[1]) if found else item
    if not tag:
        tag, text = _without_tag(text)
    if not tag and (named := _NAMED_TAG.match(text)):
        tag = named[1].lower()
    return item._replace(tag=tag) if tag in TAGS else item, text


def is_date(text: str) -> bool:
    return bool(_FIRST_DATE.fullmatch(text))


def stamp(text: str) -> re.Match[str] | None:
    """A line such as `Date: 2026-09-02` or `Created on 02.09.2026`. Its group is the date."""
    return _STAMP.search(text)


def _without_tag(text: str) -> tuple[str, str]:
    first = _FIRST_TAG.match(text)
    if not first:
        return "", text
    rest = _reopened(first[1], first[3], text[first.end() :])
    if second := _FIRST_TAG.match(rest):  # a note has one tag, so the next one becomes a word
        rest = _reopened(second[1], second[3], f"({second[2]}) {rest[second.end() :]}")
    return first[2].lower(), rest


def _reopened(bold_start: str | None, bold_end: str | None, rest: str) -> str:
    """`**[bug] Title**` leaves `**Title**`, and `**[bug]** Title` leaves `Title`."""
    return (bold_start + rest if bold_start and not bold_end else rest).lstrip("\n")
