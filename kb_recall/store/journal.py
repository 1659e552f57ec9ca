"""A journal: a preamble, then one list item for each note or amendment, newest first."""

from __future__ import annotations

import hashlib
import os
import re
import unicodedata
from datetime import UTC, datetime
from itertools import pairwise
from typing import NamedTuple

from kb_recall.store import journal_details, journal_header, markdown
from kb_recall.store.journal_details import Details
from kb_recall.store.journal_header import BULLET_LINE
from kb_recall.store.note import ID, NoteText, as_item

_OLD_ID_LENGTH = 6  # kb-recall 0.3.0 wrote no longer ones
_MAX_AUTHOR_CHARS = 60
# A comment that was never closed must not end at a note's details, and swallow the note.
_PREAMBLE_COMMENT = r"<!--(?s:(?!<!-- recall ).)*?-->"
_HEADING_OR_EMPHASIS = r"(?:#|\*[^* ]|_).*"
_PREAMBLE = re.compile(rf"(?:\s*(?:{_PREAMBLE_COMMENT}|{_HEADING_OR_EMPHASIS}))*")
_WRITTEN_ID = re.compile(rf"\[id: ?{ID}\\?\]:")


class NoteRecord(NamedTuple):
    id: str
    date: str  # the writer's own day; empty if the entry has none
    text: NoteText
    details: Details
    problem: str = ""

    @property
    def time(self) -> str:
        return _sortable_time(self.details, self.date)

    def __str__(self) -> str:
        return _entry(self.date, f"[id:{self.id}]", str(self.text), self.details)


class Amendment(NamedTuple):
    id: str
    date: str
    target: str
    kind: str
    details: Details

    @property
    def time(self) -> str:
        return _sortable_time(self.details, self.date)

    def __str__(self) -> str:
        return _entry(self.date, f"[id:{self.id}] [amends:{self.target}]", self.kind, self.details)


Record = NoteRecord | Amendment


def _entry(date: str, ids: str, text: str, details: Details) -> str:
    prefix = f"{ids}: "
    if date:
        prefix = f"**{date}** {prefix}"
    return as_item(text, prefix, journal_details.as_comment(details))


def _sortable_time(details: Details, date: str) -> str:
    time = str(details.get("at") or date)
    is_in_whole_seconds = len(time) == len("2026-09-02T12:00:00Z")
    if is_in_whole_seconds:
        return f"{time[:-1]}.000000Z"
    return time


def subject(record: Record) -> str:
    """The id of the note that a record is, or is about."""
    if isinstance(record, Amendment):
        return record.target
    return record.id


def is_purge(record: Record) -> bool:
    return isinstance(record, Amendment) and record.kind == "purge"


def new_id() -> str:
    return os.urandom(4).hex()


def today() -> str:
    return datetime.now().date().isoformat()


def utc_time(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def author_key(name: str) -> str:
    """A person's name as it stands in a file name, on any system."""
    name = unicodedata.normalize("NFC", name).strip().lower()
    key = re.sub(r'[\s<>:"/\\|?*\x00-\x1f]', "-", name)
    return key[:_MAX_AUTHOR_CHARS].strip(".") or "unknown"


def file_name(author: str) -> str:
    return f"memories-{author_key(author)}.md"


def author_of(name: str) -> str:
    return unicodedata.normalize("NFC", name[len("memories-") : -len(".md")])


def first_entry(text: str) -> int:
    """Where the preamble ends, and so where a new entry goes."""
    preamble = _PREAMBLE.match(text)
    assert preamble is not None  # it may be empty
    if bullet := BULLET_LINE.search(text, preamble.end()):
        return bullet.start()
    return len(text)


def unlisted_note_line(text: str) -> int:
    """The line, from 1, of a note that has lost its bullet and so passes for part of the preamble. 0 if none has."""
    preamble = markdown.with_comments_blanked(text[: first_entry(text)])
    if written := _WRITTEN_ID.search(preamble):
        return preamble.count("\n", 0, written.start()) + 1
    return 0


def prepend(text: str, records: list[Record]) -> str:
    """`text` with `records`, which are newest first, above its entries."""
    start = first_entry(text)
    preamble = text[:start]
    while preamble and not preamble.endswith("\n\n"):
        preamble += "\n"
    entries = [str(record) for record in records]
    if older := text[start:]:
        entries.append(older)
    return preamble + "\n".join(entries)


def ends_an_entry(text: str) -> bool:
    """Whether `text` closes with an entry's details, so that what follows cannot be part of that entry."""
    last_line = text.rstrip().rpartition("\n")[2]
    return text.endswith("\n") and journal_details.is_comment(last_line)


def split(text: str) -> tuple[str, list[str]]:
    """The preamble and each entry's text. Joined, they give `text` again."""
    first = first_entry(text)
    bounds = [*_entry_starts(text, first), len(text)]
    return text[:first], [text[start:end] for start, end in pairwise(bounds)]


def _entry_starts(text: str, first: int) -> list[int]:
    """kb-recall 0.3.0 did not indent bodies, so under one of its notes a plain bullet is part of the body."""
    starts = []
    is_under_old_note = False
    for line in BULLET_LINE.finditer(text, first):
        if record_id := journal_header.id_in(line[0]):
            is_under_old_note = len(record_id) <= _OLD_ID_LENGTH
        elif (header := journal_header.parse(line[0])).date:
            is_under_old_note = True
        elif is_under_old_note and not NoteText.parse(header.words).tag:
            continue
        else:
            is_under_old_note = False
        starts.append(line.start())
    return starts


def written_id(entry: str) -> str:
    """Empty for an entry that was typed without one."""
    return journal_header.id_in(entry.partition("\n")[0])


def parse(entry: str) -> Record:
    """One entry, as `split` gives it."""
    first_line, _, rest = entry.partition("\n")
    header = journal_header.parse(first_line)
    body, details = journal_details.parse_contents(rest, header.bullet)
    problem = header.date_problem
    if details is None:
        details = {}
        problem = f"the details under {first_line[:40]!r} are not valid JSON, so any triggers are off. Correct them."
    if header.id and header.target:
        return Amendment(header.id, header.date, header.target, header.words.strip(), details)

    text = NoteText.parse(f"{header.words}\n{body}")
    if header.is_miss:
        text = text._replace(tag="MISS")
    return NoteRecord(header.id or _id_from_words(header.date, text), header.date, text, details, problem)


def _id_from_words(date: str, text: NoteText) -> str:
    """For a note that was typed without an id. It is the same on every machine."""
    return hashlib.blake2b((date + text.digest).encode(), digest_size=4).hexdigest()
