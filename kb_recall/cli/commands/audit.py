"""`recall audit`."""

from __future__ import annotations

from itertools import groupby
from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Feature, Json, Yes
from kb_recall.index import lookup
from kb_recall.quantities import counted
from kb_recall.safe_text import clipped


def run(
    fix: Annotated[bool, typer.Option("--fix", help="Offer the mechanical repairs as a diff.")] = False,
    feature: Feature = "",
    limit: Annotated[int, typer.Option(min=1, help="The most findings of each kind to print.")] = 10,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """List what needs a person, most useful first."""
    from kb_recall.reports import audit, repairs
    from kb_recall.sharing import branches

    with terminal.progress() as report_step:
        report_step("Reading the KBs")
        index = terminal.open_index()
        kb = feature and lookup.loose_slug(index, feature)
        findings = audit.audit(index, report_step)
        report_step("Looking for merged branches")
        findings += map(audit.merged_finding, branches.merged_features(index).slugs)
    findings = [each for each in findings if not kb or kb in (each.slug, *(note.slug for note in each.notes))]
    if fix:
        terminal.carry_out(index, lambda: repairs.plan_repairs(index, findings), yes=yes, as_json=as_json)
    elif as_json:
        terminal.print_json(
            [
                {
                    "kind": each.kind,
                    "feature": each.slug or None,
                    "ids": [note.id for note in each.notes],
                    "message": each.text,
                }
                for each in findings
            ]
        )
    else:
        for kind, group in groupby(findings, key=lambda finding: finding.kind):
            found = list(group)
            terminal.say(f"{kind.capitalize()} ({len(found):,})", bold=True)
            for finding in found[:limit]:
                titles = "".join(f"\n    [id:{note.id}] {clipped(note.title, 100)}" for note in finding.notes)
                terminal.say(f"  {finding.slug + ': ' if finding.slug else ''}{finding.text}{titles}")
        fixable = sum(bool(each.trigger) or each.is_mergeable for each in findings)
        offer = f" `recall audit --fix` can repair {fixable:,}." if fixable else ""
        terminal.say(f"{counted(len(findings), 'finding')}.{offer}" if findings else "Nothing needs you.")
