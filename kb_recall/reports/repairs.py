"""The repairs that need no judgement, as one plan."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from kb_recall.changes import journal_records, retire_note
from kb_recall.changes.plans import Plan, combined
from kb_recall.changes.trigger_checks import TriggerChecker
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.reports.audit.findings import AuditFinding, TriggerRepair


class Repairs(NamedTuple):
    plan: Plan
    made: int


def plan_repairs(index: Index, findings: list[AuditFinding]) -> Repairs:
    """A note that is merged, or merged into, has no other repair. What that leaves is found by the next audit."""
    index.refresh()
    plans = _merges(index, findings)
    merged_rows = {note.row for plan in plans for note in plan.built_on}
    by_row = defaultdict(list)
    for finding in findings:
        if finding.trigger and finding.notes[0].row not in merged_rows:
            by_row[finding.notes[0].row].append(finding.trigger)
    plans += [_retriggering(index, note, by_row[note.row]) for note in index.notes.at(by_row)]
    return Repairs(combined(plans)._replace(can_be_undone=True, action="repair"), len(plans))


def _merges(index: Index, findings: list[AuditFinding]) -> list[Plan]:
    plans = []
    retired_rows = set()
    kept_rows = set()
    for finding in findings:
        if not finding.is_mergeable:
            continue
        notes = [note for note in index.notes.at(each.row for each in finding.notes) if not note.retired]
        if len(notes) != len(finding.notes):
            continue
        spare, kept = notes
        if spare.row in retired_rows or spare.row in kept_rows or kept.row in retired_rows:
            continue
        plans.append(retire_note.merging(index, spare, kept))
        retired_rows.add(spare.row)
        kept_rows.add(kept.row)
    return plans


def _retriggering(index: Index, note: Note, repairs: list[TriggerRepair]) -> Plan:
    lists: dict[str, list[str]] = {}
    diff = [f" [id:{note.id}] {note.title}"]
    for name, old, new in dict.fromkeys(repairs):
        triggers = lists.get(name, note.triggers.named(name))
        diff.append(f"-  {name}: {old}")
        if new:
            lists[name] = [new if each == old else each for each in triggers]
            diff.append(f"+  {name}: {new}")
        else:
            lists[name] = [each for each in triggers if each != old]
    data: dict[str, object] = dict(lists)
    new_anchors = [repair.new for repair in repairs if repair.new]
    if code := TriggerChecker(index.project).fingerprints(new_anchors, note.title, note.body):
        data["code"] = code
    return Plan(additions=[journal_records.amending(index, note, "edit", data)], diff_of_notes=diff, built_on=[note])
