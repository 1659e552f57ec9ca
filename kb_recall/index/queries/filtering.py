"""What a search or a log is narrowed to."""

from typing import NamedTuple

from kb_recall.index.connection import MANY, many


class EntryFilter(NamedTuple):
    """An empty field lets everything pass."""

    slug: str = ""
    tag: str = ""
    authors: tuple[str, ...] | None = None
    since: str = ""  # a date
    min_confidence: int = 0
    ids: tuple[str, ...] | None = None

    def condition(self) -> tuple[str, list[object]]:
        """On `entries`, with its values."""
        conditions: dict[str, object] = {}
        if self.slug:
            conditions["slug = ?"] = self.slug
        if self.tag:
            conditions["tag = ?"] = self.tag
        if self.authors is not None:
            conditions[f"author IN {MANY}"] = many(self.authors)
        if self.ids is not None:
            conditions[f"id IN {MANY}"] = many(self.ids)
        if self.since:
            conditions["date >= ?"] = self.since
        if self.min_confidence:
            conditions["confidence >= ?"] = self.min_confidence
        return " AND ".join(conditions) or "true", list(conditions.values())
