"""Turning imported items into notes: where each goes, and the plan that brings the KBs in line with them."""

from __future__ import annotations

from functools import cached_property

from kb_recall.changes import create_feature, privacy, target
from kb_recall.changes.plans import JournalAddition, Plan, combined
from kb_recall.importers.comparing import Comparison
from kb_recall.importers.following import Following
from kb_recall.importers.incoming import Incoming
from kb_recall.importers.intake import A_PREFERENCE, Choices, Intake
from kb_recall.importers.item import Found, SourceItem
from kb_recall.importers.places import Places, SourceFile
from kb_recall.importers.purged_blocks import PurgedWords
from kb_recall.index.database import Index
from kb_recall.store.note import NoteText
from kb_recall.store.project import GLOBAL_KB, PERSONAL_KB, PRIVATE_KBS, PROJECT_KB


class ItemIntake(Intake):
    def __init__(self, index: Index, path: str, found: Found, choices: Choices) -> None:
        super().__init__(index, found.formats)
        self.skipped += found.skipped
        self.scaffolding += found.scaffolding
        self._found = found
        self._share = choices.share
        self._chosen_slug = target.existing_slug(index, choices.slug) if choices.slug else ""
        places = Places(index.project, path, found.paths)
        purged = PurgedWords(index, places)
        items = [left for item in found.items if (left := purged.taken_out_of(item))]
        self.purged = len(found.items) - len(items)
        incoming = [self._incoming(item, places.read[item.source]) for item in items]
        titled = [each for each in incoming if each.text.title]
        comparison = Comparison(index, places, titled, choices._replace(slug=self._chosen_slug))
        self._following = Following(self, comparison)

    def plan(self) -> Plan:
        plans = [self._following.side_effects()]
        for slug, records in self.records.items():
            if not records:
                continue
            if not slug:
                feature = create_feature.plan_feature(self.index, create_feature.FeatureDraft())
                plans.append(feature.plan)
                slug = feature.slug
            plans.append(Plan(additions=[JournalAddition(slug, records)], can_be_undone=True))
        return combined(plans)

    def _incoming(self, item: SourceItem, source: SourceFile) -> Incoming:
        text = NoteText.parse(item.text)
        slug = self._destination(item, text)
        return Incoming(item, source, text._replace(tag=item.tag or text.tag), text.digest, slug)

    def _destination(self, item: SourceItem, text: NoteText) -> str:
        """Naming a KB of the team's does not publish what is private."""
        if self._chosen_slug in PRIVATE_KBS:
            return self._chosen_slug
        if reason := self._why_private(item, text):
            self.kept_private[reason].add(item.source)
            return GLOBAL_KB if item.scope == "global" else PERSONAL_KB
        if self._chosen_slug:
            return self._chosen_slug
        return self._slug_of_branch if item.scope == "branch" else PROJECT_KB

    def _why_private(self, item: SourceItem, text: NoteText) -> str:
        if item.scope in ("personal", "global") and not self._share:
            return self._found.private_because.get(item.source, "personal in its own tool")
        if item.tag == "preference" or privacy.is_preference(text):
            return A_PREFERENCE
        return ""

    @cached_property
    def _slug_of_branch(self) -> str:
        return target.slug_if_any(self.index, "")
