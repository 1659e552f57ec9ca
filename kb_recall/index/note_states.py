"""A note's present state: what links, amendments and promotion have made of it. Every clone works out the same."""

from __future__ import annotations

import json
from collections import defaultdict

from kb_recall.index import entry_table, outcomes, provenance, rival_versions, trigger_rows, whereabouts
from kb_recall.index.connection import Connection, many
from kb_recall.index.entry_table import EntryRow
from kb_recall.index.note_details import FLAGS, TRIGGER_LISTS, Flags, NoteDetails, StoredDetails, texts
from kb_recall.index.queries.amendments import MOVE, Amended
from kb_recall.index.reader import IndexReader
from kb_recall.index.records import ABANDONED, FORGOTTEN, GONE_FROM_SOURCE, STARTING_CONFIDENCE, Note
from kb_recall.store.note import RETIRING
from kb_recall.store.project import PRIVATE_KBS

SHORTEST_ID = 4
LONGEST_ID = 32
# The columns that a promoted item takes from its note.
_SHARED_COLUMNS = ("retired", "confidence", "always", "guard", "pinned", "golden", "author", "date", "time")
_SET_BY_IMPORTS = ("source", "also_in", "imported", "on_request", "except_files")
# Of some prefixes of ids, those with which anything has happened, or had until now.
_INVOLVED_PREFIXES = f"""
    SELECT value FROM json_each(?) WHERE
    EXISTS (SELECT 1 FROM links WHERE target BETWEEN value AND value || 'z')
    OR EXISTS (SELECT 1 FROM amendments WHERE target BETWEEN value AND value || 'z')
    OR EXISTS (SELECT 1 FROM entries WHERE id != '' AND id BETWEEN value AND value || 'z' GROUP BY id
        HAVING count(*) > 1 OR max(section != '' OR retired != '' OR twin OR rival OR hidden
                                   OR confidence != {STARTING_CONFIDENCE} OR details != saved_details))"""


def ids_amended(target: str, kind: str, details: StoredDetails) -> list[str]:
    """A purged note's text is gone, but what it retired stays retired."""
    if kind == "purge":
        return [target, *texts(details.get("retires"))]
    return [target]


def outcome_history(index: IndexReader, note: Note) -> list[outcomes.CountedOutcome]:
    return outcomes.counted(index.amendments.of_note_in(note.id, note.slug), note.details.conversation)


def settle(index: IndexReader, ids: set[str]) -> None:
    """Work out these notes' states again. Most notes are new and nothing refers to them, so they need no work."""
    if not ids:
        return
    ids = ids | rival_versions.outranked_ids(index.connection)
    retired_by_purged = {
        retired_id: purge.target
        for purge in index.amendments.purges()
        for retired_id in texts(purge.details.get("retires"))
    }
    prefixes = {note_id[:SHORTEST_ID] for note_id in ids}
    involved = set(index.connection.column(_INVOLVED_PREFIXES, many(prefixes)))
    involved |= prefixes & {note_id[:SHORTEST_ID] for note_id in retired_by_purged}
    for prefix in involved:
        _IdGroup(index, prefix, retired_by_purged).settle()
    rival_versions.retire_the_earlier(index.connection, ids)


class _IdGroup:
    """The entries whose ids share their first digits. They are settled together, since a short id may mean any."""

    def __init__(self, index: IndexReader, prefix: str, retired_by_purged: dict[str, str]) -> None:
        self._index = index
        self._sql = index.connection
        self._prefix = prefix
        rows = entry_table.rows(self._sql, "id != '' AND id BETWEEN ? AND ? ORDER BY file, row", prefix, prefix + "z")
        self._notes = [row for row in rows if not row.section]
        self._items = [row for row in rows if row.section]
        # Each of these three gives a value for the column `retired`.
        self._retired_ids = dict(retired_by_purged)
        self._retired_rows: dict[int, str] = {}
        self._retired_missing_ids: dict[str, str] = {}  # of notes that are gone, while a README may hold their text
        self._histories: dict[int, list[Amended]] = defaultdict(list)  # by row

    def settle(self) -> None:
        amendments = self._index.amendments.of_ids_starting(self._prefix)
        if any(amendment.kind == MOVE for amendment in amendments):
            amendments = self._follow_moves(amendments)
        self._follow_links()
        self._collect_amendments(amendments)
        items_by_note: dict[int, list[EntryRow]] = defaultdict(list)
        for item in self._items:
            if origins := _meant(self._notes, item.id, item.slug):
                items_by_note[origins[0].row].append(item)
            else:
                retired = self._retired_ids.get(item.id) or self._retired_missing_ids.get(item.id, "")
                self._store(item.row, item._replace(retired=retired))
        versions = defaultdict(list)
        for note in self._notes:
            versions[note.slug, note.id].append(note)
        for note in self._notes:
            self._settle_note(note, versions[note.slug, note.id], items_by_note[note.row])

    def _follow_moves(self, amendments: list[Amended]) -> list[Amended]:
        """A moved note counts once, with all its amendments, even if a merge or a kill has left it in two KBs."""
        homes: dict[tuple[str, str], str] = {}  # by a note's id and a KB that it has been in
        for note_id, place in whereabouts.by_target(self._index.amendments.moves_of_ids_starting(self._prefix)).items():
            slugs = [place.slug, *sorted(place.former_slugs)]
            copies = [note for slug in slugs for note in self._notes if (note.slug, note.id) == (slug, note_id)]
            if not copies:
                continue
            home = copies[0].slug
            homes |= {(note_id, slug): home for slug in slugs}
            for copy in copies:
                if copy.slug != home:
                    self._notes.remove(copy)
                    self._store(copy.row, copy._replace(retired=note_id), hidden=True)
        placed = [each._replace(slug=homes.get((each.target, each.slug), each.slug)) for each in amendments]
        return list({(each.id, each.slug): each for each in placed}.values())

    def _follow_links(self) -> None:
        links = self._sql.query(
            "SELECT links.rowid, kind, target, slug, id FROM links JOIN entries ON row = entry"
            " WHERE target BETWEEN ? AND ? ORDER BY time, id",
            self._prefix,
            self._prefix + "z",
        )
        for link_row, kind, target, slug, linking_id in links:
            meant = [note for note in _meant(self._notes, target, slug) if note.id != linking_id]
            self._sql.query("UPDATE links SET resolved = ? WHERE rowid = ?", meant[0].row if meant else None, link_row)
            if kind not in RETIRING:
                continue
            for note in meant:
                self._retired_rows[note.row] = linking_id
            if not meant:
                self._retired_missing_ids[target] = linking_id

    def _collect_amendments(self, amendments: list[Amended]) -> None:
        """An amendment reaches only the notes of its own KB."""
        for amendment in amendments:
            if amendment.kind == "purge":
                self._retired_ids[amendment.target] = str(FORGOTTEN)
            in_its_kb = [note for note in self._notes if note.slug == amendment.slug]
            for note in _meant(in_its_kb, amendment.target, amendment.slug):
                self._histories[note.row].append(amendment)

    def _settle_note(self, note: EntryRow, versions: list[EntryRow], items: list[EntryRow]) -> None:
        """`versions` have its id in its KB, and `items` were promoted from it."""
        state = self._amended(note)
        is_copy = next(each for each in versions if each.digest == note.digest) is not note
        rivals = [each.row for each in versions if each.date == note.date and each.digest != note.digest]
        own_items = [item for item in items if item.slug == note.slug]
        twins = [item.row for item in own_items or items]
        is_hidden = is_copy or bool(own_items)
        self._store(note.row, state, twin=next(iter(twins), 0), rival=next(iter(rivals), 0), hidden=is_hidden)
        for item in items:
            self._store(item.row, state, twin=note.row)

    def _amended(self, note: EntryRow) -> EntryRow:
        history = self._histories[note.row]
        details = json.loads(self._sql.value("SELECT saved_details FROM entries WHERE row = ?", note.row))
        for amendment in history:
            _apply(amendment, details)
        if details != json.loads(note.details):
            self._store_details(note, details)
            self._index.stale_marks.clear(note.row)  # that was a verdict on its former anchors
        confidence = outcomes.confidence_after(history, NoteDetails.of(details).conversation)
        flags = Flags.of(details)
        return note._replace(
            retired=self._retired_rows.get(note.row) or self._retired_ids.get(note.id) or _forgetting(history),
            confidence=confidence,
            golden=outcomes.is_golden(note.tag, confidence),
            always=flags.always,
            guard=flags.guard,
            pinned=flags.pinned,
        )

    def _store_details(self, note: EntryRow, details: StoredDetails) -> None:
        stored = json.dumps(details, ensure_ascii=False)
        self._sql.query("UPDATE entries SET details = ? WHERE row = ?", stored, note.row)
        self._sql.query("DELETE FROM imported WHERE entry = ?", note.row)
        provenance.add_rows(self._sql, note.row, note.id, note.slug, note.digest, details)
        self._sql.query("DELETE FROM triggers WHERE entry = ?", note.row)
        text = f"{note.title}\n{note.body}"
        trigger_rows.add(self._sql, trigger_rows.of_entry(note.row, details, note.section, text))

    def _store(self, row: int, state: EntryRow, *, twin: int = 0, rival: int = 0, hidden: bool = False) -> None:
        values = {column: getattr(state, column) for column in _SHARED_COLUMNS}
        values.update(twin=twin, rival=rival, hidden=hidden)
        assignments = ", ".join(f"{column} = ?" for column in values)
        self._sql.query(f"UPDATE entries SET {assignments} WHERE row = ?", *values.values(), row)


def _meant(notes: list[EntryRow], target: str, slug: str) -> list[EntryRow]:
    """The note that an id means when written in this KB, with its copies. Empty if it may mean several."""
    candidates = [note for note in notes if note.id.startswith(target)]
    if slug not in PRIVATE_KBS:  # shared text never reaches private notes
        candidates = [note for note in candidates if note.slug not in PRIVATE_KBS]
    candidates = [note for note in candidates if note.slug == slug] or candidates
    candidates = [note for note in candidates if note.id == target] or candidates
    is_one_note = len({(note.slug, note.id) for note in candidates}) == 1
    return candidates if is_one_note else []


def _apply(amendment: Amended, details: dict[str, object]) -> None:
    """An edit replaces a list of triggers and an extension adds to it. A confirmation only renews fingerprints."""
    given = amendment.details
    if amendment.kind == "edit" and "files" in given and "imported" not in given:
        details.pop("except_files", None)  # a person's list of files is the whole of it
    if amendment.kind in ("edit", "extend"):
        for name in given.keys() & {*TRIGGER_LISTS, *FLAGS, *_SET_BY_IMPORTS}:
            if amendment.kind == "extend" and name in TRIGGER_LISTS:
                details[name] = list(dict.fromkeys(texts(details.get(name)) + texts(given[name])))
            else:
                details[name] = given[name]
    new_code = given.get("code")
    if amendment.kind in ("edit", "extend", "confirm") and isinstance(new_code, dict):
        old_code = details.get("code")
        details["code"] = old_code | new_code if isinstance(old_code, dict) else new_code


def _forgetting(history: list[Amended]) -> str:
    """For the column `retired`: the note that it was merged into, who else retired it, or nothing."""
    for amendment in history:
        if amendment.kind == "forget":
            if merged_into := texts(amendment.details.get("into")):
                return merged_into[0][:LONGEST_ID]
            return str(GONE_FROM_SOURCE if "imported" in amendment.details else FORGOTTEN)
    return ""


def set_aside_abandoned(sql: Connection, reread_slugs: set[str]) -> None:
    """An abandoned feature's dead ends stay current. Its rules, decisions and plans do not."""
    for slug in reread_slugs:  # it may have been reopened
        sql.query("UPDATE entries SET retired = '' WHERE slug = ? AND retired = ?", slug, str(ABANDONED))
    sql.query(
        "UPDATE entries SET retired = ? WHERE slug IN (SELECT slug FROM features WHERE status = 'abandoned')"
        " AND retired = ''"
        " AND (tag IN ('rule', 'decision', 'handoff') OR section IN ('business_rules', 'architecture'))",
        str(ABANDONED),
    )
