"""Reading a transcript from its end, in time and memory that do not depend on its size."""

from __future__ import annotations

import os

from kb_recall import json_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

CHUNK_BYTES, MAX_LINE_BYTES, MAX_SCAN_BYTES = 65_536, 1_000_000, 40_000_000


def last_records(path: str, *signs: bytes) -> Iterator[dict[str, Any]]:
    """The JSON lines that hold any of `signs`, last first."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return
    for line in _lines_backwards(path):
        if any(sign in line for sign in signs):
            try:
                record = json_text.loads(line.decode(errors="replace"))
            except ValueError:
                continue  # still being written
            if isinstance(record, dict):
                yield record


def _lines_backwards(path: str) -> Iterator[bytes]:
    """Lines too long to be a reply are skipped."""
    with open(path, "rb", buffering=0) as file:
        position = file.seek(0, os.SEEK_END)
        stop, ending, is_too_long = max(position - MAX_SCAN_BYTES, 0), b"", False
        while position > stop:
            length = min(CHUNK_BYTES, position)
            position = file.seek(position - length)
            ending, *lines = (file.read(length) + ending).split(b"\n")
            if lines:
                yield from reversed(lines[:-1] if is_too_long else lines)
                is_too_long = False
            if is_too_long or len(ending) > MAX_LINE_BYTES:
                ending, is_too_long = b"", True
        if position == 0 and not is_too_long:
            yield ending
