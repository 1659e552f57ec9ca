"""Fitting one KB into a number of characters: warnings and rules, then recent notes, then titles."""

from __future__ import annotations

from collections.abc import Sequence

from kb_recall.delivery.presenter import Presenter
from kb_recall.index.records import Entry, Note, Tier
from kb_recall.safe_text import size

MIN_ENTRY_CHARS = 45  # bounds how many entries are worth fetching
TITLES = "Titles only"
# Each tier in turn may fill the room up to its share, so that a long README cannot crowd out the newest notes.
FIRST_SHARES = (
    (Tier.CURATED_WARNING, 0.35), (Tier.WARNING, 0.6), (Tier.OVERVIEW, 0.68),
    (Tier.NOTE, 0.8), (Tier.CURATED, 0.88),
)  # fmt: skip
WARNING_SHARES = ((Tier.CURATED_WARNING, 0.55), (Tier.WARNING, 0.9))
LAST_FULL_SHARE = 0.88


class Packed:
    """Entries under headings, with what they cost."""

    def __init__(self) -> None:
        self.lines: dict[str, list[str]] = {}
        self.whole: dict[str, Entry] = {}  # by key
        self.titled: dict[str, Entry] = {}
        self.size = 0

    def add(self, heading: str, entries: Sequence[Entry], text: str, room: float) -> bool:
        cost = size(text) + 1 + (0 if heading in self.lines else size(heading) + 2)
        if self.size + cost > room:
            return False
        self.size += cost
        self.lines.setdefault(heading, []).append(text)
        for entry in entries:
            is_whole = heading != TITLES or (not entry.body and entry.title in text)
            (self.whole if is_whole else self.titled)[entry.key] = entry
        return True

    def __str__(self) -> str:
        return "\n".join(
            "\n".join([f"{heading}:", *lines] if heading else lines) for heading, lines in self.lines.items()
        )


class KbPacker:
    def __init__(self, presenter: Presenter, kb: str, most_room: int, *, warnings_only: bool) -> None:
        self.presenter, self.kb = presenter, kb
        self.shares = WARNING_SHARES if warnings_only else FIRST_SHARES
        self.most = most_room // MIN_ENTRY_CHARS + 1
        self.tiers = {tier: self._candidates(tier) for tier, _ in self.shares}

    def _candidates(self, tier: Tier) -> list[Entry]:
        index = self.presenter.index
        found: Sequence[Entry]
        if tier in (Tier.WARNING, Tier.NOTE):
            found = index.notes.newest_in_tier(self.kb, tier, self.most)
        else:
            found = index.items.for_opening(self.kb, tier, self.most)
        return sorted(found, key=lambda entry: bool(entry.stale) or entry.confidence < 30)

    def pack(self, room: int, skip: set[str]) -> Packed:
        """Everything in full if that fits; otherwise the most important, and titles for the next."""
        waiting = {tier: [each for each in found if each.key not in skip] for tier, found in self.tiers.items()}
        packed = Packed()
        if sum(len(each.title) + len(each.body) for found in waiting.values() for each in found) < room:
            if all(self._fill(packed, list(found), room, room, skip) for found in waiting.values()):
                return packed
            packed = Packed()
        longest = max(room // 4, 300)
        for tier, share in (*self.shares, *((tier, LAST_FULL_SHARE) for tier in waiting)):
            self._fill(packed, waiting[tier], room * share, longest, skip)
        headings = [_heading(entry) for found in self.tiers.values() for entry in found]
        packed.lines = {heading: packed.lines[heading] for heading in headings if heading in packed.lines}
        for entry in (each for found in waiting.values() for each in found if each.id and each.key not in packed.whole):
            if not packed.add(TITLES, [entry], self.presenter.title(entry), room):
                break
        return packed

    def _fill(self, packed: Packed, waiting: list[Entry], room: float, longest: int, skip: set[str]) -> bool:
        """Move entries from `waiting` until one does not fit. Returns whether all did."""
        while waiting:
            if waiting[0].key not in packed.whole:
                group = self.presenter.with_opponents(waiting[0])
                group = [each for each in group if each.key not in skip and each.key not in packed.whole]
                text = "\n".join(self.presenter.full(each, longest, kb=self.kb) for each in group)
                if not packed.add(_heading(waiting[0]), group, text, room):
                    return False
            del waiting[0]
        return True


def _heading(entry: Entry) -> str:
    if entry.tier in (Tier.CURATED_WARNING, Tier.WARNING):
        return "Warnings and rules"
    if isinstance(entry, Note):
        return "Recent notes"
    return "".join(filter(str.isprintable, entry.section[:40])).replace("_", " ").capitalize() or "Recent notes"
