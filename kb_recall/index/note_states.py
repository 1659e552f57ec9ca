"""A note's present state: what links, amendments and promotion have made of it. Every clone works out the same."""

from __future__ import annotations

import json
from collections import defaultdict
from typing import Any, NamedTuple

from kb_recall.index import trigger_rows
from kb_recall.index.database import Index, many
from kb_recall.index.records import ABANDONED, FLAGS, FORGOTTEN, TRIGGER_LISTS, Entry, texts
from kb_recall.store.note import RETIRING
from kb_recall.store.project import PRIVATE_KBS

SHORTEST_ID = 4
START, SUCCESS, FAILURE, GOLDEN = 50, 10, -15, 90  # confidence, in hundredths
GOLDEN_TAGS = ("preference", "decision", "pattern", "rule")


class Amended(NamedTuple):
    kb: str
    target: str
    kind: str
    details: dict[str, Any]
    author: str
    time: str


def ids_amended(target: str, kind: str, details: dict[str, Any]) -> list[str]:
    """A purged note's text is gone, but what it retired stays retired."""
    return [target, *texts(details.get("retires"))] if kind == "purge" else [target]


def amendments(index: Index, where: str, *values: object) -> list[Amended]:
    """In the order in which they apply."""
    columns = "kb, target, kind, details, author, time"
    rows = index.query(f"SELECT {columns} FROM amendments WHERE {where} GROUP BY id ORDER BY time, id", *values)
    return [Amended(kb, target, kind, json.loads(data), *rest) for kb, target, kind, data, *rest in rows]


def settle(index: Index, ids: set[str]) -> None:
    """Ids that share their first four digits are settled together, since a short id may mean any of them."""
    purges = amendments(index, "kind = 'purge'") if ids else []
    purged = {target: purge for purge in purges for target in texts(purge.details.get("retires"))}
    prefixes = {each[:SHORTEST_ID] for each in ids}
    # Most notes are new and nothing refers to them. They need no work.
    involved = index.query(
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
    entries = index.entries("id != '' AND id BETWEEN ? AND ? ORDER BY file, row", *span)
    notes = [entry for entry in entries if not entry.section]
    retired = {target: purge.target for target, purge in purged.items()}
    retired_rows, unresolved = {}, {}
    for link, kind, target, kb, source in index.query(
        "SELECT links.rowid, kind, target, kb, id FROM links JOIN entries ON row = entry"
        " WHERE target BETWEEN ? AND ? ORDER BY time, id",
        *span,
    ):
        meant = [note for note in _meant(notes, target, kb) if note.id != source]
        index.query("UPDATE links SET resolved = ? WHERE rowid = ?", meant[0].row if meant else None, link)
        if kind in RETIRING:
            retired_rows.update({note.row: source for note in meant})
            if not meant:
                unresolved[target] = source  # its note may be gone while a README still holds its text
    history = defaultdict(list)
    for amendment in amendments(index, "target BETWEEN ? AND ?", *span):
        if amendment.kind == "purge":
            retired[amendment.target] = FORGOTTEN
        for note in _meant([note for note in notes if note.kb == amendment.kb], amendment.target, amendment.kb):
            history[note.row].append(amendment)
    items = {item: next(iter(_meant(notes, item.id, item.kb)), None) for item in entries if item.section}
    versions = defaultdict(list)
    for note in notes:
        versions[note.kb, note.id, note.date].append(note)
    copies = set()
    for note in notes:
        note.retired = retired_rows.get(note.row) or retired.get(note.id, "")
        twins = sorted((item for item in items if items[item] is note), key=lambda item: item.kb != note.kb)
        is_copy = (note.kb, note.id, note.digest) in copies
        copies.add((note.kb, note.id, note.digest))
        note.rival = _rival(note, versions[note.kb, note.id, note.date])
        _apply(index, note, history[note.row])
        _store(index, note, note, twins[0].row if twins else 0, is_copy or bool(twins and twins[0].kb == note.kb))
    for item, origin in items.items():
        item.retired = retired.get(item.id) or unresolved.get(item.id, "")
        _store(index, item, origin or item, origin.row if origin else 0, hidden=False)


def _rival(note: Entry, versions: list[Entry]) -> int:
    return next((other.row for other in versions if other.digest != note.digest), 0)


def _meant(notes: list[Entry], target: str, kb: str) -> list[Entry]:
    """The note that an id means when written in `kb`, with its copies. Shared text never reaches private notes."""
    candidates = [note for note in notes if note.id.startswith(target)]
    candidates = [note for note in candidates if kb in PRIVATE_KBS or note.kb not in PRIVATE_KBS]
    candidates = [note for note in candidates if note.kb == kb] or candidates
    candidates = [note for note in candidates if note.id == target] or candidates
    return candidates if len({(note.kb, note.id) for note in candidates}) == 1 else []


def _apply(index: Index, note: Entry, history: list[Amended]) -> None:
    saved = index.value("SELECT saved_details FROM entries WHERE row = ?", note.row)
    details = json.loads(saved)
    for amendment in history:
        data = amendment.details
        if amendment.kind in ("edit", "extend"):
            for name in (*TRIGGER_LISTS, *FLAGS):
                if name in data and amendment.kind == "extend" and name in TRIGGER_LISTS:
                    details[name] = list(dict.fromkeys(texts(details.get(name)) + texts(data[name])))
                elif name in data:
                    details[name] = data[name]
        if amendment.kind in ("edit", "extend", "confirm") and isinstance(data.get("code"), dict):
            details["code"] = (details["code"] if isinstance(details.get("code"), dict) else {}) | data["code"]
        if amendment.kind == "forget":
            note.retired = note.retired or next(iter(texts(data.get("into"))), FORGOTTEN)[:32]
    note.confidence = [START, *(figure for _, figure in outcomes(history, details))][-1]
    note.golden = note.confidence >= GOLDEN and note.tag in GOLDEN_TAGS
    note.always, note.guard, note.pinned = (details.get(flag) is True for flag in FLAGS)
    if details != json.loads(note.details):
        now = json.dumps(details, ensure_ascii=False)
        index.query("UPDATE entries SET details = ?, stale = '' WHERE row = ?", now, note.row)
        index.query("DELETE FROM triggers WHERE entry = ?", note.row)
        trigger_rows.add(index.db, note.row, details, "", f"{note.title}\n{note.body}")
        note.stale = ""


def outcomes(history: list[Amended], details: dict[str, Any]) -> list[tuple[Amended, int]]:
    """The outcomes that count, each with the confidence after it."""
    counted, voters, confidence = [], set(), START
    for amendment in history:
        voter, success = str(amendment.details.get("conversation", "")), amendment.details.get("success") is True
        vouches_for_itself = success and voter == details.get("conversation")
        if amendment.kind == "outcome" and not (voter and (voter in voters or vouches_for_itself)):
            voters.add(voter)
            confidence = max(0, min(100, confidence + (SUCCESS if success else FAILURE)))
            counted.append((amendment, confidence))
    return counted


def outcome_history(index: Index, note: Entry) -> list[tuple[Amended, int]]:
    return outcomes(amendments(index, "target = ? AND +kb = ?", note.id, note.kb), note.detail())


def _store(index: Index, entry: Entry, like: Entry, twin: int, hidden: bool) -> None:
    """A promoted item takes its state and byline from its note."""
    shared = ("retired", "confidence", "always", "guard", "pinned", "golden", "stale", "author", "date", "time")
    values = {"twin": twin, "rival": entry.rival, "hidden": hidden} | {name: getattr(like, name) for name in shared}
    assignments = ", ".join(f"{name} = ?" for name in values)
    index.query(f"UPDATE entries SET {assignments} WHERE row = ?", *values.values(), entry.row)


def set_aside_abandoned(index: Index, changed_readmes: set[str]) -> None:
    """An abandoned feature's dead ends stay current. Its rules, decisions and plans do not."""
    for kb in changed_readmes:
        index.query("UPDATE entries SET retired = '' WHERE kb = ? AND retired = ?", kb, ABANDONED)
    index.query(
        "UPDATE entries SET retired = ? WHERE kb IN (SELECT slug FROM features WHERE status = 'abandoned')"
        " AND retired = ''"
        " AND (tag IN ('rule', 'decision', 'handoff') OR section IN ('business_rules', 'architecture'))",
        ABANDONED,
    )
