"""Adding and dropping the rows of entries and amendments, with their terms, links and triggers."""

import json
from collections import Counter
from typing import NamedTuple

from kb_recall.index import note_states, provenance, terms, trigger_rows
from kb_recall.index.connection import MANY, Connection, many
from kb_recall.index.note_details import Flags, Triggers
from kb_recall.index.pieces import Piece
from kb_recall.index.queries.files import KbFile
from kb_recall.store import journal

MAX_INDEXED_CHARS = 100_000  # of one note; all of it is kept


class _NewEntryRow(NamedTuple):
    slug: str
    file: str
    hash: int
    id: str
    section: str
    position: int
    author: str
    date: str
    time: str
    tag: str
    tier: int
    digest: str
    arrived: bool
    always: bool
    guard: bool
    pinned: bool
    title: str
    body: str
    source: str
    saved_details: str
    details: str
    terms: str
    problem: str


class _AmendmentRow(NamedTuple):
    slug: str
    file: str
    hash: int
    id: str
    target: str
    kind: str
    time: str
    author: str
    details: str


class EntryWriter:
    """An entry is known within its file by a hash of its text. The counts of terms are written by `finish`."""

    def __init__(self, sql: Connection, *, own_write: bool) -> None:
        """What is not our `own_write` has arrived, and open conversations are told of it."""
        self._sql = sql
        self._own_write = own_write
        self._start_batch()

    def _start_batch(self) -> None:
        self._touched_ids: set[str] = set()
        self._term_changes: Counter[str] = Counter()
        self._mention_changes: Counter[str] = Counter()
        self._entry_change = 0
        self._length_change = 0

    def add(self, file: KbFile, entry_hash: int, piece: Piece, position: int = 0) -> None:
        text = piece.text
        triggers = Triggers.of(piece.details)
        flags = Flags.of(piece.details)
        entry_terms = terms.of_entry(text.title[:MAX_INDEXED_CHARS], text.body[:MAX_INDEXED_CHARS], triggers)
        details = json.dumps(piece.details, ensure_ascii=False)
        new = _NewEntryRow(
            slug=file.slug,
            file=file.name,
            hash=entry_hash,
            id=piece.id,
            section=piece.section,
            position=position,
            author=piece.author,
            date=piece.date,
            time=piece.time,
            tag=text.tag,
            tier=piece.tier,
            digest=text.digest,
            arrived=not self._own_write,
            always=flags.always,
            guard=flags.guard,
            pinned=flags.pinned,
            title=text.title,
            body=text.body,
            source=piece.source,
            saved_details=details,
            details=details,
            terms=entry_terms,
            problem=piece.problem,
        )
        row = self._sql.insert("entries", new)
        self._add_terms(row, entry_terms)
        provenance.add_rows(self._sql, row, piece.id, file.slug, new.digest, piece.details)
        self._touched_ids.add(piece.id)
        for kind, target in text.links:
            self._sql.query("INSERT INTO links (entry, kind, target) VALUES (?, ?, ?)", row, kind, target)
            self._touched_ids.add(target)
        searched_text = f"{text.title}\n{text.body}"[:MAX_INDEXED_CHARS]
        trigger_rows.add(self._sql, trigger_rows.of_entry(row, piece.details, piece.section, searched_text))

    def add_amendment(self, file: KbFile, entry_hash: int, amendment: journal.Amendment, author: str) -> None:
        new = _AmendmentRow(
            slug=file.slug,
            file=file.name,
            hash=entry_hash,
            id=amendment.id,
            target=amendment.target,
            kind=amendment.kind,
            time=amendment.time,
            author=author,
            details=json.dumps(amendment.details),
        )
        self._sql.insert("amendments", new)
        self._touched_ids.update(note_states.ids_amended(amendment.target, amendment.kind, amendment.details))

    def move(self, file: KbFile, entry_hash: int, position: int) -> None:
        sql = "UPDATE entries SET position = ? WHERE slug = ? AND file = ? AND hash = ?"
        self._sql.query(sql, position, file.slug, file.name, entry_hash)

    def drop_all_but(self, file: KbFile, hashes: set[int]) -> set[int]:
        """Remove the file's rows that are no longer in it. Returns the hashes of those that stay."""
        entries = dict(self._sql.query("SELECT row, hash FROM entries WHERE slug = ? AND file = ?", *file))
        amendments = dict(self._sql.query("SELECT row, hash FROM amendments WHERE slug = ? AND file = ?", *file))
        if gone := [row for row, entry_hash in entries.items() if entry_hash not in hashes]:
            self._drop_entries(many(gone))
        if gone := [row for row, entry_hash in amendments.items() if entry_hash not in hashes]:
            self._drop_amendments(many(gone))
        return hashes & {*entries.values(), *amendments.values()}

    def _drop_entries(self, rows: bytes) -> None:
        dropped = self._sql.query(f"DELETE FROM entries WHERE row IN {MANY} RETURNING row, id, terms", rows)
        for row, note_id, entry_terms in dropped:
            self._drop_terms(row, entry_terms)
            self._touched_ids.add(note_id)
        targets = self._sql.column(f"DELETE FROM links WHERE entry IN {MANY} RETURNING target", rows)
        self._touched_ids.update(targets)
        self._sql.query(f"DELETE FROM triggers WHERE entry IN {MANY}", rows)
        self._sql.query(f"DELETE FROM imported WHERE entry IN {MANY}", rows)
        self._sql.query(f"DELETE FROM stale_marks WHERE entry IN {MANY}", rows)

    def _drop_amendments(self, rows: bytes) -> None:
        dropped = self._sql.query(f"DELETE FROM amendments WHERE row IN {MANY} RETURNING target, kind, details", rows)
        for target, kind, details in dropped:
            self._touched_ids.update(note_states.ids_amended(target, kind, json.loads(details)))

    def _add_terms(self, row: int, entry_terms: str) -> None:
        self._sql.query("INSERT INTO texts (rowid, terms) VALUES (?, ?)", row, entry_terms)
        each_term = entry_terms.split()
        self._entry_change += 1
        self._length_change += len(each_term)
        self._term_changes.update(set(each_term))
        self._mention_changes.update(each_term)

    def _drop_terms(self, row: int, entry_terms: str) -> None:
        self._sql.query("INSERT INTO texts (texts, rowid, terms) VALUES ('delete', ?, ?)", row, entry_terms)
        each_term = entry_terms.split()
        self._entry_change -= 1
        self._length_change -= len(each_term)
        self._term_changes.subtract(set(each_term))
        self._mention_changes.subtract(each_term)

    def finish(self) -> set[str]:
        """Returns the ids of the notes whose state must be worked out again."""
        self._sql.db.executemany(
            "INSERT INTO terms VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
            " SET entries = entries + excluded.entries, mentions = mentions + excluded.mentions",
            [(term, change, self._mention_changes[term]) for term, change in sorted(self._term_changes.items())],
        )
        self._sql.query("UPDATE meta SET value = value + ? WHERE name = 'entries'", self._entry_change)
        self._sql.query("UPDATE meta SET value = value + ? WHERE name = 'terms'", self._length_change)
        touched_ids = self._touched_ids - {""}
        self._start_batch()
        return touched_ids
