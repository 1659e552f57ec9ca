"""The code around a line that failed, from its file or from the frame that a runner prints."""

from __future__ import annotations

import re

from kb_recall.shell import printed

LONGEST_BLOCK = 300  # lines
_IN_FRAME = r"(?P<mark>> *)?\d+ ?\|(?P<code>.*)"
_POINTER = r"\| *\^"  # vitest marks a line only so, from below


def with_enclosing(source: list[str], number: int) -> list[str]:
    """That line, and the first lines of the blocks around it, as their indentation tells."""
    found = []
    depth = printed.MAX_LINE_CHARS
    for line in reversed(source[max(number - LONGEST_BLOCK, 0) : number]):
        indentation = len(line) - len(line.lstrip())
        if line.strip()[:1] not in ("", ")", "{") and indentation < depth:
            found.append(line[: printed.MAX_LINE_CHARS])
            depth = indentation
    return found


def marked_in(lines: list[str]) -> list[list[str]]:
    """For each frame in an output, its marked line and the blocks around that."""
    found = []
    frame: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        shown = re.match(_IN_FRAME, line)
        if not shown:
            frame = []
            continue
        frame.append(shown["code"])
        if shown["mark"] or re.match(_POINTER, following):
            found.append(with_enclosing(frame, len(frame)))
    return [blocks for blocks in found if blocks]
