"""What each host's reader provides, and the reading of lines that they share."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import BinaryIO, NamedTuple

from kb_recall.hosts.payload import JsonObject, fields, parse_object
from kb_recall.hosts.readers.turns import Bookmark, Turn, TurnKind

MAX_RECORD_BYTES = 16_000_000  # a prompt with screenshots fits
BUFFER_BYTES = 131_072
MOST_RECORDS_ON_A_LINE = 10
_BETWEEN_RECORDS = re.compile(r'(?<=\})(?=\{"\w)')
OUR_SLASH_COMMAND = re.compile(r"\s*[/$]recall[:-]\w")


class _Waiting(NamedTuple):
    """The turns of a tool call whose result has not been read yet."""

    turns: list[Turn]
    bookmark: Bookmark


class TranscriptReader:
    """Reads one transcript. A subclass says where the host keeps them, and what a record means."""

    def __init__(self, path: str, bookmark: Bookmark | None = None) -> None:
        self.path = path
        self._offset, self.scene = bookmark or Bookmark()
        self.time = 0.0
        self._waiting: dict[str, _Waiting] = {}
        self._last_prompt_offset = 0

    @staticmethod
    def transcripts_in(folder: str) -> Iterator[str]:
        """The paths of every project's transcripts under the host's own folder."""
        raise NotImplementedError

    def turns_in(self, record: JsonObject) -> list[Turn]:
        """A prompt or a reply needs no earlier record. A tool call is given with the record of its result."""
        raise NotImplementedError

    def is_worth_parsing(self, line: bytes) -> bool:
        """False only where the bytes prove that the line holds no turn."""
        return True

    def turns(self) -> Iterator[Turn]:
        """From the bookmark to the end, without what recall's own slash commands led to. Raises OSError."""
        for record in self.records():
            for turn in self.turns_in(record):
                if not turn.scene.is_in_our_command:
                    yield turn

    def records(self) -> Iterator[JsonObject]:
        with open(self.path, "rb", buffering=BUFFER_BYTES) as file:
            file.seek(self._offset)
            while line := file.readline(MAX_RECORD_BYTES):
                length = len(line)
                if length == MAX_RECORD_BYTES:
                    length += _skip_rest_of(line, file)
                elif self.is_worth_parsing(line):
                    yield from _records_on(line)
                if length < MAX_RECORD_BYTES and not line.endswith(b"\n"):
                    return  # it may still be being written, so the bookmark stays before it
                self._offset += length

    @property
    def bookmark(self) -> Bookmark:
        """Before the first call that still waits for its result, if one does."""
        for waiting in self._waiting.values():
            return waiting.bookmark
        return Bookmark(self._offset, self.scene)

    def set_time(self, timestamp: str) -> float:
        """A record with no readable time has that of the one before it."""
        try:
            self.time = datetime.fromisoformat(timestamp).timestamp()
        except (ValueError, OverflowError, OSError):
            self.time = self.time or self._modified()
        return self.time

    def _modified(self) -> float:
        return os.path.getmtime(self.path) if os.path.exists(self.path) else 0

    def turn(self, kind: TurnKind, key: str, text: str = "") -> Turn:
        """One in the present scene. Without a key from the host, its copies cannot be told."""
        return Turn(kind, key or f"{self.path}:{self._offset}", self.time, self.scene, text)

    def said(self, kind: TurnKind, key: str, text: str) -> list[Turn]:
        if not text.strip():
            return []
        return [self.turn(kind, key, text.strip())]

    def prompt(self, key: str, text: str, *, is_typed: bool = True) -> list[Turn]:
        if not text.strip():
            return []
        if self.scene.agent:
            return self.said(TurnKind.PROMPT, key, text)
        self._give_up_on_old_calls()
        self.scene = self.scene._replace(is_in_our_command=bool(OUR_SLASH_COMMAND.match(text)))
        return [self.turn(TurnKind.PROMPT, key, text.strip())._replace(is_typed=is_typed)]

    def await_result(self, call: str, turns: list[Turn]) -> None:
        if turns:
            self._waiting[call] = _Waiting(turns, Bookmark(self._offset, self.scene))

    def hold_bookmark(self, name: str) -> None:
        """At this record, until `take_awaited` is called with that name."""
        self._waiting[name] = _Waiting([], Bookmark(self._offset, self.scene))

    def _give_up_on_old_calls(self) -> None:
        """One that a whole exchange has not answered was interrupted, and must not hold the bookmark for good."""
        waiting = self._waiting.items()
        self._waiting = {call: each for call, each in waiting if each.bookmark.offset >= self._last_prompt_offset}
        self._last_prompt_offset = self._offset

    def is_awaited(self, call: str) -> bool:
        return call in self._waiting

    def take_awaited(self, call: str) -> list[Turn]:
        waiting = self._waiting.pop(call, None)
        return waiting.turns if waiting else []


def _records_on(line: bytes) -> list[JsonObject]:
    """After a crash, the host's next record may follow on the same line: after a whole one, or after a cut one."""
    import orjson  # a hook, which reads only a transcript's end, does not need it

    with suppress(orjson.JSONDecodeError):  # it is three times as quick, but refuses half an emoji
        return [fields(orjson.loads(line))]
    records = []
    for piece in _BETWEEN_RECORDS.split(line.decode(errors="replace"), MOST_RECORDS_ON_A_LINE):
        opening = piece[: piece.find(":") + 1]  # a host starts most records alike
        records.append(parse_object(piece) or parse_object(piece[piece.rfind(opening) :]))
    return records


def _skip_rest_of(line: bytes, file: BinaryIO) -> int:
    skipped = 0
    while line and not line.endswith(b"\n"):
        line = file.readline(BUFFER_BYTES)
        skipped += len(line)
    return skipped


def files_under(folder: str, depth: int, endings: tuple[str, ...]) -> Iterator[str]:
    """Those at most `depth` folders down. What cannot be listed has none."""
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        if entry.name.endswith(endings) and entry.is_file():
            yield entry.path
        elif depth and entry.is_dir():
            yield from files_under(entry.path, depth - 1, endings)


def names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
