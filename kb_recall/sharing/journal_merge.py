"""Merging two versions of a journal, entry by entry."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Iterator

from kb_recall.store import journal
from kb_recall.store.note import ID

LEAST_LIKENESS = 50  # percent
_PURGE = re.compile(rf"\[amends:({ID})\\?\]: purge$", re.MULTILINE)


def merge(base: str, ours: str, theirs: str) -> str:
    """Only entries that differ are parsed, so the time goes with the files' length."""
    (old_preamble, old), (preamble, mine), (their_preamble, yours) = map(_entries, (base, ours, theirs))
    fresh: dict[str, dict[str, journal.Record]] = {}  # by id: the entries that only one side added or reworded
    for entry in mine | yours:
        if entry not in old and not (entry in mine and entry in yours):
            record = journal.parse(entry)
            fresh.setdefault(record.id, {})[entry] = record
    for one, other in _typed_notes_reworded_twice(old, mine, yours):
        one_id, other_id = journal.parse(one).id, journal.parse(other).id
        if one_id != other_id and one_id in fresh and other_id in fresh:
            fresh[one_id] |= fresh.pop(other_id)
    reworded = {journal.parse(entry).id for entry in old if entry not in mine or entry not in yours}
    in_place = []
    for entry in mine:
        if entry in yours:
            in_place.append(entry)
        elif (key := journal.parse(entry).id) in reworded and key in fresh:
            in_place += _versions(fresh.pop(key))
    entries = [entry for versions in sorted(fresh.values(), key=_time, reverse=True) for entry in _versions(versions)]
    entries += in_place
    purged = set(_PURGE.findall(ours) + _PURGE.findall(theirs))
    kept = [entry for entry in entries if not (purged and _is_purged(entry, purged))]
    preamble = their_preamble if preamble == old_preamble else preamble or their_preamble
    return "\n\n".join(filter(None, [preamble, *kept])) + "\n"


def _entries(text: str) -> tuple[str, dict[str, None]]:
    preamble, entries = journal.split(text)
    return preamble.rstrip(), dict.fromkeys(entry.rstrip() for entry in entries)


def _typed_notes_reworded_twice(
    old: Collection[str], mine: Collection[str], yours: Collection[str]
) -> Iterator[tuple[str, str]]:
    """A note typed without an id is known by its text alone, so each side's version of it is found by likeness."""
    replaced = [entry for entry in old if entry not in mine and entry not in yours and not journal.written_id(entry)]
    if not replaced:
        return
    from rapidfuzz import fuzz, process

    my_new = [entry for entry in mine if entry not in old and entry not in yours and not journal.written_id(entry)]
    your_new = [entry for entry in yours if entry not in old and entry not in mine and not journal.written_id(entry)]
    for entry in replaced:
        my_version = process.extractOne(entry, my_new, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS)
        your_version = process.extractOne(entry, your_new, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS)
        if my_version and your_version:
            yield my_version[0], your_version[0]


def _time(versions: dict[str, journal.Record]) -> str:
    return max(record.time for record in versions.values())


def _versions(versions: dict[str, journal.Record]) -> list[str]:
    """Where two people reworded one note, the second wording becomes a note that contradicts the first."""
    (first, kept), *others = sorted(versions.items(), key=lambda version: version[0])
    entries = [first]
    for entry, record in others:
        if isinstance(record, journal.Note) and isinstance(kept, journal.Note) and record.text != kept.text:
            text = record.text._replace(links=(*record.text.links, ("contradicts", kept.id)))
            new_id = hashlib.blake2b(entry.encode(), digest_size=4).hexdigest()
            entries.append(str(record._replace(id=new_id, text=text)).rstrip())
    return entries


def _is_purged(entry: str, purged: set[str]) -> bool:
    head = entry.partition("\n")[0]
    named = purged.intersection(re.findall(ID, head[:80]))
    return bool(named) and not _PURGE.search(head) and journal.subject(journal.parse(entry)) in purged
