"""`index.counts`: how much the KBs hold."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from kb_recall.index.connection import MANY, Queries, many
from kb_recall.index.entry_table import CURRENT_NOTE, CURRENT_OR_ABANDONED, IS_NOTE, LISTED, STALE
from kb_recall.index.records import STARTING_CONFIDENCE, Tier

_TRIED = f"(confidence != {STARTING_CONFIDENCE} OR id IN {MANY})"
# The README items that are not a note of the same KB over again, a subheading, or the feature's summary.
# The index answers for most, so that their text is not read.
_OWN_ITEMS = f"""SELECT slug, count(*) FROM entries AS item INDEXED BY items_counted
    WHERE slug IN {MANY} AND section != '' AND {LISTED} AND source NOT LIKE '###%' AND tier != {Tier.SUMMARY}
    AND (twin = 0 OR NOT EXISTS (SELECT 1 FROM entries WHERE row = item.twin AND slug = item.slug))
    AND (section != 'overview' OR source NOT IN (SELECT summary FROM features WHERE slug = item.slug))
    GROUP BY slug"""


class EntryGroup(NamedTuple):
    slug: str
    is_notes: bool
    tag: str
    state: str  # retired, stale, golden, promoted or current
    entries: int
    chars: int


class SectionSize(NamedTuple):
    slug: str
    section: str
    chars: int
    retired_items: int


class NoteStanding(NamedTuple):
    """Enough of a note to judge how it has served, without its body."""

    row: int
    id: str
    slug: str
    tag: str
    title: str
    date: str
    confidence: int
    is_promoted: bool
    is_stale: bool


class CountQueries(Queries):
    def current_notes(self) -> int:
        return self._sql.count(f"SELECT count(*) FROM entries WHERE {CURRENT_NOTE}")

    def current_notes_in(self, slug: str) -> int:
        return self._sql.count(f"SELECT count(*) FROM entries WHERE slug = ? AND {CURRENT_NOTE}", slug)

    def current_notes_by_slug(self) -> dict[str, int]:
        return dict(self._sql.query(f"SELECT slug, count(*) FROM entries WHERE {CURRENT_NOTE} GROUP BY slug"))

    def readme_items_by_slug(self, slugs: Iterable[str]) -> dict[str, int]:
        """What these KBs hold beside their current notes."""
        return dict(self._sql.query(_OWN_ITEMS, many(slugs)))

    def current_notes_by_author(self) -> dict[str, int]:
        return dict(self._sql.query(f"SELECT author, count(*) FROM entries WHERE {CURRENT_NOTE} GROUP BY author"))

    def notes_by_journal(self) -> dict[str, int]:
        """By `slug/file name`, retired ones too."""
        sql = f"SELECT slug || '/' || file, count(*) FROM entries WHERE {IS_NOTE} GROUP BY slug, file"
        return dict(self._sql.query(sql))

    def entries_by_slug(self, slugs: Iterable[str]) -> dict[str, int]:
        return dict(
            self._sql.query(f"SELECT slug, count(*) FROM entries WHERE slug IN {MANY} GROUP BY slug", many(slugs))
        )

    def listed_except(self, keys: Collection[str], slugs: Collection[str], last_tier: Tier) -> int:
        """The entries of these KBs, down to a tier, that have none of these keys."""
        listed = f"slug IN {MANY} AND tier <= ? AND {LISTED}"
        total = self._sql.count(f"SELECT count(*) FROM entries WHERE {listed}", many(slugs), last_tier)
        with_keys = self._sql.count(
            f"SELECT count(*) FROM entries WHERE row IN (SELECT row FROM entries WHERE id != '' AND id IN {MANY}"
            f" UNION SELECT row FROM entries WHERE digest IN {MANY} AND id = '') AND +{listed}",
            many(keys),
            many(keys),
            many(slugs),
            last_tier,
        )
        return total - with_keys

    def groups(self, byline_chars: int) -> list[EntryGroup]:
        """`byline_chars` is added to the length of each entry that would be shown."""
        rows = self._sql.query(
            f"""SELECT slug, {IS_NOTE}, tag, CASE WHEN retired != '' THEN 'retired' WHEN {STALE} != '' THEN 'stale'
            WHEN golden THEN 'golden' WHEN twin THEN 'promoted' ELSE 'current' END,
            count(*), sum(iif(hidden, 0, length(title) + length(body) + ?)) FROM entries GROUP BY 1, 2, 3, 4""",
            byline_chars,
        )
        return list(map(EntryGroup._make, rows))

    def saves_by_day(self, first_day: str, slugs: Iterable[str]) -> dict[tuple[str, bool], int]:
        """By the day, and by whether they are misses."""
        rows = self._sql.query(
            f"SELECT substr(time, 1, 10), tag = 'MISS', count(*) FROM entries WHERE {IS_NOTE} AND time >= ?"
            f" AND +slug IN {MANY} GROUP BY 1, 2",
            first_day,
            many(slugs),
        )
        return {(day, bool(is_miss)): count for day, is_miss, count in rows}

    def section_sizes(self) -> list[SectionSize]:
        rows = self._sql.query(
            f"SELECT slug, section, sum(length(source)), sum(NOT {CURRENT_OR_ABANDONED}) FROM entries"
            " WHERE section != '' GROUP BY slug, section"
        )
        return list(map(SectionSize._make, rows))

    def standings_of_tried_or_older(self, tried_ids: Iterable[str], day: str) -> list[NoteStanding]:
        """Of the current notes that have these ids, whose confidence has moved, or that date from before the day."""
        return self._standings(f"({_TRIED} OR date < ?)", many(tried_ids), day)

    def standings_of_tried(self, slugs: Iterable[str], delivered_ids: Iterable[str]) -> list[NoteStanding]:
        """Of these KBs' current notes that were delivered, or whose confidence has moved."""
        return self._standings(f"+slug IN {MANY} AND {_TRIED}", many(slugs), many(delivered_ids))

    def _standings(self, where: str, *values: object) -> list[NoteStanding]:
        """Without handoffs, which say where work stopped and are not there to serve again."""
        columns = f"row, id, slug, tag, title, date, confidence, twin != 0, {STALE} != ''"
        lasting = f"{CURRENT_NOTE} AND tier != {Tier.HANDOFF}"
        rows = self._sql.query(f"SELECT {columns} FROM entries WHERE {lasting} AND {where}", *values)
        return list(map(NoteStanding._make, rows))
