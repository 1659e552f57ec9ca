"""`recall audit`."""

from __future__ import annotations

from itertools import groupby
from typing import Annotated

import typer

from kb_recall.cli import carrying_out, terminal
from kb_recall.cli.terminal import Feature, Json, Yes
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.quantities import counted
from kb_recall.reports import audit
from kb_recall.reports.audit.findings import AuditFinding
from kb_recall.reports.repairs import plan_repairs
from kb_recall.safe_text import clipped
from kb_recall.sharing import branches


def run(
    fix: Annotated[bool, typer.Option("--fix", help="Offer the mechanical repairs as a diff.")] = False,
    feature: Feature = "",
    limit: Annotated[int, typer.Option(min=1, help="The most findings of each kind to print.")] = 10,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """List what needs a person, most useful first."""
    with terminal.progress() as report_step:
        report_step("Reading the KBs")
        index = terminal.open_index()
        slug = lookup.loose_slug(index, feature) if feature else ""
        findings = audit.audit(index, report_step)
        report_step("Looking for merged branches")
        findings += map(audit.merged_finding, branches.merged_features(index).slugs)
    if slug:
        findings = [finding for finding in findings if _concerns(finding, slug)]
    if fix:
        _repair(index, findings, yes=yes, as_json=as_json)
    elif as_json:
        terminal.print_json([_as_json(finding) for finding in findings])
    else:
        _print_findings(findings, limit)


def _concerns(finding: AuditFinding, slug: str) -> bool:
    return finding.slug == slug or any(note.slug == slug for note in finding.notes)


def _repair(index: Index, findings: list[AuditFinding], *, yes: bool, as_json: bool) -> None:
    repairs = carrying_out.after_review(
        index, lambda: plan_repairs(index, findings), yes=yes, as_json=as_json, always_asks=True
    )
    carrying_out.print_receipt(f"Made {counted(repairs.made, 'repair')}.", repairs.plan, as_json)


def _as_json(finding: AuditFinding) -> dict[str, object]:
    return {
        "kind": finding.kind,
        "feature": finding.slug or None,
        "ids": [note.id for note in finding.notes],
        "message": finding.text,
    }


def _print_findings(findings: list[AuditFinding], limit: int) -> None:
    if not findings:
        terminal.say("Nothing needs you.")
        return
    for kind, group in groupby(findings, key=lambda finding: finding.kind):
        of_kind = list(group)
        terminal.say(f"{kind.capitalize()} ({len(of_kind):,})", bold=True)
        for finding in of_kind[:limit]:
            _print_finding(finding)
    summary = f"{counted(len(findings), 'finding')}."
    if repairable := [finding for finding in findings if finding.trigger or finding.is_mergeable]:
        summary += f" `recall audit --fix` can repair {len(repairable):,}."
    terminal.say(summary)


def _print_finding(finding: AuditFinding) -> None:
    if finding.slug:
        terminal.say(f"  {finding.slug}: {finding.text}")
    else:
        terminal.say(f"  {finding.text}")
    for note in finding.notes:
        terminal.say(f"    [id:{note.id}] {clipped(note.title, 100)}")
