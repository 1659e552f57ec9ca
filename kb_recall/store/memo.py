"""An answer that took git or many files to find, kept for as long as what it was found from is unchanged."""

from __future__ import annotations

import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

from kb_recall.store import files
from kb_recall.store.home import read_small

Remembered = TypeVar("Remembered")


def file_name(*parts: str) -> str:
    """Any texts, as one short name."""
    data = "\0".join(parts).encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def is_kept(path: str, stamp: str) -> bool:
    return read_small(path).startswith(f"[{json.dumps(stamp)},")


def remembered(path: str, stamp: str, find: Callable[[], Remembered]) -> Remembered:
    """The answer goes through JSON, so a tuple may come back as a list."""
    with suppress(ValueError, TypeError):
        kept_stamp, kept = json.loads(read_small(path))
        if kept_stamp == stamp:
            return cast(Remembered, kept)
    answer = find()
    with suppress(OSError):
        files.write_bytes(path, json.dumps([stamp, answer]).encode(), durable=False)
    return answer
