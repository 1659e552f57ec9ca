"""Reading a transcript from its end, in time and memory that do not depend on its size."""

import os
from collections.abc import Iterator

from kb_recall.hosts.payload import JsonObject, parse_object

CHUNK_BYTES = 65_536
MAX_LINE_BYTES = 1_000_000
MAX_SCAN_BYTES = 40_000_000


def last_records(path: str, *signs: bytes) -> Iterator[JsonObject]:
    """The JSON lines that hold any of `signs`, last first. One that is still being written is skipped."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return
    end = os.path.getsize(path)
    for line in lines_backwards(path, max(end - MAX_SCAN_BYTES, 0), end):
        if any(sign in line for sign in signs) and (record := parse_object(line.decode(errors="replace"))):
            yield record


def lines_backwards(path: str, start: int, end: int) -> Iterator[bytes]:
    """Between two offsets, so the first and the last may be cut. Lines too long to be a reply are skipped."""
    with open(path, "rb", buffering=0) as file:
        position = end
        ending = b""  # of a line whose start has not been read yet
        is_in_long_line = False
        while position > start:
            length = min(CHUNK_BYTES, position - start)
            position = file.seek(position - length)
            ending, *lines = (file.read(length) + ending).split(b"\n")
            if lines and is_in_long_line:
                del lines[-1]
                is_in_long_line = False
            yield from reversed(lines)
            if is_in_long_line or len(ending) > MAX_LINE_BYTES:
                ending = b""
                is_in_long_line = True
        if not is_in_long_line:
            yield ending
