"""Lists of features and of search hits, as data and as a model reads them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from kb_recall.delivery.presenter import Presenter
from kb_recall.index.database import Index
from kb_recall.index.note_details import NoteDetails
from kb_recall.index.records import Entry, Note, ReadmeItem
from kb_recall.index.which_kb import current_kb
from kb_recall.quantities import counted
from kb_recall.safe_text import clipped, inert, size, wrapped

if TYPE_CHECKING:
    from kb_recall.search.filters import Filters
    from kb_recall.search.note_search import Hit

NO_HITS = "Nothing matches. Try other words, or fewer filters."
_INVERSE = {
    "supersedes": "superseded by",
    "resolved": "resolved by",
    "contradicts": "contradicted by",
    "relates": "related",
}


def features(index: Index) -> list[dict[str, Any]]:
    """Active features first, each group by its last activity."""
    notes = index.counts.current_notes_by_slug()
    here = current_kb(index)
    return [
        {
            "project": index.project.name,
            "slug": each.slug,
            "name": each.name,
            "summary": each.summary,
            "status": each.status.value,
            "branches": list(each.branches),
            "tickets": list(each.tickets),
            "notes": notes.get(each.slug, 0),
            "last_activity": each.activity[:10],
            "conflicts": each.conflicts,
            "current": each.slug == here,
        }
        for each in index.features.by_activity()
    ]


def features_text(indexes: Sequence[Index], max_chars: int) -> str:
    lines = [f"Not read in full: {problem}" for index in indexes for problem in index.problems()[:5]]
    for each in (feature for index in indexes for feature in features(index)):
        facts = [
            "this branch" if each["current"] else "",
            "" if each["status"] == "active" else each["status"],
            *each["tickets"],
            *each["branches"],
            counted(each["notes"], "note"),
            f"last active {each['last_activity']}",
            counted(each["conflicts"], "conflict") if each["conflicts"] else "",
        ]
        summary = f": {clipped(each['summary'], 160)}" if each["summary"] else ""
        lines.append(f"- {each['project']}/{each['slug']}{summary} ({', '.join(filter(None, facts))})")
    return _bounded(lines, max_chars) if lines else "No features yet. A save on a feature branch creates one."


def search_projects(indexes: Sequence[Index], query: str, filters: Filters, limit: int) -> list[tuple[Index, Hit]]:
    """The best hits in these projects. `_global` is in each of them, and is given once."""
    from kb_recall.index import lookup
    from kb_recall.search import note_search

    best: dict[tuple[str, str], tuple[Index, Hit]] = {}
    holders = [index for index in indexes if index.feature(filters.slug)] if filters.slug else indexes
    for index in holders or indexes[:1]:
        narrowed = filters._replace(slug=filters.slug and lookup.loose_slug(index, filters.slug))
        for hit in note_search.search(index, query, narrowed, limit):
            best.setdefault((index.project.kb_folder(hit.entry.slug), hit.entry.key), (index, hit))
    hits = list(best.values())
    return (sorted(hits, key=lambda found: -found[1].score) if len(indexes) > 1 else hits)[:limit]


def hits_text(hits: list[tuple[Index, Hit]], max_chars: int, *, name_projects: bool) -> str:
    return _bounded(hit_lines(hits, name_projects=name_projects), max_chars) if hits else NO_HITS


def hit_lines(hits: list[tuple[Index, Hit]], *, name_projects: bool) -> list[str]:
    presenters = {index: Presenter(index) for index in dict(hits)}
    lines = []
    for index, hit in hits:
        entry = hit.entry
        place = f"{index.project.name}/{entry.slug}" if name_projects else entry.slug
        facts = [place, "" if isinstance(entry, Note) else f"README {entry.section}", entry.author, entry.date]
        facts.append(f"replaces id:{hit.replaces}" if hit.replaces else "")
        snippet = f"\n  {hit.snippet}" if hit.snippet else ""
        lines.append(f"{presenters[index].title(entry)} ({', '.join(filter(None, facts))}){snippet}")
    return lines


def _bounded(lines: list[str], max_chars: int) -> str:
    shown, room = list[str](), max_chars - 80
    for line in map(inert, lines):
        room -= size(line) + 1
        if room < 0:
            shown.append(f"And {len(lines) - len(shown):,} more. Narrow it with search_features.")
            break
        shown.append(line)
    return wrapped("\n".join(shown))


def note_data(entry: Entry) -> dict[str, Any]:
    """A note or README item as `--json` gives it."""
    details = entry.details if isinstance(entry, Note) else NoteDetails.of({})
    return {
        "id": entry.id if isinstance(entry, Note) else None,
        "feature": entry.slug,
        "author": entry.author or None,
        "date": entry.date or None,
        "tag": entry.tag or None,
        "title": entry.title,
        "body": entry.body,
        "section": None if isinstance(entry, Note) else entry.section,
        "retired": str(entry.retired) if entry.retired else None,
        "promoted": _is_promoted(entry),
        "confidence": entry.confidence / 100,
        "stale": entry.stale or None,
        "source": details.source or None,
        **details.triggers.as_stored(),
        **entry.flags.as_stored(),
        "golden": entry.golden,
    }


def _is_promoted(entry: Entry) -> bool:
    if isinstance(entry, Note):
        return entry.item_row is not None
    return isinstance(entry, ReadmeItem) and entry.note_row is not None


def hit_data(index: Index, hit: Hit) -> dict[str, Any]:
    found = {"project": index.project.name, "score": round(hit.score, 3), "snippet": hit.snippet}
    return note_data(hit.entry) | found | {"replaces": hit.replaces or None}


def history_data(index: Index, note: Note) -> dict[str, Any]:
    """A note's relations, in both directions, and its outcomes."""
    from kb_recall.index import note_states

    relations = []
    for link in index.links.outgoing(note.row):
        if link.target_row is None:
            relations.append((link.kind, link.target, "(not found)"))
        else:
            relations += [(link.kind, other.id, other.title) for other in index.notes.at([link.target_row])]
    for link in index.links.incoming(note.row):
        relations += [(_INVERSE[link.kind], other.id, other.title) for other in index.notes.at([link.row])]
    return {
        "relations": [dict(zip(("relation", "id", "title"), each, strict=True)) for each in relations],
        "outcomes": [
            {
                "time": each.time,
                "author": each.author,
                "success": each.details.get("success") is True,
                "detail": each.details.get("detail", ""),
                "confidence": confidence / 100,
            }
            for each, confidence in note_states.outcome_history(index, note)
        ],
    }
