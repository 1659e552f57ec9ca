"""Making the records that a change adds to a journal."""

from __future__ import annotations

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from kb_recall.changes.plans import JournalAddition
from kb_recall.delivery.conversation import conversation_hash
from kb_recall.index.database import Index
from kb_recall.index.note_details import StoredDetails
from kb_recall.index.records import Note
from kb_recall.store import journal
from kb_recall.store.author import username
from kb_recall.store.project import Project


def signature(project: Project, session: str = "") -> dict[str, object]:
    """The details that every record carries: when it was written, by whom, and in which conversation."""
    details: dict[str, object] = {"at": journal.utc_time()}
    name = username(project)
    if name != journal.author_key(name):  # otherwise the journal's own name says it
        details["by"] = name
    if session:
        details["conversation"] = conversation_hash(session)
    return details


def without_empty(details: StoredDetails) -> dict[str, object]:
    return {name: value for name, value in details.items() if value}


def amendment(index: Index, note: Note, kind: str, data: StoredDetails, session: str = "") -> journal.Amendment:
    details = {**signature(index.project, session), **data, "at": time_after_amendments(index, note)}
    return journal.Amendment(journal.new_id(), journal.today(), note.id, kind, details)


def amending(index: Index, note: Note, kind: str, data: StoredDetails, session: str = "") -> JournalAddition:
    """An amendment, in the note's own KB."""
    return JournalAddition(note.slug, [amendment(index, note, kind, data, session)])


def time_after_amendments(index: Index, note: Note, earliest: str = "") -> str:
    """The next one must follow the last, even if a clock was wrong. `earliest` stands in for the present."""
    now = earliest or journal.utc_time()
    if earlier := index.amendments.of_note(note.id):
        with suppress(ValueError, OverflowError):  # a time that was typed by hand
            just_after = datetime.fromisoformat(earlier[-1].time).astimezone(UTC) + timedelta(microseconds=1)
            return max(now, journal.utc_time(just_after))
    return now
