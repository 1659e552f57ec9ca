"""Fitting one KB into a number of characters: warnings and rules, then recent notes, then titles."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from kb_recall.delivery.presenter import Presenter
from kb_recall.index.records import Entry, Knowledge, Note, Tier
from kb_recall.safe_text import size

MIN_ENTRY_CHARS = 45  # bounds how many entries are worth fetching
SHORTEST_CUT = 300  # no entry is cut shorter, however small the room
LONGEST_WHOLE = 2500  # a longer one is cut even if all else fits, since every conversation pays for it
DOUBTFUL_CONFIDENCE = 30
TITLES = "Titles only"
WARNINGS = "Warnings and rules"
# Each tier in turn may fill the room up to its share, so that a long README cannot crowd out the newest notes.
FIRST_SHARES = {
    Tier.CURATED_WARNING: 0.35,
    Tier.WARNING: 0.6,
    Tier.OVERVIEW: 0.68,
    Tier.NOTE: 0.8,
    Tier.CURATED: 0.88,
}
WARNING_SHARES = {Tier.CURATED_WARNING: 0.55, Tier.WARNING: 0.9}
LAST_FULL_SHARE = 0.88  # the rest is for titles


class Packed:
    """Entries under headings, with what they cost."""

    def __init__(self) -> None:
        self.lines: dict[str, list[str]] = {}  # by heading
        self.whole: dict[str, Entry] = {}  # by key
        self.titled: dict[str, Entry] = {}
        self.size = 0

    def add(self, heading: str, entries: Sequence[Entry], text: str, room: float) -> bool:
        """`text` shows these entries. Returns whether it fitted."""
        if not self._add_line(heading, text, room):
            return False
        for entry in entries:
            self.whole[entry.key] = entry
        return True

    def add_title(self, entry: Entry, line: str, room: float) -> bool:
        if not self._add_line(TITLES, line, room):
            return False
        if not entry.body and entry.title in line:  # its title is all that it says
            self.whole[entry.key] = entry
        else:
            self.titled[entry.key] = entry
        return True

    def _add_line(self, heading: str, line: str, room: float) -> bool:
        cost = size(line) + 1
        if heading not in self.lines:
            cost += size(heading) + 2
        if self.size + cost > room:
            return False
        self.size += cost
        self.lines.setdefault(heading, []).append(line)
        return True

    def order_headings(self, headings: list[str]) -> None:
        self.lines = {heading: self.lines[heading] for heading in headings if heading in self.lines}

    def __str__(self) -> str:
        text = []
        for heading, lines in self.lines.items():
            if heading:
                text.append(f"{heading}:")
            text += lines
        return "\n".join(text)


class KbPacker:
    def __init__(
        self,
        presenter: Presenter,
        slug: str,
        most_room: int,
        shares: dict[Tier, float],
        except_ids: Collection[str] = (),
        already_titled: Collection[str] = (),
    ) -> None:
        """`except_ids` are not even fetched, so that however many they are, they take no other note's place."""
        self._except_ids = except_ids
        self._already_titled = already_titled  # their keys. They may still come in full.
        self._presenter = presenter
        self._slug = slug
        self._shares = shares
        most_entries = most_room // MIN_ENTRY_CHARS + 1
        self._tiers = {tier: sorted(self._fetch(tier, most_entries), key=_is_doubtful) for tier in shares}

    def _fetch(self, tier: Tier, most: int) -> Sequence[Knowledge]:
        index = self._presenter.index
        if tier in (Tier.WARNING, Tier.NOTE):
            return index.notes.newest_in_tier(self._slug, tier, most, self._except_ids)
        return index.items.for_opening(self._slug, tier, most)

    def _heading(self, entry: Knowledge) -> str:
        if entry.tier in (Tier.CURATED_WARNING, Tier.WARNING):
            return WARNINGS
        if isinstance(entry, Note):
            return "Recent notes"
        printable = "".join(character for character in entry.section[:40] if character.isprintable())
        return printable.replace("_", " ").capitalize()

    def pack(self, room: int, skip: set[str]) -> Packed:
        """Everything in full if that fits; otherwise the most important, and titles for the next."""
        return self._pack_everything(room, skip) or self._pack_the_best(room, skip)

    def _unskipped(self, tier: Tier, skip: set[str]) -> list[Knowledge]:
        return [entry for entry in self._tiers[tier] if entry.key not in skip]

    def _pack_everything(self, room: int, skip: set[str]) -> Packed | None:
        entries = [entry for tier in self._tiers for entry in self._unskipped(tier, skip)]
        if sum(map(_least_chars, entries)) >= room:
            return None
        packed = Packed()
        left_over = self._fill(packed, entries, room, longest=min(room, LONGEST_WHOLE), skip=skip)
        return None if left_over else packed

    def _pack_the_best(self, room: int, skip: set[str]) -> Packed:
        packed = Packed()
        longest = max(room // 4, SHORTEST_CUT)
        waiting = {tier: self._unskipped(tier, skip) for tier in self._tiers}
        for tier, share in self._shares.items():
            waiting[tier] = self._fill(packed, waiting[tier], room * share, longest, skip)
        for tier in self._shares:
            waiting[tier] = self._fill(packed, waiting[tier], room * LAST_FULL_SHARE, longest, skip)
        packed.order_headings([self._heading(entry) for entries in self._tiers.values() for entry in entries])
        self._add_titles(packed, [entry for entries in waiting.values() for entry in entries], room)
        return packed

    def _fill(
        self, packed: Packed, entries: list[Knowledge], room: float, longest: int, skip: set[str]
    ) -> list[Knowledge]:
        """Add entries in full until one does not fit. Returns that one and those after it."""
        for position, entry in enumerate(entries):
            if entry.key in packed.whole:
                continue
            group = self._presenter.with_opponents(entry)
            group = [each for each in group if each.key not in skip and each.key not in packed.whole]
            text = "\n".join(self._presenter.excerpt(each, longest, shown_in=self._slug) for each in group)
            if not packed.add(self._heading(entry), group, text, room):
                return entries[position:]
        return []

    def _add_titles(self, packed: Packed, entries: list[Knowledge], room: int) -> None:
        """Only of those with an id, by which the rest can be asked for."""
        for entry in entries:
            if not entry.id or entry.key in packed.whole or entry.key in self._already_titled:
                continue
            if not packed.add_title(entry, self._presenter.title(entry), room):
                return


def _least_chars(entry: Knowledge) -> int:
    """That it takes when everything is packed."""
    chars = len(entry.title) + len(entry.body)
    return chars if chars <= LONGEST_WHOLE else SHORTEST_CUT


def _is_doubtful(entry: Knowledge) -> bool:
    return bool(entry.stale) or entry.confidence < DOUBTFUL_CONFIDENCE


def heading_cost(heading: str) -> int:
    return size(heading) + 3  # with the line breaks around it


def total_cost(parts: dict[str, Packed]) -> int:
    """Of these parts with their headings."""
    return sum(heading_cost(heading) + part.size for heading, part in parts.items())
