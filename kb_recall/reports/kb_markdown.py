"""A KB as one markdown document for people, as in a pull request's description or an AGENTS.md."""

from __future__ import annotations

from kb_recall.index.database import Index
from kb_recall.index.records import Note, ReadmeItem, Tier
from kb_recall.store import readme
from kb_recall.store.note import NoteText


def render(index: Index, kb: str) -> str:
    """Only what is current, without ids or comments. A note stands in the section that it would be promoted to."""
    feature = index.feature(kb)
    sections: dict[str, list[str]] = {key: [] for key in readme.SECTIONS}
    for entry in index.entries.listed_in(kb):
        if isinstance(entry, ReadmeItem):
            sections.setdefault(entry.section, []).append(entry.source)
        else:
            key = readme.SECTION_FOR_TAG.get(entry.tag) or ("handoff" if entry.tier is Tier.HANDOFF else "notes")
            sections.setdefault(key, []).append(_as_item(entry))
    parts = [f"# {feature.name if feature else kb}"]
    if feature and feature.summary not in ("", *sections["overview"]):
        parts.append(feature.summary)
    if feature and feature.tickets:
        parts.append(f"Tickets: {', '.join(feature.tickets)}")
    parts += [f"## {readme.heading_for(key)}\n\n{readme.joined(items)}" for key, items in sections.items() if items]
    return "\n\n".join(parts)


def _as_item(note: Note) -> str:
    return "- " + "\n".join(
        f"  {line}".rstrip() for line in str(NoteText(note.tag, note.title, note.body)).split("\n")
    ).removeprefix("  ")
