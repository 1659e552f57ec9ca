"""What in a project's KBs needs a person, most useful first."""

from __future__ import annotations

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from kb_recall.anchors import staleness
from kb_recall.anchors.checker import CHANGED, CURRENT, GONE
from kb_recall.changes import finish_feature
from kb_recall.changes.trigger_checks import MatchesEverythingError, TriggerChecker
from kb_recall.delivery.load import CROWDED_SECTION_CHARS
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.note_details import TRIGGER_LISTS
from kb_recall.index.records import FeatureStatus, Knowledge, ReadmeItem
from kb_recall.quantities import counted
from kb_recall.reports import usage_history
from kb_recall.search import similar_notes
from kb_recall.store.anchor import Anchor
from kb_recall.store.project import GLOBAL_KB, PROJECT_KB, STANDING_KBS
from kb_recall.store.readme import SECTION_FOR_TAG

OFTEN = 5  # deliveries
FAILING = 2  # failures soon after a delivery
UNUSED_DAYS = 30
ALIKE_MISSES = 0.3
KINDS = (
    "unreadable", "conflict", "stale", "duplicate", "contradiction", "repeated miss", "worth promoting", "failing",
    "never delivered", "moved", "dead trigger", "broad trigger", "broken reference", "oversized", "left behind",
    "merged",
)  # fmt: skip


class Finding(NamedTuple):
    kind: str
    kb: str
    text: str  # what is wrong, and what to do
    notes: tuple[Knowledge, ...] = ()
    trigger: tuple[str, str, str] | None = None  # a mechanical repair: the list, the old trigger, the new one or ""
    is_mergeable: bool = False  # its first note into its second


def audit(index: Index, report_step: Callable[[str], None]) -> list[Finding]:
    findings = [Finding("unreadable", "", problem) for problem in index.problems()]
    for step, check in (
        ("Comparing anchors with the code", _anchors),
        ("Looking for duplicates", _alike),
        ("Reading the logs", _by_use),
        ("Trying triggers", _triggers),
        ("Following references", _references),
        ("Measuring READMEs", _readmes),
    ):
        report_step(step)
        findings += check(index)
    return sorted(findings, key=lambda finding: KINDS.index(finding.kind))


def merged_finding(slug: str) -> Finding:
    return Finding("merged", slug, f"Its branch is merged. Run `recall finish {slug}`.")


def _anchors(index: Index) -> Iterator[Finding]:
    with staleness.checker_for(index) as checker:
        results = staleness.check(index, checker)
    for entry, anchor, fingerprint, verdict in results:
        moved = verdict.moved_to if verdict.state != CURRENT else ""
        if isinstance(entry, ReadmeItem) and (verdict.state == GONE or moved):
            fate = f"moved to {moved}" if moved else "is gone"
            yield Finding("broken reference", entry.slug, f"The key file {anchor} {fate}. Mend key_files.")
        elif verdict.state == GONE and not fingerprint and not Anchor.parse(anchor).symbol:
            # A guard may be waiting for its file.
            can_drop = not entry.flags.guard and checker.is_surely_removed(anchor, index.project.is_trunk)
            repair = ("files", anchor, "") if can_drop else None
            yield Finding("dead trigger", entry.slug, f"{anchor} matches no file.", (entry,), repair)
        elif verdict.state in (CHANGED, GONE):
            fate = "has changed" if verdict.state == CHANGED else "is gone"
            option = "--still-true" if verdict.state == CHANGED else "--file ..."
            advice = f"Retire the note, or run `recall edit {entry.id} {option}`."
            yield Finding("stale", entry.slug, f"{anchor} {fate}. {advice}", (entry,))
        elif moved:
            yield Finding("moved", entry.slug, f"{anchor} is now {moved}.", (entry,), ("files", anchor, moved))


def _alike(index: Index) -> Iterator[Finding]:
    for older, newer in similar_notes.pairs(index, similar_notes.NEAR_DUPLICATE, misses=False):
        if similar_notes.may_disagree(older, newer):
            text = "They have nearly the same words but may disagree. Retire one, or keep both."
            yield Finding("contradiction", newer.slug, text, (newer, older))
        elif similar_notes.titles_agree(older, newer):
            kept, spare = similar_notes.kept_and_spare(older, newer)
            is_safe = kept.slug in (spare.slug, PROJECT_KB, GLOBAL_KB)  # or a KB would lose it
            advice = (
                f"Run `recall merge {spare.id} {kept.id}`." if is_safe else "Promote one to the project, and merge."
            )
            yield Finding("duplicate", spare.slug, advice, (spare, kept), is_mergeable=is_safe)
    text = "The same mistake was made again. Put what was missed in the README, or make it a guard."
    yield from (Finding("repeated miss", miss.slug, text, (miss,)) for miss in index.notes.repeated_misses())
    for older, newer in similar_notes.pairs(index, ALIKE_MISSES, misses=True):
        yield Finding("repeated miss", newer.slug, text, (newer, older))


def _by_use(index: Index) -> Iterator[Finding]:
    use = usage_history.read(index.project)
    cutoff = time.strftime("%F", time.gmtime(time.time() - UNUSED_DAYS * 86400))
    rows: dict[str, list[int]] = defaultdict(list)
    for row, note_id, slug, tag, _, date, confidence, is_promoted in index.counts.standings():
        if confidence <= 20 or use.failures[note_id] >= max(FAILING, use.matched[note_id] / 2):
            rows["failing"].append(row)
        elif tag in SECTION_FOR_TAG and not is_promoted and (use.matched[note_id] >= OFTEN or confidence >= 80):
            rows["worth promoting"].append(row)
        elif not use.delivered[note_id] and date < cutoff and slug != GLOBAL_KB and "" < use.first_day < cutoff:
            rows["never delivered"].append(row)
    for note in index.notes.at(rows["failing"]):
        failures = counted(use.failures[note.id], "failure")
        text = f"Confidence {note.confidence / 100:.2f}, and {failures} soon after it was read."
        yield Finding("failing", note.slug, f"{text} Reword or retire it.", (note,))
    for note in index.notes.at(rows["worth promoting"]):
        text = f"Matched {counted(use.matched[note.id], 'time')}, confidence {note.confidence / 100:.2f}."
        yield Finding("worth promoting", note.slug, f"{text} Run `recall promote {note.id}`.", (note,))
    for note in index.notes.at(rows["never delivered"]):
        yield Finding(
            "never delivered", note.slug, f"Not since {use.first_day}. Give it a trigger if it matters.", (note,)
        )


def _triggers(index: Index) -> Iterator[Finding]:
    """Triggers are vetted when saved, but projects grow and journals are edited by hand."""
    checker, verdicts = TriggerChecker(index.project), dict[tuple[str, str], tuple[str, str]]()
    for note in index.notes.with_triggers():
        for name in TRIGGER_LISTS:
            for trigger in note.triggers.named(name):
                if (name, trigger) not in verdicts:
                    verdicts[name, trigger] = _verdict(checker, name, trigger)
                kind, text = verdicts[name, trigger]
                if kind:
                    yield Finding(
                        kind, note.slug, text, (note,), (name, trigger, "") if kind == "dead trigger" else None
                    )


def _verdict(checker: TriggerChecker, name: str, trigger: str) -> tuple[str, str]:
    checker.broad.clear()
    try:
        checker.one(name, trigger)
    except RefusedError as refusal:
        return "broad trigger" if isinstance(refusal, MatchesEverythingError) else "dead trigger", str(refusal)
    return ("broad trigger", f"{checker.broad[0]} Narrow it with `recall edit`.") if checker.broad else ("", "")


def _references(index: Index) -> Iterator[Finding]:
    purged = index.amendments.purged_ids()
    for row, kind, target, resolved in index.links.broken_or_contradicting():
        note, *others = index.notes.at([row, resolved or 0])
        if not others and target not in purged:
            yield Finding("broken reference", note.slug, f"[{kind}:{target}] names no one note.", (note,))
        elif others and not others[0].retired:
            yield Finding("contradiction", note.slug, "Settle it, and retire the one that is wrong.", (note, *others))


def _readmes(index: Index) -> Iterator[Finding]:
    for feature in index.features.with_conflicts():
        text = f"Its README holds both versions of {counted(feature.conflicts, 'rewrite')}. Keep one of each."
        yield Finding("conflict", feature.slug, text)
    for feature in index.features.all():
        if not os.path.lexists(index.project.readme_path(feature.slug)) and feature.slug not in STANDING_KBS:
            text = "It has notes but no README. If the feature was renamed, move these journals' notes to its folder."
            yield Finding("left behind", feature.slug, text)
        elif feature.status is FeatureStatus.FINISHED and (notes := finish_feature.left_behind(index, feature.slug)):
            text = f"Finished, but _project lacks {counted(len(notes), 'note')}. Run `recall finish {feature.slug}`."
            yield Finding("left behind", feature.slug, text, tuple(notes[:5]))
    for kb, section, chars, retired in index.counts.section_sizes():
        if chars > CROWDED_SECTION_CHARS:
            yield Finding("oversized", kb, f"{section} is {chars:,} characters. Try /recall:tidy.")
        if retired:
            text = f"{section} still shows {counted(retired, 'retired note')} to people. /recall:tidy drops them."
            yield Finding("broken reference", kb, text)
