"""Reading the table `entries`, which holds notes, README items and summaries so that one search finds them all."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from kb_recall.index.connection import MANY, THIS_BRANCH, THIS_CHECKOUT, Connection, many
from kb_recall.index.note_details import Flags
from kb_recall.index.records import (
    ABANDONED,
    FORGOTTEN,
    GONE_FROM_SOURCE,
    Entry,
    FeatureSummary,
    Knowledge,
    Note,
    ReadmeItem,
    Retirement,
    RetirementCause,
    Tier,
)

# Conditions. They are spelled as in the schema, so that SQLite uses its partial indexes.
# For the same reason a query says `id != ''` before it compares ids, and `+slug` to keep off the index of KBs.
IS_NOTE = "section = ''"
IS_ITEM = f"section != '' AND tier != {Tier.SUMMARY}"
IS_KNOWLEDGE = f"tier != {Tier.SUMMARY}"
CURRENT = "retired = ''"
CURRENT_OR_ABANDONED = "retired IN ('', 'abandoned')"
CURRENT_NOTE = "section = '' AND retired = ''"
LISTED = "retired = '' AND hidden = 0"  # not hidden behind its own README item, or behind a copy of itself
NOT_A_COPY = "(twin OR NOT hidden)"
STANDING = "(always OR guard OR pinned OR golden)"
NEWEST_FIRST = "ORDER BY time DESC, row DESC"
# What has become of an entry's code in this checkout, or nothing. A promoted item shares its note's mark.
# A mark that was made on another branch holds only while the switch has left its file alone.
STALE = (
    f"coalesce((SELECT remark FROM stale_marks WHERE checkout = {THIS_CHECKOUT}"
    " AND entry IN (entries.row, iif(entries.section = '', 0, entries.twin))"
    f" AND (branch = {THIS_BRANCH} OR stamp = file_stamp(path))), '')"
)

_TIERS = tuple(Tier)
_RETIREMENTS = {"": None, str(FORGOTTEN): FORGOTTEN, str(GONE_FROM_SOURCE): GONE_FROM_SOURCE, str(ABANDONED): ABANDONED}


class EntryRow(NamedTuple):
    """The columns that are read. It stays inside this package."""

    row: int
    slug: str
    file: str
    id: str
    section: str
    author: str
    date: str
    time: str
    tag: str
    tier: int
    digest: str
    retired: str
    twin: int
    rival: int
    confidence: int
    always: int
    guard: int
    pinned: int
    golden: int
    stale: str
    title: str
    body: str
    source: str
    details: str


_COLUMNS = [STALE if field == "stale" else field for field in EntryRow._fields]
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM entries WHERE"


def rows(sql: Connection, where: str, *values: object) -> list[EntryRow]:
    return list(map(EntryRow._make, sql.query(f"{_SELECT} {where}", *values)))


def rows_at(sql: Connection, numbers: Iterable[int]) -> list[EntryRow]:
    """In the order given, without those that are gone."""
    wanted = list(numbers)
    if not wanted:
        return []
    found = {each.row: each for each in rows(sql, f"row IN {MANY}", many(wanted))}
    return [found[number] for number in wanted if number in found]


def notes(sql: Connection, where: str, *values: object) -> list[Note]:
    return [as_note(row) for row in rows(sql, f"{IS_NOTE} AND {where}", *values)]


def items(sql: Connection, where: str, *values: object) -> list[ReadmeItem]:
    return [as_item(row) for row in rows(sql, f"{IS_ITEM} AND {where}", *values)]


def knowledge(sql: Connection, where: str, *values: object) -> list[Knowledge]:
    return [_as_knowledge(row) for row in rows(sql, f"{IS_KNOWLEDGE} AND {where}", *values)]


def as_entry(row: EntryRow) -> Entry:
    if row.tier == Tier.SUMMARY:
        return FeatureSummary(row=row.row, slug=row.slug, title=row.title, body=row.body, digest=row.digest)
    return _as_knowledge(row)


def _as_knowledge(row: EntryRow) -> Knowledge:
    return as_item(row) if row.section else as_note(row)


def as_note(row: EntryRow) -> Note:
    return Note(
        row=row.row,
        slug=row.slug,
        file=row.file,
        id=row.id,
        tag=row.tag,
        title=row.title,
        body=row.body,
        digest=row.digest,
        tier=_TIERS[row.tier],
        author=row.author,
        date=row.date,
        time=row.time,
        retired=_retirement(row.retired),
        confidence=row.confidence,
        golden=bool(row.golden),
        flags=_flags(row),
        stale=row.stale,
        item_row=row.twin or None,
        rival_row=row.rival or None,
        details_json=row.details,
    )


def as_item(row: EntryRow) -> ReadmeItem:
    return ReadmeItem(
        row=row.row,
        slug=row.slug,
        section=row.section,
        source=row.source,
        tag=row.tag,
        title=row.title,
        body=row.body,
        digest=row.digest,
        tier=_TIERS[row.tier],
        via=_via(row.details),
        id=row.id,
        note_row=row.twin or None,
        author=row.author,
        date=row.date,
        time=row.time,
        retired=_retirement(row.retired),
        confidence=row.confidence,
        golden=bool(row.golden),
        flags=_flags(row),
        stale=row.stale,
    )


def _via(details: str) -> str:
    if details == "{}":  # as nearly all are
        return ""
    return str(json.loads(details)["via"])


def _flags(row: EntryRow) -> Flags:
    return Flags(bool(row.always), bool(row.guard), bool(row.pinned))


def _retirement(stored: str) -> Retirement | None:
    if stored in _RETIREMENTS:
        return _RETIREMENTS[stored]
    return Retirement(RetirementCause.REPLACED, successor_id=stored)
