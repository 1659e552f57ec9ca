"""What importing again does to earlier notes, as the lines of a diff."""

from __future__ import annotations

import difflib
import json

from kb_recall.importers.incoming import Incoming
from kb_recall.index.note_details import StoredDetails
from kb_recall.index.records import Note


def of_rewording(old: list[Note], new: Incoming) -> list[str]:
    """Fragments that become one record are shown by their titles alone, since their words live on in it."""
    if len(old) > 1:
        fragments = [f"-[id:{note.id}] {note.title}" for note in old]
        return [f"@@ {new.source.name}: {len(old):,} notes become one @@", *fragments, f"+{new.text.title}"]
    before = _lines(old[0].title, old[0].body)
    after = _lines(new.text.title, new.text.body)
    _from, _to, _first_place, *changes = difflib.unified_diff(before, after, lineterm="", n=1)
    return [_heading(old[0], "is reworded"), *changes]


def of_deletion(note: Note) -> list[str]:
    return [_heading(note, "is retired"), *(f"-{line}" for line in _lines(note.title, note.body))]


def of_reach(note: Note, before: StoredDetails, changed: StoredDetails) -> list[str]:
    lines = [_heading(note, "keeps its words"), f" {note.title}"]
    for name, value in changed.items():
        for sign, shown in (("-", before.get(name)), ("+", value)):
            if shown:
                lines.append(f"{sign}  {name}: {json.dumps(shown, ensure_ascii=False)}")
    return lines


def _heading(note: Note, fate: str) -> str:
    return f"@@ {note.details.source}: [id:{note.id}] {fate} @@"


def _lines(title: str, body: str) -> list[str]:
    return [title, *body.splitlines()]
