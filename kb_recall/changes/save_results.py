"""What a save comes to."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from kb_recall.changes.plans import Plan
from kb_recall.index.records import Entry, ReadmeItem
from kb_recall.store.note import NoteText


class SaveKind(Enum):
    NEW = auto()
    ALREADY_SAVED = auto()
    IN_README = auto()  # as text that came from no note
    MORE_TRIGGERS = auto()  # for a note that is already saved
    MISSED_AGAIN = auto()


class Save(NamedTuple):
    plan: Plan
    kind: SaveKind
    key: str  # the note's id, or the digest of a README's text
    slug: str
    text: NoteText
    remarks: Sequence[str] = ()  # doubts about its triggers
    is_new_kb: bool = False
    is_kept_private: bool = False  # where the caller may not expect that
    retired_ids: Sequence[str] = ()
    keeps_triggers: bool = False  # it has every one of the notes that it replaces
    drops_triggers: bool = False
    readme_item: ReadmeItem | None = None  # the one that already has the words
    resembles: Entry | None = None
