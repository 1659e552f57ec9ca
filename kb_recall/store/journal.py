"""A journal: a preamble, then one list item for each note or amendment, newest first."""

from __future__ import annotations

import hashlib
import json
import os
import re
import unicodedata
from datetime import UTC, datetime
from typing import Any, NamedTuple

from kb_recall.store.dates import parse_date
from kb_recall.store.markdown import COMMENT
from kb_recall.store.note import ID, NoteText, as_item, item_body

_BULLET = r" ?(?:[-*+•]|\d{1,4}[.)])[ \t]+"
_BULLET_LINE = re.compile(rf"^{_BULLET}(?![-* ]*$)\S.*", re.MULTILINE)
_HEADER = re.compile(
    rf"(?P<bullet>{_BULLET})"
    r"(?P<dated>(?:\*\*|__)(?P<bold>(?=[^*_\[]*\d\d)[^*_\[]{6,40}?):?(?:\*\*|__)"
    r"|(?P<bare>\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b|[^\[:*]{0,16}\d{4}[^\[:*]{0,8}?(?=\s*(?::|\\?\[))))?"
    rf"(?:\s*\\?\[id: ?(?P<id>{ID})\\?\])?"
    rf"(?:\s*\\?\[amends:(?P<target>{ID})\\?\]|\s*(?P<miss>\\?\[MISS\\?\])(?=:))?"
    r"(?::|\s+[-–—](?=\s))?\s*",
    re.IGNORECASE,
)
_DETAILS = re.compile(r"^([ \t]*)<!-- recall (\{.*\}) -->[ \t]*$", re.MULTILINE)
_DETAILS_START = re.compile(r"^[ \t]*<!-- recall \{", re.MULTILINE)
# A comment that was never closed must not end at a note's details, and swallow the note.
_PREAMBLE = re.compile(r"(?:\s*(?:<!--(?s:(?!<!-- recall ).)*?-->|(?:#|\*[^* ]|_).*))*")
_WRITTEN_ID = re.compile(rf"\[id: ?{ID}\\?\]:")
_DIVIDER = re.compile(r"#{1,6} .*|[-*_ ]{3,}")


class NoteRecord(NamedTuple):
    id: str
    date: str  # the writer's own day; empty if the entry has none
    text: NoteText
    details: dict[str, Any]
    problem: str = ""

    @property
    def time(self) -> str:
        return _sortable_time(self.details, self.date)

    def __str__(self) -> str:
        date = f"**{self.date}** " if self.date else ""
        return as_item(str(self.text), f"{date}[id:{self.id}]: ", _comment(self.details))


class Amendment(NamedTuple):
    id: str
    date: str
    target: str
    kind: str
    details: dict[str, Any]

    @property
    def time(self) -> str:
        return _sortable_time(self.details, self.date)

    def __str__(self) -> str:
        date = f"**{self.date}** " if self.date else ""
        return as_item(self.kind, f"{date}[id:{self.id}] [amends:{self.target}]: ", _comment(self.details))


Record = NoteRecord | Amendment


def _sortable_time(details: dict[str, Any], date: str) -> str:
    time = str(details.get("at") or date)
    return f"{time[:-1]}.000000Z" if len(time) == len("2026-09-02T12:00:00Z") else time


def subject(record: Record) -> str:
    """The id of the note that a record is, or is about."""
    return record.target if isinstance(record, Amendment) else record.id


def new_id() -> str:
    return os.urandom(4).hex()


def today() -> str:
    return datetime.now().date().isoformat()


def utc_time(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def author_key(name: str) -> str:
    """A person's name as it stands in a file name, on any system."""
    key = re.sub(r'[\s<>:"/\\|?*\x00-\x1f]', "-", unicodedata.normalize("NFC", name).strip().lower())
    return key[:60].strip(".") or "unknown"


def file_name(author: str) -> str:
    return f"memories-{author_key(author)}.md"


def author_of(name: str) -> str:
    return unicodedata.normalize("NFC", name[len("memories-") : -len(".md")])


def _comment(details: dict[str, Any]) -> str:
    data = json.dumps(details, ensure_ascii=False, separators=(",", ":"))
    return "<!-- recall " + data.replace(">", "\\u003e").replace("<", "\\u003c") + " -->"


def first_entry(text: str) -> int:
    """Where the preamble ends, and so where a new entry goes."""
    preamble = _PREAMBLE.match(text)
    found = _BULLET_LINE.search(text, preamble.end() if preamble else 0)
    return found.start() if found else len(text)


def unlisted_note_line(text: str) -> int:
    """The line, from 1, of a note that has lost its bullet and so passes for part of the preamble. 0 if none has."""
    preamble = COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text[: first_entry(text)])
    found = _WRITTEN_ID.search(preamble)
    return preamble.count("\n", 0, found.start()) + 1 if found else 0


def prepend(text: str, records: list[Record]) -> str:
    """`text` with `records`, which are newest first, above its entries."""
    start = first_entry(text)
    preamble = text[:start]
    while preamble and not preamble.endswith("\n\n"):
        preamble += "\n"
    return preamble + "\n".join([*map(str, records), *filter(None, [text[start:]])])


def ends_an_entry(text: str) -> bool:
    """Whether `text` closes with an entry's details, so that what follows cannot be part of that entry."""
    return text.endswith("\n") and bool(_DETAILS.match(text.rstrip().rpartition("\n")[2]))


def split(text: str) -> tuple[str, list[str]]:
    """The preamble and each entry's text. Joined, they give `text` again."""
    first = first_entry(text)
    starts: list[int] = []
    unindented_body = False
    for line in _BULLET_LINE.finditer(text, first):
        header = _HEADER.match(line[0])
        assert header is not None  # all after the bullet is optional
        if header["id"] or _date(header)[0]:
            # kb-recall 0.3.0 wrote short ids and did not indent, so a plain bullet may be part of its body.
            unindented_body = len(header["id"] or "") <= 6
        elif unindented_body and not NoteText.parse(line[0][header.end("bullet") :]).tag:
            continue
        else:
            unindented_body = False
        starts.append(line.start())
    return text[:first], [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=False)]


def written_id(entry: str) -> str:
    """Empty for an entry that was typed without one."""
    header = _HEADER.match(entry.partition("\n")[0])
    assert header is not None
    return (header["id"] or "").lower()


def parse(entry: str) -> Record:
    """One entry, as `split` gives it."""
    head, _, rest = entry.partition("\n")
    header = _HEADER.match(head)
    assert header is not None
    date, problem = _date(header)
    details, lines, indent = _split_details(rest, len(header["bullet"].expandtabs(4)))
    if details is None:
        details = {}
        problem = f"the details under {head[:40]!r} are not valid JSON, so any triggers are off. Correct them."
    if header["id"] and header["target"]:
        return Amendment(header["id"].lower(), date, header["target"].lower(), head[header.end() :].strip(), details)
    content = head[header.end() if date or header["id"] else header.end("bullet") :]
    text = NoteText.parse(f"{content}\n{item_body(lines, indent)}")
    if header["miss"]:
        text = text._replace(tag="MISS")
    note_id = header["id"] or hashlib.blake2b((date + text.digest).encode(), digest_size=4).hexdigest()
    return NoteRecord(note_id.lower(), date, text, details, problem)


def _date(header: re.Match[str]) -> tuple[str, str]:
    """The entry's ISO date, and what was wrong with it."""
    try:
        return (header["dated"] and parse_date(header["bold"] or header["bare"])) or "", ""
    except ValueError as ambiguous:
        return "", str(ambiguous)


def _split_details(rest: str, indent: int) -> tuple[dict[str, Any] | None, list[str], int]:
    """The details, or None if they are damaged; the body's lines; and their indent."""
    found = _DETAILS.search(rest)
    if not found:
        lines = rest.rstrip().split("\n")
        while lines and (not lines[-1].strip() or _DIVIDER.fullmatch(lines[-1])):
            lines.pop()
        return None if _DETAILS_START.search(rest) else {}, lines, indent
    try:
        details = json.loads(found[2])
        if "\\ud" in found[2].lower():
            json.dumps(details, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        details = None
    added = [line for line in rest[found.end() :].split("\n") if line.strip() and not _DIVIDER.fullmatch(line)]
    lines = rest[: found.start()].split("\n")[:-1] + [found[1] + line.removeprefix(found[1]) for line in added]
    return details, lines, len(found[1].expandtabs(4)) or indent
