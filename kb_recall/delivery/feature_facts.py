"""What stands above a loaded KB: its name, its branches and tickets, and what to beware of in it."""

from __future__ import annotations

import os
import re

from kb_recall.index.database import Index
from kb_recall.index.records import Feature
from kb_recall.store.anchor import Anchor

MOST_RELATED = 8
MOST_SHARED_FILES = 200


def lines(index: Index, feature: Feature) -> list[str]:
    related = list(_related(index, feature).items())[:MOST_RELATED]
    facts = {
        "Status": "" if feature.is_active else feature.status,
        "Branches": ", ".join(feature.branches),
        "Parent": feature.parent,
        "Tickets": ", ".join(feature.tickets),
        "Related features": "; ".join(f"{slug} ({how})" for slug, how in related),
        "Key files that are gone": ", ".join(_gone_key_files(index, feature.slug)),
        "Not read in full": " ".join(index.problems(feature.slug)),
    }
    return [_title(feature), *(f"{name}: {value}" for name, value in facts.items() if value)]


def _title(feature: Feature) -> str:
    if feature.summary in ("", feature.name):
        return f"# {feature.name}"
    return f"# {feature.name}: {feature.summary}"


def _related(index: Index, feature: Feature) -> dict[str, str]:
    """By the slug of each other feature, how it is related."""
    listed = _names_in_related_tickets(index, feature.slug)
    own_tickets = listed | {ticket.lower() for ticket in feature.tickets}
    related = {}
    if own_tickets:
        for slug, tickets in index.features.tickets().items():
            if shared := own_tickets.intersection(ticket.lower() for ticket in tickets):
                related[slug] = f"ticket {min(shared).upper()}"
            elif slug.lower() in listed:
                related[slug] = "listed"
    for slug, anchor in index.triggers.key_files_shared_with(feature.slug, MOST_SHARED_FILES):
        related.setdefault(slug, f"shares {Anchor.parse(anchor).path}")
    related.pop(feature.slug, None)
    return related


def _names_in_related_tickets(index: Index, slug: str) -> set[str]:
    """In lower case. A line names tickets or slugs before its colon, and explains them after it."""
    names = set()
    for source in index.items.sources_in_section(slug, "related_tickets"):
        for line in source.lower().split("\n"):
            names.update(re.findall(r"[\w#-]+", line.partition(": ")[0]))
    return names


def _gone_key_files(index: Index, slug: str) -> list[str]:
    anchors = map(Anchor.parse, index.triggers.key_files(slug))
    files = {anchor.path: anchor.file_in(index.project.root) for anchor in anchors if not anchor.may_be_glob}
    return [path for path, file in files.items() if not (file and os.path.exists(file))]
