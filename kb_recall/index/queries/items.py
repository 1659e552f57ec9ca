"""`index.items`: the items of READMEs."""

from collections.abc import Iterable

from kb_recall.index import entry_table
from kb_recall.index.connection import MANY, Queries, many
from kb_recall.index.entry_table import CURRENT, CURRENT_OR_ABANDONED, IS_ITEM, LISTED
from kb_recall.index.records import ReadmeItem, Tier
from kb_recall.store.project import PROJECT_KB

_CURATED_TIERS = f"tier IN ({Tier.CURATED_WARNING}, {Tier.OVERVIEW}, {Tier.CURATED})"
_LEFT_WITH_TRIGGERS = (
    "details ->> 'via' LIKE 'finished:%'"
    " AND EXISTS (SELECT 1 FROM triggers WHERE entry = twin AND kind IN ('file', 'command', 'keyword'))"
)


class ItemQueries(Queries):
    def _where(self, where: str, *values: object) -> list[ReadmeItem]:
        return entry_table.items(self._sql, where, *values)

    def at(self, row: int | None) -> ReadmeItem | None:
        found = self._where("row = ?", row) if row else []
        return found[0] if found else None

    def in_readme(self, slug: str, *, with_abandoned: bool) -> list[ReadmeItem]:
        """The current ones, in the README's order."""
        current = CURRENT_OR_ABANDONED if with_abandoned else LISTED
        return self._where(f"slug = ? AND {current} AND {_CURATED_TIERS} ORDER BY position", slug)

    def for_opening(self, slug: str, tier: Tier, most: int) -> list[ReadmeItem]:
        """What people wrote for this README, in its order; then what features left, newest first.

        What a finished feature left with triggers is not among them: it is delivered when one of those matches.
        """
        return self._where(
            f"slug = ? AND tier = ? AND {LISTED} AND NOT coalesce({_LEFT_WITH_TRIGGERS}, 0)"
            " ORDER BY iif(details = '{}', 'z', time) DESC, position LIMIT ?",
            slug,
            tier,
            most,
        )

    def copied_at_finish(self, slug: str) -> list[ReadmeItem]:
        """What `finish` has copied from this feature to the project's README, in that README's order."""
        where = f"slug = ? AND {LISTED} AND {_CURATED_TIERS} AND details ->> 'via' = ? ORDER BY position"
        return self._where(where, PROJECT_KB, f"finished:{slug}")

    def typed_with_digests(self, digests: Iterable[str], slug: str) -> list[ReadmeItem]:
        return self._where(f"digest IN {MANY} AND +slug = ? AND id = '' AND {CURRENT}", many(digests), slug)

    def sources_in_section(self, slug: str, section: str) -> list[str]:
        return self._sql.column("SELECT source FROM entries WHERE slug = ? AND section = ?", slug, section)

    def slugs_holding(self, ids: Iterable[str], digests: Iterable[str]) -> list[str]:
        """The KBs whose READMEs have one of these notes, or one of these texts."""
        return self._sql.column(
            f"SELECT slug FROM entries WHERE id != '' AND id IN {MANY} AND {IS_ITEM}"
            f" UNION SELECT slug FROM entries WHERE digest IN {MANY} AND {IS_ITEM}",
            many(ids),
            many(digests),
        )
