"""Finding notes that say nearly the same, without comparing every pair."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from itertools import groupby, islice

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.queries.words import NoteTerms
from kb_recall.index.records import Note
from kb_recall.store.project import GLOBAL_KB, PRIVATE_KBS, PROJECT_KB

NEAR_DUPLICATE = 0.7
ALIKE_TITLES = 0.6
RAREST = 6  # notes this alike almost surely share two of their rarest terms
MOST_COMPARED = 12  # earlier notes for each of those terms, so that the time stays in line with the notes


def likeness(one: set[str], other: set[str]) -> float:
    """The share of all their terms that both have."""
    shared = len(one & other)
    return shared / max(len(one) + len(other) - shared, 1)


def pairs(index: Index, threshold: float, *, misses: bool) -> Iterator[tuple[Note, Note]]:
    """Each current note that is like an older one, after that one. Personal and shared notes are kept apart."""
    notes = index.words.of_current_notes(misses=misses)
    if not notes:
        return
    ranks = {term: rank for rank, term in enumerate(index.words.shared_by_rarity(), 1)}
    personal = _EarlierNotes(ranks)
    shared = _EarlierNotes(ranks)
    for note in notes:
        earlier = personal if note.slug in PRIVATE_KBS else shared
        best_likeness, older_row = earlier.compare_and_add(note)
        if best_likeness < threshold:
            continue
        is_linked = any(link.target_row == older_row for link in index.links.outgoing(note.row))
        if not is_linked:
            older, newer = index.notes.at([older_row, note.row])
            yield older, newer


class _EarlierNotes:
    """The notes seen so far, each filed under its rarest terms."""

    def __init__(self, ranks: dict[str, int]) -> None:
        """`ranks` count from 1, for the rarest term."""
        self._ranks = ranks
        self._rows_by_rank: dict[int, deque[int]] = defaultdict(lambda: deque(maxlen=MOST_COMPARED))
        self._terms_by_row: dict[int, str] = {}

    def compare_and_add(self, note: NoteTerms) -> tuple[float, int]:
        """The likeness and the row of the earlier note that is most like this one. Zeros if none is near."""
        row, _, own_terms = note
        own_ranks = sorted(filter(None, map(self._ranks.get, terms.in_order(own_terms))))
        rarest = [rank for rank, _ in islice(groupby(own_ranks), RAREST)]  # a term may be there twice
        sharers: list[int] = []
        for rank in rarest:
            rows = self._rows_by_rank[rank]
            sharers += rows
            rows.append(row)
        self._terms_by_row[row] = own_terms
        candidates = sharers if len(rarest) == 1 else _repeated(sharers)
        if not candidates:
            return 0, 0
        own = terms.distinct(own_terms)
        return max((likeness(own, terms.distinct(self._terms_by_row[other])), other) for other in candidates)


def _repeated(rows: list[int]) -> list[int]:
    if len(set(rows)) == len(rows):  # as for most notes, and quicker than counting
        return []
    return [row for row, times in Counter(rows).items() if times > 1]


def titles_agree(one: Note, other: Note) -> bool:
    """Notes written to one pattern can share most of their words and still be about different things."""
    if one.body and one.body == other.body:
        return True
    return likeness(set(terms.of_text(one.title)), set(terms.of_text(other.title))) >= ALIKE_TITLES


def kept_and_spare(one: Note, other: Note) -> tuple[Note, Note]:
    if _worth(one) >= _worth(other):
        return one, other
    return other, one


def _worth(note: Note) -> tuple[int, ...]:
    reaches_every_branch = note.slug in (PROJECT_KB, GLOBAL_KB)
    is_promoted = note.item_row is not None
    length = len(note.title) + len(note.body)
    return reaches_every_branch, note.golden, note.flags.pinned, is_promoted, note.confidence, length
