"""`recall check`."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Feature, Json
from kb_recall.index import lookup
from kb_recall.index.records import Note
from kb_recall.quantities import counted
from kb_recall.safe_text import clipped

MOST_NOTES = 10
MOST_DIFFS = 50
MOST_DIFF_LINES = 40


def run(
    since: Annotated[
        str, typer.Option(metavar="REF", help="Only notes that changes since REF undermine. Exits 1 if there are any.")
    ] = "",
    feature: Feature = "",
    as_json: Json = False,
) -> None:
    """Compare every anchor with today's code: current, moved, changed, gone, or unknown from here."""
    from kb_recall.anchors import staleness

    index = terminal.open_index()
    kb = feature and lookup.loose_slug(index, feature)
    with staleness.checker_for(index) as checker:
        is_touched = checker.changed_since(since) if since else None
        results = [each for each in staleness.check(index, checker) if kb in ("", each.entry.slug)]
        if is_touched:
            results = [
                each
                for each in results
                if each.verdict.state != "current" and is_touched(each.anchor, each.fingerprint)
            ]
        changed = [each for each in results if each.verdict.state == "changed"][:MOST_DIFFS]
        diffs = {
            each.anchor + each.entry.id: checker.diff(each.anchor, each.fingerprint, each.verdict) for each in changed
        }
    rows = [
        {
            "id": entry.id if isinstance(entry, Note) else None,
            "anchor": anchor,
            "state": verdict.state,
            "feature": entry.slug,
        }
        | {
            "section": None if isinstance(entry, Note) else entry.section,
            "title": entry.title,
            "moved_to": verdict.moved_to or None,
        }
        | {"detail": verdict.detail or None, "diff": diffs.get(anchor + entry.id) or None}
        for entry, anchor, _, verdict in results
    ]
    if as_json:
        terminal.print_json(rows)
    else:
        _print_check(rows)
    if since and any(each.is_stale for each in results):
        raise typer.Exit(1)


def _print_check(rows: list[dict[str, str | None]]) -> None:
    alike = defaultdict(list)
    for row in (each for each in rows if each["state"] != "current" or each["detail"]):
        alike[row["state"], row["anchor"], row["moved_to"], row["detail"], row["diff"]].append(row)
    for (state, anchor, moved_to, detail, diff), group in alike.items():
        terminal.say(
            f"{state}: {anchor}" + f" -> {moved_to}" * bool(moved_to) + f" ({detail})" * bool(detail), bold=True
        )
        for row in group[:MOST_NOTES]:
            note = f"[id:{row['id']}] {clipped(str(row['title']), 100)}" if row["id"] else "README key file"
            terminal.say(f"  {row['feature']} {note}")
        if len(group) > MOST_NOTES:
            terminal.say(f"  and {len(group) - MOST_NOTES:,} more")
        if diff:
            terminal.print_diff("\n".join(diff.splitlines()[:MOST_DIFF_LINES]))
    states = Counter(row["state"] for row in rows)
    tally = "".join(f", {count:,} {state}" for state, count in states.most_common())
    terminal.say(f"{counted(len(rows), 'anchor')}{tally}.")
    if states["changed"] or states["moved"]:
        terminal.say("If a note still holds, `recall edit ID --still-true` ties it to today's code.")
