"""READMEs that are missing, unsettled or untidy."""

from __future__ import annotations

import os
from collections.abc import Iterator

from kb_recall.changes import finish_feature
from kb_recall.delivery.load import CROWDED_SECTION_CHARS
from kb_recall.index.database import Index
from kb_recall.index.records import FeatureStatus
from kb_recall.quantities import counted
from kb_recall.reports.audit.findings import AuditFinding, FindingKind
from kb_recall.safe_text import clipped
from kb_recall.search import agreement
from kb_recall.store.project import STANDING_KBS

MOST_NOTES_NAMED = 5
MOST_QUOTED_CHARS = 200


def conflicts(index: Index) -> Iterator[AuditFinding]:
    for feature in index.features.with_conflicts():
        text = f"Its README holds both versions of {counted(feature.conflicts, 'rewrite')}. Keep one of each."
        yield AuditFinding(FindingKind.CONFLICT, feature.slug, text)


def disagreements_with_journals(index: Index) -> Iterator[AuditFinding]:
    """A promoted note is delivered as its README words it, so a correction made in the journal reaches nobody."""
    unsettled_slugs = {feature.slug for feature in index.features.with_conflicts()}
    for note in index.notes.promoted():
        item = index.items.at(note.item_row)
        if not item or item.digest == note.digest or item.slug in unsettled_slugs:
            continue
        as_in_readme = note._replace(title=item.title, body=item.body)
        if agreement.may_disagree(note, as_in_readme):
            quoted = clipped(" ".join(f"{item.title} {item.body}".split()), MOST_QUOTED_CHARS)
            text = (
                f"{note.file} and the README of {item.slug} may disagree. "
                f"""The README's wording is delivered: "{quoted}". """
                "Correct the one that is wrong, or save a note that supersedes this one."
            )
            yield AuditFinding(FindingKind.CONTRADICTION, note.slug, text, (note,))


def left_behind(index: Index) -> Iterator[AuditFinding]:
    for feature in index.features.all():
        slug = feature.slug
        has_readme = os.path.lexists(index.project.readme_path(slug))
        if not has_readme and slug not in STANDING_KBS:
            text = "It has notes but no README. If the feature was renamed, move these journals' notes to its folder."
            yield AuditFinding(FindingKind.LEFT_BEHIND, slug, text)
        elif feature.status is FeatureStatus.FINISHED and (notes := finish_feature.left_behind(index, slug)):
            text = f"Finished, but _project lacks {counted(len(notes), 'note')}. Run `recall finish {slug}`."
            named = tuple(notes[:MOST_NOTES_NAMED])
            yield AuditFinding(FindingKind.LEFT_BEHIND, slug, text, named, commands=(("finish", slug),))


def untidy_sections(index: Index) -> Iterator[AuditFinding]:
    for size in index.counts.section_sizes():
        if size.chars > CROWDED_SECTION_CHARS:
            text = f"{size.section} is {size.chars:,} characters. Try /recall:tidy."
            yield AuditFinding(FindingKind.OVERSIZED, size.slug, text)
        if size.retired_items:
            retired = counted(size.retired_items, "retired note")
            text = f"{size.section} still shows {retired} to people. /recall:tidy drops them."
            yield AuditFinding(FindingKind.BROKEN_REFERENCE, size.slug, text)
