"""One file of a KB as the index takes it in. Whatever is wrong with the file is named, and the rest is read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb_recall.index import records
from kb_recall.store import readme
from kb_recall.store.note import NoteText

WARNING_TAGS = ("gotcha", "constraint", "rule")
_STATUSES = dict.fromkeys(("finished", "done", "merged", "closed", "complete", "completed", "shipped"), "finished")


class Piece(NamedTuple):
    """A note or a README item, ready to be a row."""

    text: NoteText
    tier: int
    id: str = ""
    section: str = ""
    source: str = ""


def note_tier(tag: str) -> int:
    return records.WARNING if tag in WARNING_TAGS else records.HANDOFF if tag == "handoff" else records.NOTE


def status_of(document: readme.Readme) -> str:
    status = document.matter.text("status").lower().partition(" #")[0].strip()
    return status if status == "abandoned" else _STATUSES.get(status, "active")


def listed(document: readme.Readme, plural: str, singular: str) -> list[str]:
    return [" ".join(item.split()) for item in document.matter.items(plural) or document.matter.items(singular)]


def readme_pieces(document: readme.Readme, slug: str) -> Iterator[tuple[Piece, readme.Item | None]]:
    if not slug.startswith("_"):
        name, summary = document.matter.text("name") or document.title or slug, document.matter.text("summary")
        title = " ".join((f"{name}: {summary}" if summary else name).split())
        names = " ".join([slug, *listed(document, "tickets", "ticket")])
        yield Piece(NoteText("", title, names), records.SUMMARY, section="summary", source=title), None
    for section in document.sections:
        key = section.key or "overview"
        is_warning = key in ("critical_warnings", "business_rules")
        tier = records.CURATED_WARNING if is_warning else records.OVERVIEW if key == "overview" else records.CURATED
        for item in section.items:
            if item.text and not re.fullmatch(r"\s*[-*+]\s*", item.text):
                yield Piece(item.note._replace(links=()), tier, item.origin, key, item.text), item
