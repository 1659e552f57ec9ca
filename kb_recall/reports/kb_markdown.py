"""A KB as one markdown document for people, as in a pull request's description or an AGENTS.md."""

from __future__ import annotations

from collections.abc import Iterator

from kb_recall.delivery.presenter import Presenter
from kb_recall.index.database import Index
from kb_recall.index.records import Entry, Knowledge, Note, ReadmeItem, Tier
from kb_recall.store import readme, withheld
from kb_recall.store.note import NoteText


def render(index: Index, slug: str) -> str:
    """Only what is current, without ids or comments. Whatever is in dispute says so."""
    sections = _items_by_section(index, slug)
    parts = _heading(index, slug, sections["overview"])
    for key, items in sections.items():
        if items:
            parts.append(f"## {readme.heading_for(key)}\n\n{readme.joined(items)}")
    return "\n\n".join(parts)


def _heading(index: Index, slug: str, overview: list[str]) -> list[str]:
    feature = index.feature(slug)
    if not feature:
        return [f"# {slug}"]
    parts = [f"# {feature.name}"]
    if feature.summary and feature.summary not in overview:
        parts.append(feature.summary)
    if feature.tickets:
        parts.append(f"Tickets: {', '.join(feature.tickets)}")
    return parts


def _items_by_section(index: Index, slug: str) -> dict[str, list[str]]:
    presenter = Presenter(index)
    opponents = index.links.opponents()
    sections: dict[str, list[str]] = {key: [] for key in readme.SECTIONS}
    for entry in _each_once(index.entries.listed_in(slug)):
        lines = [_as_markdown(presenter, entry)]
        opposing_rows = [opponent.row for opponent in opponents.get(entry.id, [])]
        for opponent in index.notes.at(opposing_rows):
            if opponent.slug == slug or not withheld.is_private(index.project, opponent.slug):
                lines.append(_contradiction_mark(presenter.worded(opponent)))
        sections.setdefault(_section_of(entry), []).append("\n".join(lines))
    return sections


def _each_once(entries: list[Knowledge]) -> Iterator[Knowledge]:
    """The versions of a note are worded as one item, so only the first of them is kept."""
    rival_rows = set()
    for entry in entries:
        if entry.row in rival_rows:
            continue
        if isinstance(entry, Note) and entry.rival_row:
            rival_rows.add(entry.rival_row)
        yield entry


def _section_of(entry: Knowledge) -> str:
    """A note stands in the section that it would be promoted to."""
    if isinstance(entry, ReadmeItem):
        return entry.section
    if entry.tier is Tier.HANDOFF:
        return "handoff"
    return readme.SECTION_FOR_LASTING_TAG.get(entry.tag, "notes")


def _as_markdown(presenter: Presenter, entry: Knowledge) -> str:
    worded = presenter.worded(entry)
    if isinstance(worded, ReadmeItem):
        return worded.source
    first_line, *body = str(NoteText(worded.tag, worded.title, worded.body)).split("\n")
    lines = [f"- {first_line}", *(f"  {line}" for line in body)]
    return "\n".join(line.rstrip() for line in lines)


def _contradiction_mark(opponent: Entry) -> str:
    return f'  **Not yet settled:** this contradicts "{opponent.title}".'
