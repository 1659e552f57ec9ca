"""The repairs that need no judgement, as one plan."""

from __future__ import annotations

from typing import Any

from kb_recall.changes import retire_note, writing
from kb_recall.changes.plans import Plan
from kb_recall.changes.trigger_checks import TriggerChecker
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.quantities import counted
from kb_recall.reports.audit.findings import AuditFinding


def plan_repairs(index: Index, findings: list[AuditFinding]) -> Plan:
    """A note that is merged, or merged into, has no other repair. What that leaves is found by the next audit."""
    index.refresh()
    plans, busy, retired = [], set[int](), set[int]()
    by_note: dict[int, list[tuple[str, str, str]]] = {}
    for finding in findings:
        if finding.trigger:
            by_note.setdefault(finding.notes[0].row, []).append(finding.trigger)
    for finding in (each for each in findings if each.is_mergeable):
        notes = [note for note in index.notes.at(each.row for each in finding.notes) if not note.retired]
        if len(notes) == 2 and notes[0].row not in busy and notes[1].row not in retired:
            plans.append(retire_note.merged(index, *notes))
            busy.update(note.row for note in notes)
            retired.add(notes[0].row)
    plans += [_retriggered(index, note, by_note[note.row]) for note in index.notes.at(by_note.keys() - busy)]
    records, shown = [each for plan in plans for each in plan.records], [each for plan in plans for each in plan.shown]
    return Plan(f"Made {counted(len(plans), 'repair')}.", records=records, shown=shown, needs_review=True)


def _retriggered(index: Index, note: Note, changes: list[tuple[str, str, str]]) -> Plan:
    data: dict[str, Any] = {}
    shown = [f" [id:{note.id}] {note.title}"]
    for name, old, new in dict.fromkeys(changes):
        data[name] = [
            new if each == old else each for each in data.get(name, note.triggers.named(name)) if new or each != old
        ]
        shown += [f"-  {name}: {old}", *[f"+  {name}: {new}"] * bool(new)]
    if code := TriggerChecker(index.project).fingerprints([new for *_, new in changes if new]):
        data["code"] = code
    return Plan("", records=[(note.slug, writing.amendment(index, note, "edit", data))], shown=shown)
