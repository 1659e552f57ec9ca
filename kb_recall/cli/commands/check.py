"""`recall check`."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Annotated, NamedTuple

import typer

from kb_recall.anchors import staleness
from kb_recall.anchors.checker import Checker
from kb_recall.anchors.staleness import Checked
from kb_recall.anchors.undermining import undermined
from kb_recall.anchors.verdict import AnchorState, AnchorVerdict
from kb_recall.cli import terminal
from kb_recall.cli.note_filters import chosen_slug
from kb_recall.cli.note_json import note_id_of, section_of
from kb_recall.cli.terminal import Feature, Json
from kb_recall.index.database import Index
from kb_recall.index.records import Knowledge, Note
from kb_recall.quantities import counted
from kb_recall.safe_text import clipped

MOST_NOTES = 10
MOST_DIFFS = 50
MOST_DIFF_LINES = 40
MOST_TITLE_CHARS = 100


class AnchorFate(NamedTuple):
    """Notes whose anchors have the same fate are printed together."""

    anchor: str
    verdict: AnchorVerdict
    diff: str


def run(
    since: Annotated[
        str, typer.Option(metavar="REF", help="Only notes that changes since REF undermine. Exits 1 if there are any.")
    ] = "",
    feature: Feature = "",
    as_json: Json = False,
) -> None:
    """Compare every anchor with today's code: current, moved, changed, gone, or unknown from here."""
    index = terminal.open_index()
    slug = chosen_slug(index, feature)
    fates = _undermined_since(index, since, slug) if since else _of_every_anchor(index, slug)
    if as_json:
        terminal.print_json([_anchor_json(entry, fate) for entry, fate in fates])
    elif since and not fates:
        terminal.say(f"The changes since {since} undermine no note.")
    else:
        _print_fates(fates)
        _print_tally([fate.verdict for _, fate in fates])
    if since and any(fate.verdict.is_stale for _, fate in fates):
        raise typer.Exit(1)


def _of_every_anchor(index: Index, slug: str) -> list[tuple[Knowledge, AnchorFate]]:
    with staleness.checker_for(index) as checker:
        results = staleness.check(index, checker)
        return _with_fates(checker, [checked for checked in results if slug in ("", checked.entry.slug)])


def _undermined_since(index: Index, ref: str, slug: str) -> list[tuple[Knowledge, AnchorFate]]:
    fates = []
    for entry, anchor, verdict, changes in undermined(index, ref):
        if slug in ("", entry.slug):
            diff = "".join(change.diff for change in changes if verdict.state == AnchorState.CHANGED)
            fates.append((entry, AnchorFate(anchor, verdict, diff)))
    return fates


def _with_fates(checker: Checker, results: list[Checked]) -> list[tuple[Knowledge, AnchorFate]]:
    fates = []
    diffs_left = MOST_DIFFS
    for checked in results:
        diff = ""
        if checked.verdict.state == AnchorState.CHANGED and diffs_left:
            diff = checker.diff(checked.anchor, checked.fingerprint, checked.verdict)
            diffs_left -= 1
        fates.append((checked.entry, AnchorFate(checked.anchor, checked.verdict, diff)))
    return fates


def _anchor_json(entry: Knowledge, fate: AnchorFate) -> dict[str, object]:
    return {
        "id": note_id_of(entry),
        "anchor": fate.anchor,
        "state": fate.verdict.state,
        "feature": entry.slug,
        "section": section_of(entry),
        "title": entry.title,
        "moved_to": fate.verdict.moved_to or None,
        "detail": fate.verdict.detail or None,
        "diff": fate.diff or None,
    }


def _print_fates(fates: list[tuple[Knowledge, AnchorFate]]) -> None:
    entries_by_fate = defaultdict(list)
    for entry, fate in fates:
        if fate.verdict.state != AnchorState.CURRENT or fate.verdict.detail:
            entries_by_fate[fate].append(entry)
    for fate, entries in entries_by_fate.items():
        terminal.say(_heading(fate), bold=True)
        for entry in entries[:MOST_NOTES]:
            terminal.say(f"  {entry.slug} {_name(entry)}")
        if len(entries) > MOST_NOTES:
            terminal.say(f"  and {len(entries) - MOST_NOTES:,} more")
        if fate.diff:
            terminal.print_diff("\n".join(fate.diff.splitlines()[:MOST_DIFF_LINES]))


def _heading(fate: AnchorFate) -> str:
    heading = f"{fate.verdict.state}: {fate.anchor}"
    if fate.verdict.moved_to:
        heading += f" -> {fate.verdict.moved_to}"
    if fate.verdict.detail:
        heading += f" ({fate.verdict.detail})"
    return heading


def _name(entry: Knowledge) -> str:
    if isinstance(entry, Note):
        return f"[id:{entry.id}] {clipped(entry.title, MOST_TITLE_CHARS)}"
    return "README key file"


def _print_tally(verdicts: list[AnchorVerdict]) -> None:
    states = Counter(verdict.state for verdict in verdicts)
    counts = [counted(len(verdicts), "anchor")]
    counts += [f"{count:,} {state}" for state, count in states.most_common()]
    terminal.say(f"{', '.join(counts)}.")
    if states[AnchorState.CHANGED] or states[AnchorState.MOVED]:
        terminal.say("If a note still holds, `recall edit ID --still-true` ties it to today's code.")
