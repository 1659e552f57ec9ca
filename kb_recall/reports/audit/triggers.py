"""Triggers that no longer fit the project. They are vetted when saved, but code changes and journals are edited."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from kb_recall.anchors import staleness
from kb_recall.anchors.checker import Checker
from kb_recall.anchors.staleness import Checked
from kb_recall.anchors.verdict import AnchorState
from kb_recall.changes.trigger_checks import MatchesEverythingError, TriggerChecker
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.records import ReadmeItem
from kb_recall.reports.audit.findings import AuditFinding, FindingKind, TriggerRepair
from kb_recall.store.anchor import Anchor


class _TriggerFault(NamedTuple):
    kind: FindingKind
    text: str


def outdated_anchors(index: Index) -> Iterator[AuditFinding]:
    with staleness.checker_for(index) as checker:
        results = staleness.check(index, checker)
    for checked in results:
        if checked.verdict.state == AnchorState.CURRENT:
            continue
        if isinstance(checked.entry, ReadmeItem):
            finding = _of_key_file(checked)
        elif _is_path_without_file(checked):
            finding = _of_path_without_file(index, checker, checked)
        else:
            finding = _of_anchored_code(checked)
        if finding:
            yield finding


def _of_key_file(checked: Checked) -> AuditFinding | None:
    if checked.verdict.moved_to:
        fate = f"moved to {checked.verdict.moved_to}"
    elif checked.verdict.state == AnchorState.GONE:
        fate = "is gone"
    else:
        return None
    text = f"The key file {checked.anchor} {fate}. Mend key_files."
    stale_anchor = checked.anchor if checked.is_stale else ""
    return AuditFinding(FindingKind.BROKEN_REFERENCE, checked.entry.slug, text, stale_anchor=stale_anchor)


def _is_path_without_file(checked: Checked) -> bool:
    """Such a path never stood for any particular code, so it says nothing against its note."""
    return (
        checked.verdict.state == AnchorState.GONE
        and not checked.fingerprint
        and not Anchor.parse(checked.anchor).symbol
    )


def _of_path_without_file(index: Index, checker: Checker, checked: Checked) -> AuditFinding:
    note = checked.entry
    finding = AuditFinding(FindingKind.DEAD_TRIGGER, note.slug, f"{checked.anchor} matches no file.", (note,))
    may_await_its_file = note.flags.guard
    if may_await_its_file or not checker.is_surely_removed(checked.anchor, index.project.is_trunk):
        return finding
    return finding._replace(trigger=TriggerRepair("files", checked.anchor))


def _of_anchored_code(checked: Checked) -> AuditFinding | None:
    note, anchor, _, verdict, is_own_change = checked
    confirm = ("edit", note.id, "--still-true")
    retire = ("forget", note.id)
    if verdict.state == AnchorState.GONE and is_own_change:
        text = f"The note's own work removed {anchor}. Retire the note, or run `recall edit {note.id} --file ...`."
        return AuditFinding(FindingKind.STALE, note.slug, text, (note,), commands=(retire,))
    if verdict.is_stale and is_own_change:
        advice = f"Keep the note: `recall finish` or `recall edit {note.id} --still-true` ties it to the new code."
        text = f"The note's own work changed {anchor}. {advice}"
        return AuditFinding(FindingKind.STALE, note.slug, text, (note,), commands=(confirm,))
    if verdict.state == AnchorState.CHANGED:
        text = f"{anchor} has changed. Retire the note, or run `recall edit {note.id} --still-true`."
        return AuditFinding(
            FindingKind.STALE, note.slug, text, (note,), stale_anchor=anchor, commands=(confirm, retire)
        )
    if verdict.state == AnchorState.GONE:
        text = f"{anchor} is gone. Retire the note, or run `recall edit {note.id} --file ...`."
        return AuditFinding(FindingKind.STALE, note.slug, text, (note,), stale_anchor=anchor, commands=(retire,))
    if verdict.moved_to:
        repair = TriggerRepair("files", anchor, verdict.moved_to)
        return AuditFinding(FindingKind.MOVED, note.slug, f"{anchor} is now {verdict.moved_to}.", (note,), repair)
    return None


def bad_triggers(index: Index) -> Iterator[AuditFinding]:
    fault_of = cache(partial(_fault_of, TriggerChecker(index.project)))  # many notes share a trigger
    for note in index.notes.with_triggers():
        for list_name, triggers in note.triggers.as_stored().items():
            for trigger in triggers:
                fault = fault_of(list_name, trigger)
                if not fault:
                    continue
                repair = None
                if fault.kind is FindingKind.DEAD_TRIGGER:
                    repair = TriggerRepair(list_name, trigger)
                yield AuditFinding(fault.kind, note.slug, fault.text, (note,), repair)


def _fault_of(checker: TriggerChecker, list_name: str, trigger: str) -> _TriggerFault | None:
    checker.broad.clear()
    try:
        checker.one(list_name, trigger)
    except MatchesEverythingError as refusal:
        return _TriggerFault(FindingKind.BROAD_TRIGGER, str(refusal))
    except RefusedError as refusal:
        return _TriggerFault(FindingKind.DEAD_TRIGGER, str(refusal))
    if checker.broad:
        return _TriggerFault(FindingKind.BROAD_TRIGGER, f"{checker.broad[0]} Narrow it with `recall edit`.")
    return None
