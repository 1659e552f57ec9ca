"""Finding the transcripts of every host."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from kb_recall.history import places
from kb_recall.history.stays import changed_at
from kb_recall.hosts.readers import HOSTS_WITH_READERS, reader_of
from kb_recall.hosts.readers.reader import TranscriptReader
from kb_recall.hosts.readers.turns import Bookmark, Scene
from kb_recall.store.home import Home

OPENING_RECORDS = 100


class TranscriptFile(NamedTuple):
    host: str
    path: str
    size: int
    stamp: str  # changes when the file does
    birth: float  # when it was made; on Linux, when it was last written
    changed: float  # when it was last written, or copied to this machine

    def reader(self, bookmark: Bookmark | None = None) -> TranscriptReader:
        return reader_of(self.host)(self.path, bookmark)


class TranscriptStart(NamedTuple):
    scene: Scene
    time: float  # of its first record that has one. A fork's own is later than that of what it copies.


def all_transcripts(home: Home, environment: Mapping[str, str]) -> Iterator[TranscriptFile]:
    """Of every project: a host's name for a folder does not tell `/a/b-c` from `/a/b/c`."""
    for host in HOSTS_WITH_READERS:
        for folder in places.folders_of(host, home, environment):
            for path in reader_of(host).transcripts_in(folder):
                try:
                    status = os.stat(path)
                except OSError:
                    continue
                stamp = f"{status.st_size} {status.st_mtime_ns}"
                birth = getattr(status, "st_birthtime", status.st_mtime)
                yield TranscriptFile(host, path, status.st_size, stamp, birth, changed_at(status))


def start_of(file: TranscriptFile) -> TranscriptStart:
    reader = file.reader()
    first_time = 0.0
    with suppress(OSError):
        for record in islice(reader.records(), OPENING_RECORDS):
            reader.turns_in(record)
            first_time = first_time or reader.time
            if reader.scene.cwd or reader.scene.cwd_hash:
                break
    return TranscriptStart(reader.scene, first_time)
