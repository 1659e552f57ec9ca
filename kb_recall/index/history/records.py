"""The rows of the history's tables."""

from __future__ import annotations

import hashlib
from typing import NamedTuple

COMMIT = "commit"  # the one kind of passage that is not a kind of turn
KEY_BYTES = 6


class HistoryPassage(NamedTuple):
    """A message or a part of one, a command with its error, a file that was touched, or a commit's message."""

    key: int  # the same after the index is rebuilt
    transcript: int | None
    source: str  # a conversation's id, or a commit's hash
    kind: str
    speaker: str
    time: float
    branch: str
    is_typed: bool
    has_failed: bool
    text: str  # masked

    @property
    def is_commit(self) -> bool:
        return self.kind == COMMIT


class RankedPassage(NamedTuple):
    row: int
    source: str
    kind: str
    speaker: str
    length: int  # in characters
    score: float


class KnownTranscript(NamedTuple):
    row: int
    is_ours: bool  # whether the conversation stood in this project at the bookmark
    stamp: str = ""
    size: int = 0
    bookmark: str = ""
    seal: int = 0


class PassedOver(NamedTuple):
    stamp: str
    size: int


class RevertClaim(NamedTuple):
    hash: str
    time: float
    target: str
    subject: str


class PassageFilter(NamedTuple):
    branches: tuple[str, ...] = ()
    since: float = 0
    source: str = ""
    not_from: str = ""  # a conversation's id
    merged_as: tuple[str, ...] = ()  # hashes of commits that count as on `branches`, though they are on a trunk


def key_of(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=KEY_BYTES).digest())
