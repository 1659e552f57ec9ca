"""One file of a KB as the index takes it in. Whatever is wrong with the file is named, and the rest is read."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.index.records import Tier
from kb_recall.store import files, git_markers, old_format, readme
from kb_recall.store.note import NoteText
from kb_recall.store.project import is_readme

WARNING_TAGS = ("gotcha", "constraint", "rule")
_STATUSES = dict.fromkeys(("finished", "done", "merged", "closed", "complete", "completed", "shipped"), "finished")


class Piece(NamedTuple):
    """A note or a README item, ready to be a row."""

    text: NoteText
    tier: int
    id: str = ""
    section: str = ""
    source: str = ""
    problem: str = ""


class Readable(NamedTuple):
    """As much of a file as can be read, and what is wrong with it."""

    text: str
    problem: str = ""
    has_conflict_markers: bool = False


def readable(path: str) -> Readable:
    problem = ""
    try:
        text = files.read_in_store(path).text
    except files.DamagedError as damaged:
        from kb_recall.store import damage

        text = damage.readable_text(damaged.data)
        problem = str(damaged)
    except RefusedError as refusal:
        return Readable("", str(refusal))
    except OSError as error:
        return Readable("", f"{path} cannot be read: {error.strerror}.")
    if git_markers.has_conflict(text):
        from kb_recall.store import conflicts

        marked = conflicts.marked_readme if is_readme(os.path.basename(path)) else conflicts.marked_journal
        return Readable(
            marked(text), problem or git_markers.CONFLICT_ADVICE.format(path), has_conflict_markers=not problem
        )
    return Readable(text, problem)


def readme_problem(document: readme.Readme, text: str, path: str) -> str:
    if old_format.is_old_readme(text):
        return old_format.ADVICE.format(path)
    if document.matter.problem:
        return f"{path}: {document.matter.problem}. Correct it by hand."
    if line := readme.unclosed_comment_line(document):
        return f"{path}: the comment at line {line} is never closed, and hides the rest. End it with -->."
    return ""


def note_tier(tag: str) -> int:
    return Tier.WARNING if tag in WARNING_TAGS else Tier.HANDOFF if tag == "handoff" else Tier.NOTE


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
        yield Piece(NoteText("", title, names), Tier.SUMMARY, section="summary", source=title), None
    for section in document.sections:
        key = section.key or "overview"
        is_warning = key in ("critical_warnings", "business_rules")
        tier = Tier.CURATED_WARNING if is_warning else Tier.OVERVIEW if key == "overview" else Tier.CURATED
        for item in readme.whole_items(document, section):
            if item.text and not re.fullmatch(r"\s*[-*+]\s*", item.text):
                yield Piece(item.note._replace(links=()), tier, item.origin, key, item.text), item
