"""Merging two versions of a journal, entry by entry."""

from __future__ import annotations

import hashlib
import re

from kb_recall.store import journal
from kb_recall.store.note import ID

_PURGE = re.compile(rf"\[amends:({ID})\\?\]: purge$", re.MULTILINE)


def merge(base: str, ours: str, theirs: str) -> str:
    """Only entries that differ are parsed, so the time goes with the files' length."""
    (old_preamble, old), (preamble, mine), (their_preamble, yours) = map(_entries, (base, ours, theirs))
    fresh: dict[str, dict[str, journal.Record]] = {}  # by id: the entries that only one side added or reworded
    for entry in mine | yours:
        if entry not in old and not (entry in mine and entry in yours):
            record = journal.parse(entry)
            fresh.setdefault(record.id, {})[entry] = record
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


def _time(versions: dict[str, journal.Record]) -> str:
    return max(record.time for record in versions.values())


def _versions(versions: dict[str, journal.Record]) -> list[str]:
    """Where two people reworded one note, the second wording becomes a note that contradicts the first."""
    (first, kept), *others = sorted(versions.items(), key=lambda version: version[0])
    entries = [first]
    for entry, record in others:
        if isinstance(record, journal.Note) and isinstance(kept, journal.Note) and record.text != kept.text:
            text = record.text._replace(links=(*record.text.links, ("contradicts", record.id)))
            new_id = hashlib.blake2b(entry.encode(), digest_size=4).hexdigest()
            entries.append(str(record._replace(id=new_id, text=text)).rstrip())
    return entries


def _is_purged(entry: str, purged: set[str]) -> bool:
    head = entry.partition("\n")[0]
    named = purged.intersection(re.findall(ID, head[:80]))
    return bool(named) and not _PURGE.search(head) and journal.subject(journal.parse(entry)) in purged
