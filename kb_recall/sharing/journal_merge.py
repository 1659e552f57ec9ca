"""Merging two versions of a journal, entry by entry."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kb_recall.store import journal
from kb_recall.store.note import ID

LEAST_LIKENESS = 50  # percent
HEADER_CHARS = 80  # an entry's own id, and that of the note it amends, stand within these
_PURGE = re.compile(rf"\[amends:({ID})\\?\]: purge$", re.MULTILINE)

Wordings = dict[str, journal.Record]  # the versions of one record, by their text


class _Side(NamedTuple):
    preamble: str
    entries: dict[str, None]  # a set that keeps its order

    @classmethod
    def of(cls, text: str) -> _Side:
        preamble, entries = journal.split(text)
        return cls(preamble.rstrip(), dict.fromkeys(entry.rstrip() for entry in entries))

    def only_here(self, *others: _Side) -> list[str]:
        elsewhere = set().union(*(other.entries for other in others))
        return [entry for entry in self.entries if entry not in elsewhere]


def merge(base_text: str, our_text: str, their_text: str) -> str:
    """Only entries that differ are parsed, so the time goes with the files' length."""
    base, ours, theirs = _Side.of(base_text), _Side.of(our_text), _Side.of(their_text)
    fresh = _fresh_entries(base, ours, theirs)
    changed_ids = {journal.parse(entry).id for entry in (*base.only_here(ours), *base.only_here(theirs))}

    # A reworded entry keeps its place. New ones go on top.
    in_place = []
    for entry in ours.entries:
        if entry in theirs.entries:
            in_place.append(entry)
            continue
        record_id = journal.parse(entry).id
        if record_id in changed_ids and record_id in fresh:
            in_place += _as_entries(fresh.pop(record_id))
    newest_first = sorted(fresh.values(), key=_latest_time, reverse=True)
    entries = [entry for wordings in newest_first for entry in _as_entries(wordings)] + in_place

    if purged := {*_PURGE.findall(our_text), *_PURGE.findall(their_text)}:
        entries = [entry for entry in entries if not _is_purged(entry, purged)]
    if preamble := _merged_preamble(base.preamble, ours.preamble, theirs.preamble):
        entries.insert(0, preamble)
    return "\n\n".join(entries) + "\n"


def _merged_preamble(base: str, ours: str, theirs: str) -> str:
    if ours == base or not ours:
        return theirs
    return ours


def _fresh_entries(base: _Side, ours: _Side, theirs: _Side) -> dict[str, Wordings]:
    """By id: the entries that only one side added or reworded."""
    our_new = ours.only_here(base, theirs)
    their_new = theirs.only_here(base, ours)
    fresh: dict[str, Wordings] = defaultdict(dict)
    for entry in our_new + their_new:
        record = journal.parse(entry)
        fresh[record.id][entry] = record
    for our_version, their_version in _typed_notes_reworded_twice(base.only_here(ours, theirs), our_new, their_new):
        our_id = journal.parse(our_version).id
        their_id = journal.parse(their_version).id
        if our_id != their_id and our_id in fresh and their_id in fresh:
            fresh[our_id] |= fresh.pop(their_id)
    return fresh


def _typed_notes_reworded_twice(gone: list[str], our_new: list[str], their_new: list[str]) -> Iterator[tuple[str, str]]:
    """A note typed without an id is known by its text alone, so each side's version of it is found by likeness."""
    gone = _without_ids(gone)
    if not gone:
        return
    from rapidfuzz import fuzz, process

    our_new = _without_ids(our_new)
    their_new = _without_ids(their_new)
    for entry in gone:
        our_version = process.extractOne(entry, our_new, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS)
        their_version = process.extractOne(entry, their_new, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS)
        if our_version and their_version:
            yield our_version[0], their_version[0]


def _without_ids(entries: list[str]) -> list[str]:
    return [entry for entry in entries if not journal.written_id(entry)]


def _latest_time(wordings: Wordings) -> str:
    return max(record.time for record in wordings.values())


def _as_entries(wordings: Wordings) -> list[str]:
    """Where two people reworded one note, the second wording becomes a note that contradicts the first."""
    first, *others = sorted(wordings)
    kept = wordings[first]
    entries = [first]
    for entry in others:
        rival = wordings[entry]
        if isinstance(rival, journal.NoteRecord) and isinstance(kept, journal.NoteRecord) and rival.text != kept.text:
            text = rival.text._replace(links=(*rival.text.links, ("contradicts", kept.id)))
            new_id = hashlib.blake2b(entry.encode(), digest_size=4).hexdigest()
            entries.append(str(rival._replace(id=new_id, text=text)).rstrip())
    return entries


def _is_purged(entry: str, purged: set[str]) -> bool:
    """The record of the purge itself stays."""
    first_line = entry.partition("\n")[0]
    if purged.isdisjoint(re.findall(ID, first_line[:HEADER_CHARS])) or _PURGE.search(first_line):
        return False
    return journal.subject(journal.parse(entry)) in purged
