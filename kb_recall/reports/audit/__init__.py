"""What in a project's KBs needs a person, most useful first."""

from __future__ import annotations

from collections.abc import Callable

from kb_recall.index.database import Index
from kb_recall.reports.audit import readmes, relations, triggers, usefulness
from kb_recall.reports.audit.findings import AuditFinding, FindingKind

# Each check, after the name of its step.
_CHECKS = (
    ("Comparing anchors with the code", triggers.outdated_anchors),
    ("Looking for duplicates", relations.near_duplicates),
    ("Looking for repeated misses", relations.repeated_misses),
    ("Reading the logs", usefulness.notable_notes),
    ("Trying triggers", triggers.bad_triggers),
    ("Following references", relations.unsettled_links),
    ("Looking for conflicts", readmes.conflicts),
    ("Comparing READMEs with journals", readmes.disagreements_with_journals),
    ("Looking for notes left behind", readmes.left_behind),
    ("Measuring READMEs", readmes.untidy_sections),
)


def audit(index: Index, report_step: Callable[[str], None]) -> list[AuditFinding]:
    findings = [AuditFinding(FindingKind.UNREADABLE, "", problem) for problem in index.problems()]
    for step, check in _CHECKS:
        report_step(step)
        findings.extend(check(index))
    order = list(FindingKind)
    return sorted(findings, key=lambda finding: order.index(finding.kind))


def merged_finding(slug: str) -> AuditFinding:
    text = f"Its branch is merged. Run `recall finish {slug}`."
    return AuditFinding(FindingKind.MERGED, slug, text, commands=(("finish", slug),))
