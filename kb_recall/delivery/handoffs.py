"""Which handoffs are still worth giving, and which one a new handoff continues."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

import apsw

from kb_recall.delivery.conversation import Context, Conversation, conversation_hash
from kb_recall.index import ties, which_kb
from kb_recall.index.database import Index
from kb_recall.index.note_details import FeatureTie
from kb_recall.index.records import Entry, Note, Tier
from kb_recall.quantities import seconds_since
from kb_recall.store import branch_commands, choices, marks
from kb_recall.store.branch_commands import Switcher
from kb_recall.store.project import STANDING_KBS, Project

TRUNK_SECONDS = 14 * 86400
_PLACES = "handoff-places"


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


def continued(index: Index, slug: str, session: str, named: list[Note], tie: FeatureTie) -> list[Note]:
    """What a new handoff in this KB replaces, besides the notes that it has `named` as superseded."""
    handoffs = index.notes.handoffs(slug)
    if own := _written_in(handoffs, session):
        return own
    if handoffs and which_kb.current_work(index).is_inferred:  # those from elsewhere may be about other work
        places = marks.read(index.project, _PLACES)
        handoffs = [handoff for handoff in handoffs if _place_mark(index.project, handoff.id) in places]
    if not handoffs or slug in STANDING_KBS:  # all kinds of work meet on a trunk
        return []
    if session:
        latest = _first_given(index.project, handoffs, session)
    elif any(note.tier is Tier.HANDOFF for note in named):
        latest = []
    else:
        latest = handoffs[:1]
    if not latest or is_by_this_person(index.project, latest[0]):
        return latest
    # A teammate's stood in front of the author's own last one, which is now out of date too.
    older = handoffs[handoffs.index(latest[0]) + 1 :]
    own = [handoff for handoff in older if is_by_this_person(index.project, handoff)][:1]
    if ties.are_one_work(tie, latest[0].details.tie):
        return latest + own
    return own


def is_by_this_person(project: Project, note: Note) -> bool:
    from kb_recall.store import author, journal  # only a save needs them

    return journal.author_key(note.author) == journal.author_key(author.username(project))


def record_place(index: Index, handoff_id: str) -> None:
    """Where the feature is only inferred, a handoff continues none but those that were saved in the same place."""
    if which_kb.current_work(index).is_inferred:
        with suppress(OSError):
            marks.add(index.project, _PLACES, _place_mark(index.project, handoff_id))


def _place_mark(project: Project, handoff_id: str) -> str:
    return f"{handoff_id} {project.branch() or project.commit()}"


def _written_in(handoffs: list[Note], session: str) -> list[Note]:
    if not session:
        return []
    own_hash = conversation_hash(session)
    return [handoff for handoff in handoffs if handoff.details.conversation == own_hash]


def _first_given(project: Project, handoffs: list[Note], session: str) -> list[Note]:
    """That is the opening's. Any that a search or a load has shown since may be about something else."""
    by_key = {handoff.key: handoff for handoff in handoffs}
    with suppress(apsw.BusyError), Conversation(project.home, session, agent="") as context:
        if context and not _was_taken_along(project, context, handoffs[0].slug):
            return [by_key[key] for key in context.seen if key in by_key][:1]
    return []


def _was_taken_along(project: Project, context: Context, slug: str) -> bool:
    """Whether it began on other work, and came to this KB only because another conversation changed the branch."""
    began_elsewhere = context.opened_in.get(project.name, [])[:1] != [slug]
    if not (began_elsewhere and project.checkout) or choices.of_conversation(project) == slug:
        return False
    return branch_commands.switcher(project, project.checkout) is Switcher.ANOTHER_CONVERSATION
