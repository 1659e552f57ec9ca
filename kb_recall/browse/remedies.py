"""The commands that answer each finding, quoted for a POSIX shell."""

from __future__ import annotations

import shlex

from kb_recall.reports.audit.findings import Arguments, AuditFinding, FindingKind


def commands_for(finding: AuditFinding) -> list[str]:
    return [shlex.join(["recall", *_with_slug_as_text(arguments)]) for arguments in _remedies(finding)]


def _remedies(finding: AuditFinding) -> list[Arguments]:
    if finding.commands:
        return list(finding.commands)
    if finding.trigger:
        return [("audit", "--fix", f"--feature={finding.slug}")]
    if finding.kind is FindingKind.UNREADABLE:
        return [("doctor",)]
    if not finding.notes:  # a person has to read the README, and mend it
        return [("load", finding.slug)]
    ids = list(dict.fromkeys(note.id for note in finding.notes))
    match finding.kind:
        case FindingKind.WORTH_PROMOTING | FindingKind.REPEATED_MISS:
            return [("promote", ids[0])]
        case FindingKind.CONTRADICTION if len(ids) > 1:
            return [("forget", note_id) for note_id in ids]
        case FindingKind.FAILING | FindingKind.BROKEN_REFERENCE:
            return [("edit", ids[0]), ("forget", ids[0])]
        case _:
            return [("show", ids[0]), ("forget", ids[0])]


def _with_slug_as_text(arguments: Arguments) -> Arguments:
    """A KB's folder may have any name, even that of an option."""
    command, *rest = arguments
    if command in ("finish", "load") and rest[0].startswith("-"):
        return (command, "--", *rest)
    return arguments
