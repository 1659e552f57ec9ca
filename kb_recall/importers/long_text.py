"""Text that is too long for one note, in parts: cut between its blocks if that can be done."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from kb_recall.importers import text_blocks
from kb_recall.importers.text_blocks import TextBlock

USUAL_CHARS = 1800
MOST_CHARS = 5500  # leaves room within a note's 8,000 for a title and the headings above it
_MAX_NESTING = 6
_TABLE_HEADER_LINES = 2
_CUT_AFTER = ("\n", ". ", "。", " ")  # the best first


class TextPart(NamedTuple):
    line: int  # in the whole text, zero-based
    text: str


class _Chunk(NamedTuple):
    """A block, a slice of a long one, or several of those put together."""

    start: int
    end: int
    text: str
    ends_in_code: bool = False
    introduces_what_follows: bool = False


def parts(text: str) -> list[TextPart]:
    if len(text) <= USUAL_CHARS:
        return [TextPart(0, text)]
    packed: list[_Chunk] = []
    for chunk in _chunks(text, first_line=0):
        if packed and _fits_after(packed[-1], chunk):
            packed[-1] = _joined(packed[-1], chunk)
        else:
            packed.append(chunk)
    return [TextPart(chunk.start, chunk.text) for chunk in packed]


def _fits_after(above: _Chunk, chunk: _Chunk) -> bool:
    size = len(above.text) + len(chunk.text)
    # A heading or a lead-in means nothing without what follows, nor code without what precedes it.
    if above.introduces_what_follows or (chunk.ends_in_code and not above.ends_in_code):
        return size < MOST_CHARS
    starts_a_section = chunk.text.startswith("#")
    if starts_a_section and len(above.text) > USUAL_CHARS // 4:
        return False
    return size < USUAL_CHARS


def _joined(above: _Chunk, chunk: _Chunk) -> _Chunk:
    gap = "\n\n" if chunk.start > above.end else "\n"
    return chunk._replace(start=above.start, text=above.text + gap + chunk.text)


def _chunks(text: str, first_line: int, nesting: int = 0) -> Iterator[_Chunk]:
    """Code is never cut."""
    lines = text.split("\n")
    for block in text_blocks.blocks(lines):
        source = "\n".join(lines[block.start : block.end])
        start = first_line + block.start
        if len(source) <= USUAL_CHARS or block.is_code:
            introduces = block.heading_level > 0 or block.is_lead_in
            yield _Chunk(start, first_line + block.end, source, block.is_code, introduces)
        elif block.is_item and nesting < _MAX_NESTING:
            yield from _chunks(text_blocks.item_content(source), start, nesting + 1)
        elif header := _header_to_repeat(block):
            rows = source[len(header) :]
            for some_rows in _slices(rows, start + _TABLE_HEADER_LINES, USUAL_CHARS - len(header)):
                yield some_rows._replace(text=header + some_rows.text)
        elif len(source) <= MOST_CHARS:
            yield from _slices(source, start, MOST_CHARS)
        else:
            yield from _slices(source, start, USUAL_CHARS)


def _header_to_repeat(block: TextBlock) -> str:
    """A table's header with its last newline, if that leaves room for rows."""
    if block.kind != "table":
        return ""
    header = "\n".join(block.text.split("\n")[:_TABLE_HEADER_LINES])
    if len(header) >= USUAL_CHARS // 2:
        return ""
    return header + "\n"


def _slices(text: str, line: int, size: int) -> Iterator[_Chunk]:
    start = 0
    while start < len(text):
        end = _end_of_slice(text, start, size)
        newlines = text.count("\n", start, end)
        yield _Chunk(line, line + newlines + 1, text[start:end].strip())
        line += newlines
        start = end


def _end_of_slice(text: str, start: int, size: int) -> int:
    """At the end of a line, else of a sentence, else of a word. A slice grows past `size` to reach one."""
    if len(text) - start <= size:
        return len(text)
    for most in (size, MOST_CHARS):
        for ending in _CUT_AFTER:
            found = text.rfind(ending, start + 1, start + most)
            if found != -1:
                return found + 1
    return start + MOST_CHARS
