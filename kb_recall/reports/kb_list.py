"""The list of KBs, as data and as a model reads it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kb_recall.index.branch_features import unlisted_names
from kb_recall.index.database import Index
from kb_recall.index.records import FeatureStatus
from kb_recall.index.which_kb import current_kb
from kb_recall.quantities import counted
from kb_recall.reports.bounded_list import bounded_list, problem_lines
from kb_recall.safe_text import clipped

MOST_SUMMARY_CHARS = 160


class ListedKb(NamedTuple):
    """Its fields are the keys of `recall list --json`."""

    project: str
    slug: str
    name: str
    summary: str
    status: FeatureStatus
    branches: tuple[str, ...]
    tickets: tuple[str, ...]
    notes: int  # with the README's items
    readme_items: int
    last_activity: str
    conflicts: int
    current: bool  # whether it is this branch's


def kbs_of(indexes: Sequence[Index]) -> list[ListedKb]:
    """Project by project. In each, the active ones come first, and then the most recently used."""
    return [kb for index in indexes for kb in _kbs_of_project(index)]


def _kbs_of_project(index: Index) -> Iterator[ListedKb]:
    note_counts = index.counts.current_notes_by_slug()
    item_counts = index.counts.readme_items_by_slug(index.features.slugs())
    current_slug = current_kb(index)
    new_names = unlisted_names(index, [index.project.branch()])  # which the next save or sync will record
    for feature in index.features.by_activity():
        yield ListedKb(
            project=index.project.name,
            slug=feature.slug,
            name=feature.name,
            summary=feature.summary,
            status=feature.status,
            branches=(*feature.branches, *new_names.get(feature.slug, ())),
            tickets=feature.tickets,
            notes=note_counts.get(feature.slug, 0) + item_counts.get(feature.slug, 0),
            readme_items=item_counts.get(feature.slug, 0),
            last_activity=feature.activity[:10],
            conflicts=feature.conflicts,
            current=feature.slug == current_slug,
        )


def for_model(indexes: Sequence[Index], max_chars: int) -> str:
    lines = problem_lines(indexes)
    lines += [_line(kb) for kb in kbs_of(indexes)]
    if not lines:
        return "No features yet. A save on a feature branch creates one."
    return bounded_list(lines, max_chars)


def _line(kb: ListedKb) -> str:
    facts = []
    if kb.current:
        facts.append("this branch")
    if kb.status is not FeatureStatus.ACTIVE:
        facts.append(kb.status.value)
    facts += [*kb.tickets, *kb.branches, counted(kb.notes, "note"), f"last active {kb.last_activity}"]
    if kb.conflicts:
        facts.append(counted(kb.conflicts, "conflict"))
    name = f"{kb.project}/{kb.slug}"
    if kb.summary:
        name += f": {clipped(kb.summary, MOST_SUMMARY_CHARS)}"
    return f"- {name} ({', '.join(facts)})"
