"""A note's present state: what links, amendments and promotion have made of it. Every clone works out the same."""

from __future__ import annotations

import json
from collections import defaultdict
from typing import Any

from kb_recall.index import entry_table, trigger_rows
from kb_recall.index.connection import many
from kb_recall.index.database import Index
from kb_recall.index.entry_table import EntryRow
from kb_recall.index.note_details import FLAGS, TRIGGER_LISTS, Flags, texts
from kb_recall.index.queries.amendments import Amended
from kb_recall.index.records import ABANDONED, FORGOTTEN, Note
from kb_recall.store.note import RETIRING
from kb_recall.store.project import PRIVATE_KBS

SHORTEST_ID = 4
START, SUCCESS, FAILURE, GOLDEN = 50, 10, -15, 90  # confidence, in hundredths
GOLDEN_TAGS = ("preference", "decision", "pattern", "rule")


def ids_amended(target: str, kind: str, details: dict[str, Any]) -> list[str]:
    """A purged note's text is gone, but what it retired stays retired."""
    return [target, *texts(details.get("retires"))] if kind == "purge" else [target]


def settle(index: Index, ids: set[str]) -> None:
    """Ids that share their first four digits are settled together, since a short id may mean any of them."""
    purges = index.amendments.purges() if ids else []
    purged = {target: purge for purge in purges for target in texts(purge.details.get("retires"))}
    prefixes = {each[:SHORTEST_ID] for each in ids}
    # Most notes are new and nothing refers to them. They need no work.
    involved = index.connection.query(
        """SELECT value FROM json_each(?) WHERE
        EXISTS (SELECT 1 FROM links WHERE target BETWEEN value AND value || 'z')
        OR EXISTS (SELECT 1 FROM amendments WHERE target BETWEEN value AND value || 'z')
        OR EXISTS (SELECT 1 FROM entries WHERE id != '' AND id BETWEEN value AND value || 'z' GROUP BY id
            HAVING count(*) > 1 OR max(section != '' OR retired != '' OR twin OR rival OR hidden
                                       OR confidence != 50 OR details != saved_details))""",
        many(prefixes),
    )
    for prefix in {each for (each,) in involved} | (prefixes & {target[:SHORTEST_ID] for target in purged}):
        _settle_group(index, prefix, purged)


def _settle_group(index: Index, prefix: str, purged: dict[str, Amended]) -> None:
    span = (prefix, prefix + "z")
    entries = entry_table.rows(index.connection, "id != '' AND id BETWEEN ? AND ? ORDER BY file, row", *span)
    notes = [entry for entry in entries if not entry.section]
    retired = {target: purge.target for target, purge in purged.items()}
    retired_rows, unresolved = {}, {}
    for link, kind, target, kb, source in index.connection.query(
        "SELECT links.rowid, kind, target, kb, id FROM links JOIN entries ON row = entry"
        " WHERE target BETWEEN ? AND ? ORDER BY time, id",
        *span,
    ):
        meant = [note for note in _meant(notes, target, kb) if note.id != source]
        index.connection.query("UPDATE links SET resolved = ? WHERE rowid = ?", meant[0].row if meant else None, link)
        if kind in RETIRING:
            retired_rows.update({note.row: source for note in meant})
            if not meant:
                unresolved[target] = source  # its note may be gone while a README still holds its text
    history = defaultdict(list)
    for amendment in index.amendments.of_ids_starting(prefix):
        if amendment.kind == "purge":
            retired[amendment.target] = str(FORGOTTEN)
        for note in _meant([note for note in notes if note.kb == amendment.slug], amendment.target, amendment.slug):
            history[note.row].append(amendment)
    items = {item: next(iter(_meant(notes, item.id, item.kb)), None) for item in entries if item.section}
    versions = defaultdict(list)
    for note in notes:
        versions[note.kb, note.id, note.date].append(note)
    copies = set()
    settled = {}
    for note in notes:
        twins = sorted((item for item in items if items[item] is note), key=lambda item: item.kb != note.kb)
        is_copy = (note.kb, note.id, note.digest) in copies
        copies.add((note.kb, note.id, note.digest))
        note = note._replace(
            retired=retired_rows.get(note.row) or retired.get(note.id, ""),
            rival=_rival(note, versions[note.kb, note.id, note.date]),
        )
        settled[note.row] = note = _apply(index, note, history[note.row])
        _store(index, note, note, twins[0].row if twins else 0, is_copy or bool(twins and twins[0].kb == note.kb))
    for item, origin in items.items():
        item = item._replace(retired=retired.get(item.id) or unresolved.get(item.id, ""))
        _store(index, item, settled[origin.row] if origin else item, origin.row if origin else 0, hidden=False)


def _rival(note: EntryRow, versions: list[EntryRow]) -> int:
    return next((other.row for other in versions if other.digest != note.digest), 0)


def _meant(notes: list[EntryRow], target: str, kb: str) -> list[EntryRow]:
    """The note that an id means when written in `kb`, with its copies. Shared text never reaches private notes."""
    candidates = [note for note in notes if note.id.startswith(target)]
    candidates = [note for note in candidates if kb in PRIVATE_KBS or note.kb not in PRIVATE_KBS]
    candidates = [note for note in candidates if note.kb == kb] or candidates
    candidates = [note for note in candidates if note.id == target] or candidates
    return candidates if len({(note.kb, note.id) for note in candidates}) == 1 else []


def _apply(index: Index, note: EntryRow, history: list[Amended]) -> EntryRow:
    saved = index.connection.value("SELECT saved_details FROM entries WHERE row = ?", note.row)
    details = json.loads(saved)
    for amendment in history:
        data = amendment.details
        if amendment.kind in ("edit", "extend"):
            for name in (*TRIGGER_LISTS, *FLAGS):
                if name in data and amendment.kind == "extend" and name in TRIGGER_LISTS:
                    details[name] = list(dict.fromkeys(texts(details.get(name)) + texts(data[name])))
                elif name in data:
                    details[name] = data[name]
        if amendment.kind in ("edit", "extend", "confirm") and isinstance(code := data.get("code"), dict):
            details["code"] = (details["code"] if isinstance(details.get("code"), dict) else {}) | code
        if amendment.kind == "forget":
            note = note._replace(retired=note.retired or next(iter(texts(data.get("into"))), str(FORGOTTEN))[:32])
    confidence = [START, *(figure for _, figure in outcomes(history, details.get("conversation")))][-1]
    golden = confidence >= GOLDEN and note.tag in GOLDEN_TAGS
    always, guard, pinned = Flags.of(details)
    note = note._replace(confidence=confidence, golden=golden, always=always, guard=guard, pinned=pinned)
    if details != json.loads(note.details):
        now = json.dumps(details, ensure_ascii=False)
        index.connection.query("UPDATE entries SET details = ?, stale = '' WHERE row = ?", now, note.row)
        index.connection.query("DELETE FROM triggers WHERE entry = ?", note.row)
        trigger_rows.add(index.connection.db, note.row, details, "", f"{note.title}\n{note.body}")
        return note._replace(stale="")
    return note


def outcomes(history: list[Amended], saved_in: object) -> list[tuple[Amended, int]]:
    """The outcomes that count, each with the confidence after it."""
    counted, voters, confidence = [], set(), START
    for amendment in history:
        voter, success = str(amendment.details.get("conversation", "")), amendment.details.get("success") is True
        vouches_for_itself = success and voter == saved_in
        if amendment.kind == "outcome" and not (voter and (voter in voters or vouches_for_itself)):
            voters.add(voter)
            confidence = max(0, min(100, confidence + (SUCCESS if success else FAILURE)))
            counted.append((amendment, confidence))
    return counted


def outcome_history(index: Index, note: Note) -> list[tuple[Amended, int]]:
    return outcomes(index.amendments.of_note_in(note.id, note.slug), note.details.conversation or None)


def _store(index: Index, entry: EntryRow, like: EntryRow, twin: int, hidden: bool) -> None:
    """A promoted item takes its state and byline from its note."""
    shared = ("retired", "confidence", "always", "guard", "pinned", "golden", "stale", "author", "date", "time")
    values = {"twin": twin, "rival": entry.rival, "hidden": hidden} | {name: getattr(like, name) for name in shared}
    assignments = ", ".join(f"{name} = ?" for name in values)
    index.connection.query(f"UPDATE entries SET {assignments} WHERE row = ?", *values.values(), entry.row)


def set_aside_abandoned(index: Index, changed_readmes: set[str]) -> None:
    """An abandoned feature's dead ends stay current. Its rules, decisions and plans do not."""
    for kb in changed_readmes:
        index.connection.query("UPDATE entries SET retired = '' WHERE kb = ? AND retired = ?", kb, str(ABANDONED))
    index.connection.query(
        "UPDATE entries SET retired = ? WHERE kb IN (SELECT slug FROM features WHERE status = 'abandoned')"
        " AND retired = ''"
        " AND (tag IN ('rule', 'decision', 'handoff') OR section IN ('business_rules', 'architecture'))",
        str(ABANDONED),
    )
