"""Finishing, abandoning or reopening a feature: what should last of it is copied to the project's KB, or taken back."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from kb_recall.changes import kb_files, lasting_items, target
from kb_recall.changes.lasting_items import LastingItem
from kb_recall.changes.plans import Edit, Plan, combined
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.records import Feature, FeatureStatus, Note
from kb_recall.store import choices, front_matter, readme
from kb_recall.store.landing import Landing
from kb_recall.store.project import PROJECT_KB, STANDING_KBS

_COPIED = "copied"  # a key of the feature's front matter
_LISTED_DIGITS = 8


class Finish(NamedTuple):
    plan: Plan
    slug: str
    status: FeatureStatus
    lasting_items: int
    landing: Landing = Landing()  # as it will be recorded


def plan_finish(
    index: Index,
    typed_slug: str,
    typed_status: str,
    find_landing: Callable[[Index, Feature], Landing],
    keep: Sequence[str] = (),
    drop: Sequence[str] = (),
) -> Finish:
    """The status `active` reopens it. `keep` and `drop` are ids that overrule the default."""
    try:
        status = FeatureStatus(typed_status)
    except ValueError:
        raise RefusedError(f"status must be one of: {', '.join(FeatureStatus)}.") from None
    index.refresh()
    slug = target.feature_to_finish(index, typed_slug)
    feature = index.feature(slug)
    if slug in STANDING_KBS or not feature:
        raise RefusedError(f"{slug} is never finished. Name the feature by its slug.")
    if status is FeatureStatus.ACTIVE and feature.is_active:
        return Finish(Plan(), slug, status, 0)
    finishing = _Finishing(index, slug, status, keep, drop)
    copied_notes = index.notes.with_ids(item.note_id for item in finishing.lasting if item.note_id)
    feature_edit = finishing.feature_edit()
    if status is FeatureStatus.FINISHED:
        feature_edit = feature_edit._replace(after=find_landing(index, feature).written_in(feature_edit.after))
    plan = Plan([finishing.project_edit(), feature_edit], built_on=copied_notes, can_be_undone=True)
    if status is not FeatureStatus.ACTIVE:
        plan = plan._replace(bookkeeping=[partial(choices.end_all_of, index.project, slug)])
    landing = Landing.recorded_in(front_matter.parse(feature_edit.after))
    is_a_new_merge = feature.is_active or landing != Landing.recorded_in(front_matter.parse(feature_edit.file.text))
    if status is FeatureStatus.FINISHED and is_a_new_merge:
        from kb_recall.changes import merged_code  # with the parsers of code, too slow to load for every tool

        plan = combined([plan, merged_code.plan_ties(index, feature, landing, finishing.dropped_ids)])
    return Finish(plan, slug, status, len(finishing.lasting), landing)


def left_behind(index: Index, slug: str) -> list[Note]:
    """A finished feature's notes that should last and are not in the project's KB, such as those saved since."""
    return [note for note in index.notes.missing_from(slug, PROJECT_KB) if note.tag in readme.SECTION_FOR_LASTING_TAG]


class _Finishing:
    def __init__(
        self, index: Index, slug: str, status: FeatureStatus, keep: Sequence[str], drop: Sequence[str]
    ) -> None:
        self.index = index
        self.slug = slug
        self.status = status
        self.dropped_ids = {lookup.note(index, each, slug).id for each in drop}
        self.lasting: list[LastingItem] = []
        if status is not FeatureStatus.ACTIVE:
            found = lasting_items.of(index, slug, status, keep)
            self.lasting = [item for item in found if item.key not in self.dropped_ids]
        matter = front_matter.parse(kb_files.readme_file(index.project, slug).text)
        self.copied_before = set(matter.items(_COPIED))

    def feature_edit(self) -> Edit:
        """Text with no id is listed by its digest, or a copy of it that was reworded later would look missing."""
        edit = kb_files.field_edit(self.index.project, self.slug, "status", self.status.value)
        if digests := [item.digest[:_LISTED_DIGITS] for item in self.lasting if not item.note_id]:
            return edit._replace(after=front_matter.with_field(edit.after, _COPIED, digests))
        return edit._replace(after=front_matter.without_field(edit.after, _COPIED))

    def project_edit(self) -> Edit:
        """What people have made of earlier copies stays."""
        file = kb_files.readme_file(self.index.project, PROJECT_KB)
        text = readme.without_items(file.text, self._withdrawn(file.text))
        for section, sources in self._missing_from(file.text).items():
            before = file._replace(text=text)
            text = readme.with_items_added(text, section, sources)
            kb_files.check_sections_survive(before, text, section)
        return Edit(PROJECT_KB, file, text)

    def _missing_from(self, text: str) -> dict[str, list[str]]:
        """The sources to add, by section."""
        items = readme.items_of(text)
        present = {item.origin for item in items} | {item.note.digest for item in items}
        missing: dict[str, list[str]] = {}
        for item in self.lasting:
            if item.key not in present and item.digest not in present and not self._was_copied(item.digest):
                missing.setdefault(item.section, []).append(item.source)
        return missing

    def _withdrawn(self, text: str) -> Iterator[readme.Item]:
        """The feature's copies in the project's README that should no longer be there."""
        wanted = {item.key for item in self.lasting}
        unwanted_ids = self.dropped_ids | self.index.entries.retired_ids(self.slug)
        for section in readme.parse(text).sections:
            for item in section.items:
                if item.via != lasting_items.via(self.slug) or (item.origin or item.note.digest) in wanted:
                    continue
                if not self._may_stay_in(section.key) or self._is_outdated(item, unwanted_ids):
                    yield item

    def _may_stay_in(self, section: str) -> bool:
        if self.status is FeatureStatus.ABANDONED:
            return section in lasting_items.sections_for(self.status)
        return self.status is FeatureStatus.FINISHED

    def _is_outdated(self, item: readme.Item, unwanted_ids: set[str]) -> bool:
        if item.origin:
            return item.origin in unwanted_ids
        return self._was_copied(item.note.digest)  # it is as it was copied, and the feature no longer says it

    def _was_copied(self, digest: str) -> bool:
        return digest[:_LISTED_DIGITS] in self.copied_before
