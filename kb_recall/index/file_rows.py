"""Turning changed files into rows. Entries that did not change are left alone."""

from __future__ import annotations

import hashlib
import json
import os
import zlib
from collections import Counter
from datetime import UTC, datetime
from typing import Any

from kb_recall.index import note_states, readable_files, terms, trigger_rows
from kb_recall.index.connection import MANY, many
from kb_recall.index.database import Index
from kb_recall.index.note_details import FLAGS
from kb_recall.index.readable_files import Piece
from kb_recall.store import journal, readme
from kb_recall.store.checkout import file_stamp
from kb_recall.store.project import is_readme

MAX_INDEXED_CHARS = 100_000  # of one note; all of it is kept


class Builder:
    """Used inside a transaction: `take` each changed file, then `finish`."""

    def __init__(self, index: Index, *, own_write: bool, max_chars: int | None) -> None:
        self.index, self.db = index, index.connection.db
        self.own_write, self.max_chars = own_write, max_chars
        self.cut_short = False
        self.ids: set[str] = set()  # whose state must be worked out again
        self.kbs: set[str] = set()
        self.readmes: set[str] = set()
        self.term_changes: Counter[str] = Counter()
        self.entry_change = self.length_change = 0

    def take(self, kb: str, name: str) -> None:
        path = os.path.join(self.index.project.kb_folder(kb), name)
        stamp = file_stamp(path)  # before reading, so that an edit in between shows next time
        known = self.index.connection.query(
            "SELECT stamp, tail_size, tail_crc FROM files WHERE kb = ? AND name = ?", kb, name
        )
        if known and stamp and known[0][0] == stamp:
            return  # another process was first
        self.kbs.add(kb)
        if self.max_chars and int(stamp.partition(" ")[0] or 0) > self.max_chars * (1 if is_readme(name) else 200):
            self.cut_short = True
            return
        text, problem, has_markers = readable_files.readable(path) if stamp else readable_files.Readable("")
        tail: tuple[int, int] | None = (0, 0)
        if is_readme(name):
            problem_in_text = self._take_readme(kb, name, text, path)
        else:
            tail = self._take_journal(kb, name, text, known[0][1:] if known else (0, 0))
            problem_in_text = self._journal_problem(kb, name, text, path)
        if not stamp:
            self.db.execute("DELETE FROM files WHERE kb = ? AND name = ?", (kb, name))
            return
        if tail is None:
            stamp = "partial"
        if tail is None or problem:
            tail = (0, 0)
        row = (kb, name, stamp, *tail, problem or problem_in_text, has_markers)
        self.db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def _journal_problem(self, kb: str, name: str, text: str, path: str) -> str:
        if line := journal.unlisted_note_line(text):
            return f"{path}: the note at line {line} is not read, since it is no list item. Start it with `- `."
        problem = self.index.connection.value(
            "SELECT problem FROM entries WHERE kb = ? AND file = ? AND problem != ''", kb, name
        )
        return f"{path}: {problem}" if problem else ""

    def _take_journal(self, kb: str, name: str, text: str, known_tail: tuple[int, int]) -> tuple[int, int] | None:
        """Returns the size and checksum of the journal's entries, unless it was cut short."""
        size, crc = known_tail
        data = text[journal.first_entry(text) :].encode()
        is_prepended = 0 < size < len(data) and zlib.crc32(memoryview(data)[-size:]) == crc
        if is_prepended:
            text = data[:-size].decode()
            is_prepended = journal.ends_an_entry(text)
            text = text if is_prepended else data.decode()
        entries = {_hash(entry.rstrip()): entry for entry in journal.split(text)[1]}
        if not is_prepended:
            for kept in self._drop_all_but(kb, name, set(entries)):
                del entries[kept]
        records, room = [], self.max_chars or len(text) + len(data)
        for entry_hash, entry in entries.items():
            if room < 0:
                break
            records.append((entry_hash, journal.parse(entry)))
            room -= len(entry)
        for entry_hash, record in reversed(records):  # so that of two notes of one day the upper has the higher row
            self._add_record(kb, name, entry_hash, record)
        self.cut_short |= len(records) < len(entries)
        return (len(data), zlib.crc32(data)) if len(records) == len(entries) else None

    def _add_record(self, kb: str, name: str, entry_hash: int, record: journal.Record) -> None:
        author = str(record.details.get("by") or journal.author_of(name))[:80]
        if isinstance(record, journal.Amendment):
            row = (kb, name, entry_hash, record.id, record.target, record.kind, record.time, author)
            self.db.execute(
                "INSERT INTO amendments VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*row, json.dumps(record.details))
            )
            self.ids.update(note_states.ids_amended(record.target, record.kind, record.details))
        elif record.text.title:
            piece = Piece(record.text, readable_files.note_tier(record.text.tag), record.id, problem=record.problem)
            self._add(kb, name, entry_hash, piece, record.details, 0, author, record.date, record.time)

    def _take_readme(self, kb: str, name: str, text: str, path: str) -> str:
        document = readme.parse(text)
        pieces = {
            _hash(f"{piece.section} {piece.id} {piece.text.body} {piece.source}"): (piece, item)
            for piece, item in (readable_files.readme_pieces(document, kb) if text else ())
        }
        kept = self._drop_all_but(kb, name, set(pieces))
        for position, (entry_hash, (piece, item)) in enumerate(pieces.items()):
            if entry_hash in kept:
                self.db.execute(
                    "UPDATE entries SET position = ? WHERE kb = ? AND file = ? AND hash = ?",
                    (position, kb, name, entry_hash),
                )
            else:
                self._add(kb, name, entry_hash, piece, {"via": item.via} if item and item.via else {}, position)
        matter = document.matter
        self.readmes.add(kb)
        self.db.execute(
            "REPLACE INTO features VALUES (?, ?, ?, ?, ?, ?, '', ?)",
            (
                kb,
                " ".join((matter.text("name") or document.title or kb).split()),
                " ".join(matter.text("summary").split()),
                readable_files.status_of(document),
                "\n".join(readable_files.listed(document, "branches", "branch")),
                "\n".join(readable_files.listed(document, "tickets", "ticket")),
                text.count(readme.CONFLICT_MARK),
            ),
        )
        return readable_files.readme_problem(document, text, path)

    def _add(
        self, kb: str, name: str, entry_hash: int, piece: Piece, details: dict[str, Any], position: int, *byline: str
    ) -> None:
        """`byline` is a note's author, date and time."""
        text = piece.text
        found = terms.of_entry(text.title[:MAX_INDEXED_CHARS], text.body[:MAX_INDEXED_CHARS], details)
        saved = json.dumps(details, ensure_ascii=False)
        flags = (details.get(flag) is True for flag in FLAGS)
        self.db.execute(
            "INSERT INTO entries (kb, file, hash, id, section, position, author, date, time, tag, tier, digest,"
            " arrived, always, guard, pinned, title, body, source, saved_details, details, terms, problem)"
            f" VALUES ({'?,' * 22}?)",
            (
                *(kb, name, entry_hash, piece.id, piece.section, position, *(byline or ("", "", ""))),
                *(text.tag, piece.tier, text.digest, not self.own_write, *flags),
                *(text.title, text.body, piece.source, saved, saved, found, piece.problem),
            ),
        )
        row = self.db.last_insert_rowid()
        self.db.execute("INSERT INTO texts (rowid, terms) VALUES (?, ?)", (row, found))
        self._count(found, 1)
        if text.links:
            self.db.executemany("INSERT INTO links VALUES (?, ?, ?, NULL)", [(row, *link) for link in text.links])
        trigger_rows.add(self.db, row, details, piece.section, f"{text.title}\n{text.body}"[:MAX_INDEXED_CHARS])
        self.ids.update([piece.id, *(target for _, target in text.links)])

    def _drop_all_but(self, kb: str, name: str, hashes: set[int]) -> set[int]:
        """Remove the file's rows that are no longer in it. Returns the hashes of those that stay."""
        kept, gone = set(), []
        for row, entry_hash in self.index.connection.query(
            "SELECT row, hash FROM entries WHERE kb = ? AND file = ?", kb, name
        ):
            if entry_hash in hashes:
                kept.add(entry_hash)
            else:
                gone.append(row)
        if gone:
            self._drop(gone)
        amendments = "SELECT row, hash, target, kind, details FROM amendments WHERE kb = ? AND file = ?"
        for row, entry_hash, target, kind, details in self.index.connection.query(amendments, kb, name):
            if entry_hash in hashes:
                kept.add(entry_hash)
            else:
                self.db.execute("DELETE FROM amendments WHERE row = ?", (row,))
                self.ids.update(note_states.ids_amended(target, kind, json.loads(details)))
        return kept

    def _drop(self, rows: list[int]) -> None:
        query = self.index.connection.query
        for row, note_id, found in query(
            f"DELETE FROM entries WHERE row IN {MANY} RETURNING row, id, terms", many(rows)
        ):
            query("INSERT INTO texts (texts, rowid, terms) VALUES ('delete', ?, ?)", row, found)
            self._count(found, -1)
            self.ids.add(note_id)
        self.ids.update(
            each for (each,) in query(f"DELETE FROM links WHERE entry IN {MANY} RETURNING target", many(rows))
        )
        query(f"DELETE FROM triggers WHERE entry IN {MANY}", many(rows))

    def _count(self, found: str, sign: int) -> None:
        each = found.split()
        self.entry_change += sign
        self.length_change += sign * len(each)
        (self.term_changes.update if sign > 0 else self.term_changes.subtract)(set(each))

    def finish(self) -> None:
        self.db.executemany(
            "INSERT INTO terms VALUES (?, ?) ON CONFLICT DO UPDATE SET entries = entries + excluded.entries",
            sorted(self.term_changes.items()),
        )
        self.db.executemany(
            "UPDATE meta SET value = value + ? WHERE name = ?",
            [(self.entry_change, "entries"), (self.length_change, "terms")],
        )
        note_states.settle(self.index, self.ids - {""})
        for kb in self.kbs:
            self._update_feature(kb)
        note_states.set_aside_abandoned(self.index, self.readmes)
        for collected in (self.ids, self.kbs, self.readmes, self.term_changes):
            collected.clear()
        self.entry_change = self.length_change = 0

    def _update_feature(self, kb: str) -> None:
        stamps = [stamp for (stamp,) in self.index.connection.query("SELECT stamp FROM files WHERE kb = ?", kb)]
        if not stamps:
            self.db.execute("DELETE FROM features WHERE slug = ?", (kb,))
            return
        # A file's time is that of the clone, so it stands in only where no note has one.
        written = max((int(stamp.split()[1]) for stamp in stamps if " " in stamp), default=0) / 1e9
        newest = self.index.connection.value(
            "SELECT max((SELECT max(time) FROM entries WHERE kb = ? AND tier = value AND retired = '' AND hidden = 0))"
            " FROM json_each('[0, 1, 2, 3, 4, 5]')",
            kb,
        )
        self.db.execute(
            "INSERT INTO features (slug, name, activity) VALUES (?1, ?1, ?2) ON CONFLICT DO UPDATE SET activity = ?2",
            (kb, newest or journal.utc_time(datetime.fromtimestamp(written, UTC))),
        )


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=7).digest())
