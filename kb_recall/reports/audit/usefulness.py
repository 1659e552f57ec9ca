"""Notes that have served very well, badly or not at all."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from kb_recall.index.database import Index
from kb_recall.index.outcomes import HIGH_CONFIDENCE
from kb_recall.index.queries.counts import NoteStanding
from kb_recall.quantities import counted
from kb_recall.reports import usage_history
from kb_recall.reports.audit.findings import AuditFinding, FindingKind
from kb_recall.reports.usage_history import UsageHistory
from kb_recall.store.project import GLOBAL_KB
from kb_recall.store.readme import SECTION_FOR_LASTING_TAG

LOW_CONFIDENCE = 20
MANY_MATCHES = 5
SEVERAL_FAILURES = 2
UNUSED_DAYS = 30


def notable_notes(index: Index) -> Iterator[AuditFinding]:
    history = usage_history.read(index.project)
    long_ago = (datetime.now(UTC).date() - timedelta(days=UNUSED_DAYS)).isoformat()
    logs_reach_back = history.first_day != "" and history.first_day < long_ago
    unused_since = long_ago if logs_reach_back else ""  # no note is older than the empty day
    findings = {}  # by row, so that only these notes are read in full
    for standing in index.counts.standings_of_tried_or_older([*history.matched, *history.failures], unused_since):
        if _is_failing(standing, history):
            findings[standing.row] = _failing(standing, history)
        elif _is_worth_promoting(standing, history):
            findings[standing.row] = _worth_promoting(standing, history)
        elif _is_unused_since(unused_since, standing, history):
            text = f"Not since {history.first_day}. Give it a trigger if it matters."
            findings[standing.row] = AuditFinding(FindingKind.NEVER_DELIVERED, standing.slug, text)
    for note in index.notes.at(findings):
        yield findings[note.row]._replace(notes=(note,))


def _is_failing(note: NoteStanding, history: UsageHistory) -> bool:
    failures = history.failures[note.id]
    fails_half_the_time = failures >= SEVERAL_FAILURES and failures >= history.matched[note.id] / 2
    return fails_half_the_time or note.confidence <= LOW_CONFIDENCE


def _failing(note: NoteStanding, history: UsageHistory) -> AuditFinding:
    failures = counted(history.failures[note.id], "failure")
    text = f"Confidence {note.confidence / 100:.2f}, and {failures} soon after it was read. Reword or retire it."
    return AuditFinding(FindingKind.FAILING, note.slug, text)


def _is_worth_promoting(note: NoteStanding, history: UsageHistory) -> bool:
    if note.is_promoted or note.tag not in SECTION_FOR_LASTING_TAG:
        return False
    return history.matched[note.id] >= MANY_MATCHES or note.confidence >= HIGH_CONFIDENCE


def _worth_promoting(note: NoteStanding, history: UsageHistory) -> AuditFinding:
    matches = counted(history.matched[note.id], "time")
    text = f"Matched {matches}, confidence {note.confidence / 100:.2f}. Run `recall promote {note.id}`."
    return AuditFinding(FindingKind.WORTH_PROMOTING, note.slug, text)


def _is_unused_since(day: str, note: NoteStanding, history: UsageHistory) -> bool:
    if note.slug == GLOBAL_KB:  # other projects may use it
        return False
    return note.date < day and not history.delivered[note.id]
