"""A note's reach: the triggers and flags that decide when it is delivered."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from kb_recall.changes.journal_records import without_empty
from kb_recall.errors import RefusedError
from kb_recall.index.note_details import Flags, Triggers
from kb_recall.index.records import Note


class NoteReach(NamedTuple):
    triggers: Triggers = Triggers()
    flags: Flags = Flags()

    @classmethod
    def of(cls, note: Note) -> NoteReach:
        return cls(note.triggers, note.flags)

    @classmethod
    def union(cls, reaches: Iterable[NoteReach]) -> NoteReach:
        whole = cls()
        for each in reaches:
            whole = whole.plus(each)
        return whole

    @property
    def has_triggers(self) -> bool:
        return any(self.triggers)

    @property
    def is_empty(self) -> bool:
        return self == NoteReach()

    def plus(self, other: NoteReach) -> NoteReach:
        lists = zip(self.triggers, other.triggers, strict=True)
        flags = zip(self.flags, other.flags, strict=True)
        return NoteReach(
            Triggers._make(tuple(dict.fromkeys(own + more)) for own, more in lists),
            Flags._make(own or more for own, more in flags),
        )

    def minus(self, other: NoteReach) -> NoteReach:
        lists = zip(self.triggers, other.triggers, strict=True)
        flags = zip(self.flags, other.flags, strict=True)
        return NoteReach(
            Triggers._make(tuple(each for each in own if each not in known) for own, known in lists),
            Flags._make(own and not known for own, known in flags),
        )

    def as_stored(self) -> dict[str, object]:
        """Only what is set."""
        return without_empty({**self.triggers.as_stored(), **self.flags.as_stored()})

    def check_guard_can_stop(self) -> None:
        if self.flags.guard and not self.has_triggers:
            raise RefusedError("A guard needs a file, command or keyword to stop at. Add one.")
