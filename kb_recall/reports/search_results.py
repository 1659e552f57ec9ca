"""A search over one project or several, and how its hits read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from kb_recall.delivery.presenter import Presenter
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.reports.bounded_list import bounded_list, problem_lines
from kb_recall.search import note_search, path_words
from kb_recall.search.filters import Filters
from kb_recall.search.note_search import Hit, Sought

NO_HITS = "Nothing matches. Try other words, or fewer filters."


class ProjectHit(NamedTuple):
    project_index: Index
    hit: Hit


def search_projects(indexes: Sequence[Index], query: str, filters: Filters, limit: int, cwd: str) -> list[ProjectHit]:
    """The best hits in these projects. `_global` is in each of them, and its hits are given once."""
    note_search.check_size(query, limit)
    text = query.encode(errors="replace").decode().strip()
    by_place: dict[tuple[str, str], ProjectHit] = {}
    for index in _indexes_to_search(indexes, filters.slug):
        narrowed = filters
        if filters.slug:
            narrowed = filters._replace(slug=lookup.loose_slug(index, filters.slug))
        for hit in note_search.search(index, _sought(index, text, cwd), narrowed, limit):
            place = (index.project.kb_folder(hit.entry.slug), hit.entry.key)
            by_place.setdefault(place, ProjectHit(index, hit))
    hits = list(by_place.values())
    if len(indexes) > 1:
        hits.sort(key=lambda found: found.hit.score, reverse=True)
    return hits[:limit]


def _sought(index: Index, text: str, cwd: str) -> Sought:
    folders = [cwd, index.project.root]
    text = path_words.with_plain_paths(text, folders)
    paths = path_words.paths_in(text, folders)
    if not paths:
        return Sought(text, bonuses={})
    from kb_recall.reports import anchored_notes  # it brings the readers of code

    return anchored_notes.sought_with(index, text, paths, cwd)


def _indexes_to_search(indexes: Sequence[Index], slug: str) -> Sequence[Index]:
    """A slug that no project has exactly is matched loosely, in the first."""
    if not slug:
        return indexes
    return [index for index in indexes if index.feature(slug)] or indexes[:1]


def for_model(indexes: Sequence[Index], hits: list[ProjectHit], max_chars: int, *, name_projects: bool) -> str:
    problems = problem_lines(indexes)
    if not hits and not problems:
        return NO_HITS
    lines = hit_lines(hits, name_projects=name_projects) or [NO_HITS]
    return bounded_list(problems + lines, max_chars)


def hit_lines(hits: list[ProjectHit], *, name_projects: bool) -> list[str]:
    indexes = {found.project_index for found in hits}
    presenters = {index: Presenter(index) for index in indexes}
    lines = []
    for index, hit in hits:
        place = hit.entry.slug
        if name_projects:
            place = f"{index.project.name}/{place}"
        line = f"{presenters[index].title(hit.entry)} ({_byline(presenters[index], place, hit)})"
        if hit.snippet:
            line += f"\n  {hit.snippet}"
        lines.append(line)
    return lines


def _byline(presenter: Presenter, place: str, hit: Hit) -> str:
    facts = [place]
    if not isinstance(hit.entry, Note):
        facts.append(f"README {hit.entry.section}")
    if hit.entry.author:
        facts.append(presenter.names(hit.entry))
    if hit.entry.date:
        facts.append(hit.entry.date)
    if hit.replaces:
        facts.append(f"replaces id:{hit.replaces}")
    return ", ".join(facts)
