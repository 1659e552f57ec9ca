"""What a command printed, as plain lines."""

import os
import re

END_CHARS = 500_000  # of a longer output, so much is read at each end
END_LINES = 8000
MAX_LINE_CHARS = 600
_ESCAPE = re.compile(r"\x1b(?:\[[0-9;?]*[A-Za-z]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)")  # a colour, a move or a link


def without_escapes(text: str) -> str:
    return _ESCAPE.sub("", text)


def ends(text: str, chars: int) -> str:
    """So many characters from each."""
    if len(text) <= 2 * chars:
        return text
    return f"{text[:chars]}\n{text[-chars:]}"


def lines_of(output: str) -> list[str]:
    """Those that are not blank, without their indentation."""
    lines = without_escapes(ends(output, END_CHARS)).splitlines()
    del lines[END_LINES:-END_LINES]
    return [line[:MAX_LINE_CHARS] for line in map(str.strip, lines) if line]


def kept_in(path: str) -> str:
    """The ends of an output that went to a file; empty if there is no such file."""
    if not os.path.isfile(path):  # opening a pipe would wait
        return ""
    try:
        with open(path, "rb") as file:
            start = file.read(END_CHARS)
            file.seek(max(len(start), os.path.getsize(path) - END_CHARS))
            return (start + file.read(END_CHARS)).decode(errors="replace")
    except OSError:
        return ""
