"""`index.features`: what each KB's front matter says."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kb_recall.index.connection import MANY, Queries, many
from kb_recall.index.records import Feature, FeatureStatus
from kb_recall.store.landing import Landing

_UNDER_WAY = "status = 'active' AND branches != ''"
_ACTIVE_EXCEPT = f"status = 'active' AND slug NOT IN {MANY}"


class FeatureHead(NamedTuple):
    """What a list for people says of a feature. A thousand are much quicker to read than as `Feature`s."""

    slug: str
    name: str
    summary: str
    status: str
    branches: str  # one on each line, as are the tickets
    tickets: str


class FeatureQueries(Queries):
    def _where(self, where: str, *values: object) -> list[Feature]:
        rows = self._sql.query(f"SELECT {', '.join(Feature._fields)} FROM features WHERE {where}", *values)
        return [
            Feature(
                slug, name, summary, FeatureStatus(status), _lines(branches), _lines(tickets), _lines(guessed), *rest
            )
            for slug, name, summary, status, branches, tickets, guessed, *rest in rows
        ]

    def get(self, slug: str) -> Feature | None:
        found = self._where("slug = ?", slug)
        return found[0] if found else None

    def all(self) -> list[Feature]:
        """By slug, with the standing KBs."""
        return self._where("true ORDER BY slug")

    def heads(self, slugs: Iterable[str] | None = None) -> list[FeatureHead]:
        """By slug: of these KBs, or of all. Without those that were moved into another KB."""
        select = f"SELECT {', '.join(FeatureHead._fields)} FROM features WHERE moved_to = ''"
        if slugs is None:
            rows = self._sql.query(f"{select} ORDER BY slug")
        else:
            rows = self._sql.query(f"{select} AND slug IN {MANY} ORDER BY slug", many(slugs))
        return list(map(FeatureHead._make, rows))

    def slugs(self) -> list[str]:
        return self._sql.column("SELECT slug FROM features")

    def has_slug_in_any_case(self, slug: str) -> bool:
        return bool(self._sql.value("SELECT 1 FROM features WHERE slug = ? COLLATE NOCASE", slug))

    def by_activity(self) -> list[Feature]:
        """Active ones first, each group by its last activity. Without those that were moved into another KB."""
        return self._where("moved_to = '' ORDER BY status != 'active', activity DESC")

    def folded(self) -> list[Feature]:
        """Those that were moved into another KB."""
        return self._where("moved_to != ''")

    def children_of(self, slug: str) -> list[Feature]:
        return self._where("parent = ? ORDER BY slug", slug)

    def under_way(self) -> list[Feature]:
        """The active ones that have a branch, by their last activity."""
        return self._where(f"{_UNDER_WAY} ORDER BY activity DESC")

    def is_any_under_way(self) -> bool:
        return bool(self._sql.value(f"SELECT 1 FROM features WHERE {_UNDER_WAY} LIMIT 1"))

    def active_except(self, slugs: Iterable[str], most: int) -> list[Feature]:
        """By their last activity."""
        return self._where(f"{_ACTIVE_EXCEPT} ORDER BY activity DESC LIMIT ?", many(slugs), most)

    def count_active_except(self, slugs: Iterable[str]) -> int:
        return self._sql.count(f"SELECT count(*) FROM features WHERE {_ACTIVE_EXCEPT}", many(slugs))

    def with_conflicts(self) -> list[Feature]:
        return self._where("conflicts")

    def with_branch(self, branch: str) -> list[Feature]:
        """Active ones first."""
        found = self._where("instr(branches, ?) ORDER BY status != 'active', slug", branch)
        return [feature for feature in found if branch in feature.branches]

    def maybe_named_in(self, text: str) -> list[Feature]:
        """Those with a branch or ticket whose last word is in the text. Active ones first."""
        return self._where(
            f"slug IN (SELECT slug FROM name_endings WHERE word IN {MANY}) ORDER BY status != 'active', activity DESC",
            many(set(_words(text))),
        )

    def slugs_without_branches(self) -> list[str]:
        return self._sql.column("SELECT slug FROM features WHERE branches = '' AND moved_to = ''")

    def active_with_branch_holding(self, text: str) -> list[Feature]:
        return self._where("status = 'active' AND instr(branches, ?)", text)

    def active_with_ticket_holding(self, text: str) -> list[Feature]:
        return self._where("status = 'active' AND instr(tickets, ?)", text)

    def tickets(self) -> dict[str, tuple[str, ...]]:
        """By slug, of every feature."""
        return {slug: _lines(tickets) for slug, tickets in self._sql.query("SELECT slug, tickets FROM features")}

    def landings(self) -> dict[str, Landing]:
        """By slug, of the features that record one."""
        rows = self._sql.query(
            "SELECT slug, merged_as, pull_requests FROM features WHERE merged_as || pull_requests != ''"
        )
        return {slug: Landing(_lines(commits), _lines(numbers)) for slug, commits, numbers in rows}

    def summary_rows_landed_as(self, commit_start: str, pull_request: str) -> list[int]:
        """The rows of the summaries of the features that record either. One that is empty matches none."""
        return self._sql.column(
            "SELECT row FROM features CROSS JOIN entries USING (slug) WHERE section = 'summary'"
            " AND (?1 != '' AND instr(char(10) || merged_as, char(10) || ?1)"
            " OR ?2 != '' AND instr(char(10) || pull_requests || char(10), char(10) || ?2 || char(10)))",
            commit_start,
            pull_request,
        )


def name_endings(names: Iterable[str]) -> set[str]:
    """What the table of that name holds for these branches and tickets."""
    return {words[-1] for name in names if (words := _words(name))}


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _lines(stored: str) -> tuple[str, ...]:
    return tuple(stored.splitlines())
