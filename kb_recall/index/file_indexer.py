"""Turning changed files into rows. Entries that did not change are left alone."""

import hashlib
import os
import zlib
from datetime import UTC, datetime
from typing import NamedTuple

from kb_recall.index import note_states, pieces, readable_files
from kb_recall.index.changed_files import is_misnamed_journal
from kb_recall.index.entry_table import LISTED
from kb_recall.index.entry_writer import EntryWriter
from kb_recall.index.queries.features import name_endings
from kb_recall.index.queries.files import KbFile
from kb_recall.index.reader import IndexReader
from kb_recall.index.records import Tier
from kb_recall.store import journal, readme
from kb_recall.store.checkout import file_stamp
from kb_recall.store.project import is_readme

PARTIAL = "partial"  # as the stamp of a journal of which only the newest notes are in
JOURNAL_SIZE_FACTOR = 200  # a hurried reader opens a journal of this many times what it has time to parse


class _Tail(NamedTuple):
    """A journal only gains text at its top, so the size and checksum of its entries tell which part is new."""

    size: int = 0
    crc: int = 0


class _FileRow(NamedTuple):
    slug: str
    name: str
    stamp: str
    tail_size: int = 0
    tail_crc: int = 0
    problem: str = ""
    has_markers: bool = False


class FileIndexer:
    """Used inside a transaction: `take` each changed file, then `finish`."""

    def __init__(self, index: IndexReader, *, own_write: bool, max_chars: int | None = None) -> None:
        """With `max_chars`, no more than about that much of any one file is parsed."""
        self.was_cut_short = False
        self._index = index
        self._sql = index.connection
        self._writer = EntryWriter(index.connection, own_write=own_write)
        self._max_chars = max_chars
        self._changed_slugs: set[str] = set()
        self._changed_readmes: set[str] = set()  # by their slugs

    def take(self, file: KbFile) -> None:
        path = os.path.join(self._index.project.kb_folder(file.slug), file.name)
        stamp = file_stamp(path)  # before reading, so that an edit in between shows next time
        if stamp and stamp == self._sql.value("SELECT stamp FROM files WHERE slug = ? AND name = ?", *file):
            return  # another process was first
        self._changed_slugs.add(file.slug)
        if not stamp:
            self.take_text(file, "")
            self._sql.query("DELETE FROM files WHERE slug = ? AND name = ?", *file)
        elif self._is_too_large(file, stamp):
            self.was_cut_short = True
        else:
            self._sql.insert("files", self._read(file, path, stamp), replacing=True)

    def take_text(self, file: KbFile, text: str) -> None:
        """Text that is not on disk."""
        if is_readme(file.name):
            self._take_readme(file, text)
        else:
            self._take_journal(file, text)

    def _is_too_large(self, file: KbFile, stamp: str) -> bool:
        if self._max_chars is None:
            return False
        most_bytes = self._max_chars if is_readme(file.name) else self._max_chars * JOURNAL_SIZE_FACTOR
        return _size_in(stamp) > most_bytes

    def _read(self, file: KbFile, path: str, stamp: str) -> _FileRow:
        text, damage, has_markers = readable_files.readable(path)
        row = _FileRow(file.slug, file.name, stamp, has_markers=has_markers)
        if is_misnamed_journal(file.name):
            return _FileRow(file.slug, file.name, stamp, problem=readable_files.misnamed_problem(text, path))
        if is_readme(file.name):
            document = self._take_readme(file, text)
            return row._replace(problem=damage or readable_files.readme_problem(document, text, path))
        tail = self._take_journal(file, text)
        row = row._replace(problem=damage or self._journal_problem(file, text, path))
        if tail is None:
            return row._replace(stamp=PARTIAL)
        if damage:
            return row  # with no tail, since the text that was taken in is not the file's own
        return row._replace(tail_size=tail.size, tail_crc=tail.crc)

    def _journal_problem(self, file: KbFile, text: str, path: str) -> str:
        if problem := readable_files.preamble_problem(self._index.project.home, text, path):
            return problem
        problem = self._sql.value("SELECT problem FROM entries WHERE slug = ? AND file = ? AND problem != ''", *file)
        return f"{path}: {problem}" if problem else ""

    def _take_journal(self, file: KbFile, text: str) -> _Tail | None:
        """Returns None if it was cut short."""
        listed = text[journal.first_entry(text) :]
        data = listed.encode()
        prepended = _prepended(data, self._known_tail(file))
        entries = {_hash(entry.rstrip()): entry for entry in journal.split(prepended or text)[1]}
        if not prepended:
            kept = self._writer.drop_all_but(file, set(entries))
            entries = {entry_hash: entry for entry_hash, entry in entries.items() if entry_hash not in kept}
        affordable = self._affordable(entries)
        for entry_hash in reversed(affordable):  # so that of two notes of one day the upper has the higher row
            self._add_record(file, entry_hash, journal.parse(entries[entry_hash]))
        if len(affordable) < len(entries):
            self.was_cut_short = True
            return None
        return _Tail(len(data), zlib.crc32(data))

    def _known_tail(self, file: KbFile) -> _Tail:
        rows = self._sql.query("SELECT tail_size, tail_crc FROM files WHERE slug = ? AND name = ?", *file)
        return _Tail(*rows[0]) if rows else _Tail()

    def _affordable(self, entries: dict[int, str]) -> list[int]:
        """The hashes of the first entries, as many as there is time to parse."""
        if self._max_chars is None:
            return list(entries)
        affordable = []
        room = self._max_chars
        for entry_hash, entry in entries.items():
            affordable.append(entry_hash)
            room -= len(entry)
            if room < 0:
                break
        return affordable

    def _add_record(self, file: KbFile, entry_hash: int, record: journal.Record) -> None:
        author = pieces.author_of(record, file.name)
        if isinstance(record, journal.Amendment):
            self._writer.add_amendment(file, entry_hash, record, author)
        elif record.text.title:
            self._writer.add(file, entry_hash, pieces.of_note(record, author))

    def _take_readme(self, file: KbFile, text: str) -> readme.Readme:
        document = readme.parse(text)
        found = pieces.of_readme(document, file.slug) if text else []
        by_hash = {_hash(f"{each.section} {each.id} {each.via} {each.text.body} {each.source}"): each for each in found}
        kept = self._writer.drop_all_but(file, set(by_hash))
        for position, (entry_hash, piece) in enumerate(by_hash.items()):
            if entry_hash in kept:
                self._writer.move(file, entry_hash, position)
            else:
                self._writer.add(file, entry_hash, piece, position)
        self._take_feature(pieces.feature_row(document, text, file.slug))
        self._changed_readmes.add(file.slug)
        return document

    def _take_feature(self, row: pieces.FeatureRow) -> None:
        self._sql.insert("features", row, replacing=True)
        self._sql.query("DELETE FROM name_endings WHERE slug = ?", row.slug)
        for word in name_endings([*row.branches.splitlines(), *row.tickets.splitlines()]):
            self._sql.query("INSERT INTO name_endings VALUES (?, ?)", word, row.slug)

    def finish(self) -> None:
        note_states.settle(self._index, self._writer.finish())
        for slug in self._changed_slugs:
            self._update_activity(slug)
        note_states.set_aside_abandoned(self._sql, self._changed_readmes)
        self._changed_slugs.clear()
        self._changed_readmes.clear()

    def _update_activity(self, slug: str) -> None:
        """A KB with journals and no README is a feature too. One with no files is none."""
        stamps = self._sql.column("SELECT stamp FROM files WHERE slug = ?", slug)
        if not stamps:
            self._sql.query("DELETE FROM features WHERE slug = ?", slug)
            return
        # A file's time is that of the clone, so it stands in only where no note has one.
        activity = self._newest_time(slug) or _last_written(stamps)
        self._sql.query(
            "INSERT INTO features (slug, name, activity) VALUES (?1, ?1, ?2) ON CONFLICT DO UPDATE SET activity = ?2",
            slug,
            activity,
        )

    def _newest_time(self, slug: str) -> str:
        """Tier by tier, since the index then holds each answer at its end."""
        sql = f"SELECT max(time) FROM entries WHERE slug = ? AND tier = ? AND {LISTED}"
        return max(str(self._sql.value(sql, slug, tier) or "") for tier in Tier)


def _prepended(data: bytes, known: _Tail) -> str:
    """The whole entries that stand above a journal's known ones. Empty if it has changed in any other way."""
    if not 0 < known.size < len(data) or zlib.crc32(memoryview(data)[-known.size :]) != known.crc:
        return ""
    new_text = data[: -known.size].decode()
    return new_text if journal.ends_an_entry(new_text) else ""


def _size_in(stamp: str) -> int:
    return int(stamp.split()[0])


def _last_written(stamps: list[str]) -> str:
    nanoseconds = max((int(stamp.split()[1]) for stamp in stamps if stamp != PARTIAL), default=0)
    return journal.utc_time(datetime.fromtimestamp(nanoseconds / 1e9, UTC))


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=7).digest())
