"""What work on a stack gets from the features that it descends from: their warnings, rules and decisions."""

from __future__ import annotations

from collections.abc import Sequence

from kb_recall.delivery.packing import MIN_ENTRY_CHARS, WARNINGS, KbPacker, Packed, heading_cost
from kb_recall.delivery.presenter import Presenter
from kb_recall.index import branch_features, which_kb
from kb_recall.index.database import Index
from kb_recall.index.records import Entry, Knowledge, ReadmeItem, Tier
from kb_recall.safe_text import clipped, inert

HEADING_CHARS = 160
_WARNING_TIERS = (Tier.CURATED_WARNING, Tier.WARNING)
# As in `packing`: each tier in turn may fill the room up to its share.
_SHARES = {Tier.CURATED_WARNING: 0.4, Tier.WARNING: 0.7, Tier.NOTE: 0.8, Tier.CURATED: 0.88}


def ancestors(index: Index, slug: str) -> tuple[str, ...]:
    """Slugs, the nearest first. The present work may have some that no README records yet."""
    work = which_kb.current_work(index)
    if work.slug == slug:
        return work.ancestors
    if feature := index.feature(slug):
        return branch_features.ancestors_of(index, feature)
    return ()


def is_inherited(entry: Entry) -> bool:
    """Whether it is a warning, a rule or a decision."""
    if entry.tier in _WARNING_TIERS:
        return True
    if isinstance(entry, ReadmeItem):
        return entry.section == "architecture"
    return entry.tag == "decision"


class Inheritance:
    def __init__(self, presenter: Presenter, slug: str, most_room: int, *, warnings_only: bool = False) -> None:
        index = presenter.index
        self.slugs = ancestors(index, slug)
        self.entries: list[Knowledge] = []
        self._packers: dict[str, KbPacker] = {}  # by heading
        for position, ancestor in enumerate(self.slugs):
            entries = _left_by(index, ancestor, nearer=[slug, *self.slugs[:position]])
            if warnings_only:
                entries = [entry for entry in entries if entry.tier in _WARNING_TIERS]
            self.entries += entries
            heading = _heading(index, ancestor, is_parent=position == 0)
            self._packers[heading] = _AncestorPacker(presenter, ancestor, most_room, entries)

    @property
    def keys(self) -> set[str]:
        return {entry.key for entry in self.entries}

    def pack(self, room: int, skip: set[str]) -> dict[str, Packed]:
        """By heading. Each ancestor gets what the nearer ones have left."""
        parts = {}
        for heading, packer in self._packers.items():
            if room - heading_cost(heading) < MIN_ENTRY_CHARS:
                break
            part = packer.pack(room - heading_cost(heading), skip)
            if part.lines:
                parts[heading] = part
                room -= heading_cost(heading) + part.size
                skip = skip | part.whole.keys()
        return parts


class _AncestorPacker(KbPacker):
    def __init__(self, presenter: Presenter, slug: str, most_room: int, entries: list[Knowledge]) -> None:
        self._entries = entries
        super().__init__(presenter, slug, most_room, _SHARES)

    def _fetch(self, tier: Tier, most: int) -> Sequence[Knowledge]:
        return [entry for entry in self._entries if entry.tier is tier][:most]

    def _heading(self, entry: Knowledge) -> str:
        if entry.tier in _WARNING_TIERS:
            return WARNINGS
        return "Decisions"


def _left_by(index: Index, slug: str, nearer: list[str]) -> list[Knowledge]:
    """Each thing once. Where `finish` has made a copy, that stands for the original, since people correct it there."""
    copies = index.items.copied_at_finish(slug)
    copied_ids = {copy.id for copy in copies}  # with "", if the text that was typed into its README was copied
    originals = [entry for entry in index.entries.listed_in(slug) if entry.id not in copied_ids]
    said_nearer = index.entries.listed_digests(nearer)
    return [entry for entry in [*copies, *originals] if is_inherited(entry) and entry.digest not in said_nearer]


def _heading(index: Index, slug: str, *, is_parent: bool) -> str:
    label = "inherited from the parent feature" if is_parent else "inherited from an earlier feature"
    feature = index.feature(slug)
    if feature and not feature.is_active:
        label += f", {feature.status}"
    return clipped(inert(f"## {slug} ({label})"), HEADING_CHARS)
