"""Recording that a note helped or misled."""

from __future__ import annotations

from typing import NamedTuple

from kb_recall.changes import journal_records, storable_text, target
from kb_recall.changes.plans import Plan
from kb_recall.delivery.conversation import conversation_hash
from kb_recall.errors import RefusedError
from kb_recall.index import note_states
from kb_recall.index.database import Index
from kb_recall.index.records import Note


class Outcome(NamedTuple):
    plan: Plan
    note: Note  # as it was before


def plan_outcome(index: Index, note_id: str, success: bool, detail: str = "", session: str = "") -> Outcome:
    storable_text.check(index.project.home, detail=detail)
    note = target.current_note(index, note_id)
    if session:
        _check_may_vote(index, note, conversation_hash(session), success=success)
    data: dict[str, object] = {"success": success}
    if detail.strip():
        data["detail"] = detail.strip()
    return Outcome(Plan(additions=[journal_records.amending(index, note, "outcome", data, session)]), note)


def _check_may_vote(index: Index, note: Note, conversation: str, *, success: bool) -> None:
    if success and conversation == note.details.conversation:
        raise RefusedError(f"Not counted: this conversation wrote {note.id}, so it cannot vouch for it.")
    for outcome, _ in note_states.outcome_history(index, note):
        if outcome.details.get("conversation") == conversation:
            raise RefusedError(f"Not counted: this conversation has already given an outcome for {note.id}.")
