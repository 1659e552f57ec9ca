"""Everything that the page shows, gathered from the reports."""

from __future__ import annotations

from collections.abc import Callable

from kb_recall.browse import remedies
from kb_recall.browse.audience import PageAudience
from kb_recall.browse.code_places import CodePlaces
from kb_recall.browse.entries import PageEntries, PageRecord
from kb_recall.index.database import Index
from kb_recall.index.records import Feature
from kb_recall.reports import audit, stats, usage_history
from kb_recall.reports.audit.findings import AuditFinding
from kb_recall.sharing import branches
from kb_recall.store import usage
from kb_recall.store.project import STANDING_KBS


def gather(index: Index, audience: PageAudience, report_step: Callable[[str], None]) -> PageRecord:
    findings = audit.audit(index, report_step)  # first, since it renews the notes' stale marks
    report_step("Looking for merged branches")
    findings += map(audit.merged_finding, branches.merged_features(index).slugs)
    report_step("Writing the page")
    places = CodePlaces(index, findings)
    entries = PageEntries(index, audience, places)
    features = [feature for feature in index.features.by_activity() if audience.may_see_kb(feature.slug)]
    return {
        "project": index.project.name,
        "written": usage.now(),
        "isPersonal": audience.is_personal,
        "features": [_of_feature(feature, audience) for feature in features],
        "folds": _folds(index, audience),
        "entries": entries.records(),
        "folders": places.files_by_folder(),
        "findings": [_of_finding(finding, audience, entries) for finding in audience.findings_among(findings)],
        "days": _days(index, audience, [feature.slug for feature in features]),
    }


def _of_feature(feature: Feature, audience: PageAudience) -> PageRecord:
    return {
        "slug": feature.slug,
        "name": feature.name or feature.slug,
        "summary": feature.summary,
        "status": feature.status,
        "isStanding": feature.slug in STANDING_KBS,
        "isPrivate": feature.slug in audience.private_slugs,
        "parent": feature.parent if audience.may_see_kb(feature.parent) else "",
        "branches": feature.branches,
        "tickets": feature.tickets,
        "lastActive": feature.activity[:10],
    }


def _folds(index: Index, audience: PageAudience) -> list[tuple[str, str]]:
    """Each folded feature's slug and where it went, so that links to it last."""
    folded = index.features.folded()
    return [(feature.slug, feature.moved_to) for feature in folded if audience.may_see_kb(feature.moved_to)]


def _of_finding(finding: AuditFinding, audience: PageAudience, entries: PageEntries) -> PageRecord:
    return {
        "kind": finding.kind,
        "feature": finding.slug,
        "text": audience.path_as_shown(finding.text),
        "notes": [entries.keys[note.row] for note in finding.notes if note.row in entries.keys],
        "commands": remedies.commands_for(finding),
    }


def _days(index: Index, audience: PageAudience, slugs: list[str]) -> list[PageRecord]:
    if not audience.is_personal:
        return [{"day": day.day, "saved": day.saves + day.misses} for day in stats.daily_trend(index, slugs, [])]
    trend = stats.daily_trend(index, slugs, usage_history.read(index.project).events)
    return [{"day": day.day, "saved": day.saves + day.misses, "delivered": day.deliveries} for day in trend]
