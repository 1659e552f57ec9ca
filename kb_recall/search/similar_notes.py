"""Finding notes that say nearly the same, without comparing every pair."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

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
    counts = index.words.counts_of_shared()
    personal = _EarlierNotes(counts)
    shared = _EarlierNotes(counts)
    for note in index.words.of_current_notes(misses=misses):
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

    def __init__(self, counts: dict[str, int]) -> None:
        self._counts = counts
        self._by_term: dict[str, list[NoteTerms]] = defaultdict(list)

    def compare_and_add(self, note: NoteTerms) -> tuple[float, int]:
        """The likeness and the row of the earlier note that is most like this one. Zeros if none is near."""
        own = terms.distinct(note.terms)
        rarest = sorted(own & self._counts.keys(), key=lambda term: (self._counts[term], term))[:RAREST]
        sharers = []
        for term in rarest:
            sharers += self._by_term[term][-MOST_COMPARED:]
            self._by_term[term].append(note)
        needed = min(2, len(rarest))
        candidates = [other for other, shared in Counter(sharers).items() if shared >= needed]
        return max(((likeness(own, terms.distinct(other.terms)), other.row) for other in candidates), default=(0, 0))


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
