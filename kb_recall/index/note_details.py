"""What a note carries beside its text. A journal holds it as JSON, which anyone may have edited."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple

StoredDetails = Mapping[str, object]  # the JSON of a note or an amendment, unchecked
Fingerprint = dict[str, Any]  # of the code at one anchor; only `anchors` looks inside


class Triggers(NamedTuple):
    files: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()

    @classmethod
    def of(cls, stored: StoredDetails) -> "Triggers":
        return cls(
            files=tuple(texts(stored.get("files"))),
            commands=tuple(texts(stored.get("commands"))),
            keywords=tuple(texts(stored.get("keywords"))),
        )

    def as_stored(self) -> dict[str, list[str]]:
        return {"files": list(self.files), "commands": list(self.commands), "keywords": list(self.keywords)}

    def named(self, name: str) -> list[str]:
        """`name` is one of `TRIGGER_LISTS`."""
        return self.as_stored()[name]


class Flags(NamedTuple):
    always: bool = False
    guard: bool = False
    pinned: bool = False

    @classmethod
    def of(cls, stored: StoredDetails) -> "Flags":
        return cls(
            always=stored.get("always") is True,
            guard=stored.get("guard") is True,
            pinned=stored.get("pinned") is True,
        )

    @property
    def is_imposed(self) -> bool:
        """A guard or an always-on note acts on every conversation, so a person has a say in it."""
        return self.always or self.guard

    def as_stored(self) -> dict[str, bool]:
        return self._asdict()


TRIGGER_LISTS = Triggers._fields
FLAGS = Flags._fields


class FeatureTie(StrEnum):
    """What ties the place where a handoff is saved to its feature."""

    OWN = ""  # it is the saver's own branch for the feature
    SHOWN = "shown"  # git, a person or a distinctive name shows that it is the feature's work, whoever began that
    GUESSED = "guessed"  # only a name or a likeness, so it may be other work

    @classmethod
    def of(cls, stored: object) -> "FeatureTie":
        return next((tie for tie in cls if tie == stored), cls.OWN)


class NoteDetails(NamedTuple):
    triggers: Triggers
    fingerprints: Mapping[str, Fingerprint]  # by anchor
    source: str  # where it was learned or imported from
    conversation: str  # a hash of the one that saved it
    editor: str  # who reworded an earlier note into this one
    first_wording: str  # of a rewording: the id of the note that all its wordings go back to
    tie: FeatureTie  # of a handoff

    @classmethod
    def of(cls, stored: StoredDetails) -> "NoteDetails":
        return cls(
            triggers=Triggers.of(stored),
            fingerprints=_fingerprints(stored.get("code")),
            source=str(stored.get("source") or ""),
            conversation=str(stored.get("conversation") or ""),
            editor=str(stored.get("edited_by") or ""),
            first_wording=str(stored.get("first_wording") or ""),
            tie=FeatureTie.of(stored.get("tie")),
        )


def _fingerprints(code: object) -> dict[str, Fingerprint]:
    if not isinstance(code, dict):
        return {}
    return {anchor: fingerprint for anchor, fingerprint in code.items() if isinstance(fingerprint, dict)}


def texts(value: object) -> list[str]:
    """The texts in a value that should be a list of them."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str) and item]
