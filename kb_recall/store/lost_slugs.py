"""Slugs that one's own KBs had to give up to teammates' features. A running agent may still repeat them."""

from __future__ import annotations

from kb_recall.store import marks
from kb_recall.store.project import Project

_KIND = "lost-slugs"


def record(project: Project, old_slug: str, new_slug: str) -> None:
    marks.add(project, _KIND, f"{old_slug}/{new_slug}")


def successors(project: Project) -> dict[str, str]:
    """By each lost slug, the one that the KB has now."""
    pairs = (mark.partition("/") for mark in marks.read(project, _KIND))
    return {old_slug: new_slug for old_slug, _, new_slug in pairs}
