"""Which handoffs are still worth giving, and which one a new handoff continues."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

import apsw

from kb_recall.delivery.conversation import Conversation, conversation_hash
from kb_recall.index import which_kb
from kb_recall.index.database import Index
from kb_recall.index.records import Entry, Note, Tier
from kb_recall.quantities import seconds_since
from kb_recall.store.home import Home
from kb_recall.store.project import STANDING_KBS

TRUNK_SECONDS = 14 * 86400


def is_withheld(index: Index, entry: Entry, ancestors: Collection[str]) -> bool:
    """Whether it is a handoff that nothing may bring: its next step is that of an ancestor, or of work that is over."""
    if entry.tier is not Tier.HANDOFF:
        return False
    return entry.slug in ancestors or _has_ended(index, entry.slug)


def is_outdated(index: Index, entry: Entry) -> bool:
    """Whether it is a handoff that its own KB no longer gives. Nothing finishes work on a trunk, so age decides."""
    if entry.tier is not Tier.HANDOFF:
        return False
    if entry.slug in STANDING_KBS:
        return (seconds_since(entry.time) or 0) > TRUNK_SECONDS
    return _has_ended(index, entry.slug)


def _has_ended(index: Index, slug: str) -> bool:
    feature = index.feature(slug)
    return feature is not None and not feature.is_active


def own_first(handoffs: list[Note], session: str) -> list[Note]:
    """After a compaction, a conversation goes on from what it wrote itself."""
    if len(handoffs) < 2:
        return handoffs
    own = _written_in(handoffs, session)
    return own + [handoff for handoff in handoffs if handoff not in own]


def continued(index: Index, slug: str, session: str, named: list[Note]) -> list[Note]:
    """What a new handoff in this KB replaces, besides the notes that it has `named` as superseded."""
    handoffs = index.notes.handoffs(slug)
    if own := _written_in(handoffs, session):
        return own
    if handoffs and which_kb.current_work(index).is_presumed:  # the others' may be about other work
        from kb_recall.store import author, journal  # too slow for a hook, and only a save comes here

        own_journal = journal.file_name(author.username(index.project))
        handoffs = [handoff for handoff in handoffs if handoff.file == own_journal]
    if not handoffs or slug in STANDING_KBS:  # all kinds of work meet on a trunk
        return []
    if session:
        return _first_given(index.project.home, handoffs, session)
    if any(note.tier is Tier.HANDOFF for note in named):
        return []
    return handoffs[:1]


def _written_in(handoffs: list[Note], session: str) -> list[Note]:
    if not session:
        return []
    own_hash = conversation_hash(session)
    return [handoff for handoff in handoffs if handoff.details.conversation == own_hash]


def _first_given(home: Home, handoffs: list[Note], session: str) -> list[Note]:
    """That is the opening's. Any that a search or a load has shown since may be about something else."""
    by_key = {handoff.key: handoff for handoff in handoffs}
    with suppress(apsw.BusyError), Conversation(home, session, agent="") as context:
        if context:
            return [by_key[key] for key in context.seen if key in by_key][:1]
    return []
