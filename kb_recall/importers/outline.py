"""A markdown text as sections of blocks, and long text in parts."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from kb_recall.store import markdown

USUAL_CHARS = 1800
MOST_CHARS = 5500  # leaves room within a note's 8,000 for a title and the headings above it
HEADING_CHARS = 200
CODE = ("fence", "code_block")
FENCE = re.compile(r"^```(?s:.*?)(?:^```|\Z)", re.MULTILINE)
_MAX_NESTING = 6
_MARKER = re.compile(r" {0,3}(?:[-*+]|\d{1,9}[.)])(?:[ \t]{1,4}|$)")
_PLAIN_ITEM = re.compile(r"(?:[-*+]|\d{1,9}[.)]) {1,4}(?![-*_\s]*$)(?=\S)")
_PLAIN_HEADING = re.compile(r"(#{1,6}) +(.*[^#\s])$")
_PLAIN_PROSE = re.compile(r"(?:\*\*)?[^\W\d_]")
_CUTS = ("\n", ". ", "。", " ")


class Block(NamedTuple):
    kind: str  # as in `markdown.Block`
    line: int  # zero-based
    end: int
    text: str


def blocks(lines: list[str], start: int = 0) -> Iterator[Block]:
    """The top-level blocks. The parser is too slow and large for a whole long list, so it gets what is not plain."""
    while start < len(lines):
        if not lines[start].strip():
            start += 1
            continue
        plain = _plain_block(lines, start)
        found, resume = ([plain], plain.end) if plain else _parsed_blocks(lines, start)
        yield from found
        start = resume


def _plain_block(lines: list[str], start: int) -> Block | None:
    if heading := _PLAIN_HEADING.match(lines[start]):
        return Block(f"h{len(heading[1])}", start, start + 1, heading[2])
    item = _PLAIN_ITEM.match(lines[start])
    if not item and not _PLAIN_PROSE.match(lines[start]):
        return None
    end = start + 1
    for number in range(end, len(lines)):
        line = lines[number]
        if not line.strip():
            continue
        if line.startswith(" " * item.end()) if item else number == end and _PLAIN_PROSE.match(line):
            end = number + 1
        elif (number > end and not (item and line[0].isspace())) or _PLAIN_ITEM.match(line):
            break
        else:
            return None
    return Block("item" if item else "paragraph", start, end, "\n".join(lines[start:end]))


def _parsed_blocks(lines: list[str], start: int) -> tuple[list[Block], int]:
    """Some blocks, and the line to go on from. The last one in a window may be cut short, so it is left for later."""
    size = 8
    while len(found := markdown.blocks(lines[start : start + size])) < 2 and start + size < len(lines):
        size *= 4
    resume = len(lines) if start + size >= len(lines) else start + found.pop().start
    parsed = []
    for block in found:
        first, end = start + block.start, start + block.end
        parsed.append(Block(block.kind, first, end, block.heading or "\n".join(lines[first:end])))
    return parsed, resume


def content(item: str) -> str:
    """A list item without its marker and indent."""
    marker = _MARKER.match(item)
    first, newline, rest = item[marker.end() if marker else 0 :].partition("\n")
    return first + newline + textwrap.dedent(rest) if rest else first


def parts(text: str) -> list[tuple[int, str]]:
    """`text` cut between its blocks if it is long, with the line that each part starts on."""
    if len(text) <= USUAL_CHARS:
        return [(0, text)]
    packed: list[Block] = []
    for block in _small_blocks(text, 0):
        last = packed[-1] if packed else None
        # A heading or a lead-in means nothing without what follows, nor code without what precedes it.
        belongs = last and (last.kind == "lead" or (block.kind in CODE and last.kind not in CODE))
        starts_section = block.text.startswith("#") and last and len(last.text) > USUAL_CHARS // 4
        room = MOST_CHARS if belongs else 0 if starts_section else USUAL_CHARS
        if last and len(last.text) + len(block.text) < room:
            gap = "\n\n" if block.line > last.end else "\n"
            packed[-1] = Block(block.kind, last.line, block.end, last.text + gap + block.text)
        else:
            packed.append(block)
    return [(part.line, part.text) for part in packed]


def _small_blocks(text: str, line: int, nesting: int = 0) -> Iterator[Block]:
    lines = text.split("\n")
    for kind, start, end, _ in blocks(lines):
        block = Block(kind, line + start, line + end, "\n".join(lines[start:end]))
        if len(block.text) <= USUAL_CHARS or kind in CODE:
            leads = kind[1:].isdigit() or (kind == "paragraph" and is_lead_in(block.text))
            yield block._replace(kind="lead") if leads else block
        elif kind == "item" and nesting < _MAX_NESTING:
            yield from _small_blocks(content(block.text), block.line, nesting + 1)
        elif kind == "table" and len(header := "\n".join(lines[start : start + 2])) < USUAL_CHARS // 2:
            rows = block._replace(line=block.line + 2, text=block.text[len(header) + 1 :])
            for cut in _cuts(rows, USUAL_CHARS - len(header) - 1):
                yield cut._replace(text=f"{header}\n{cut.text}")
        else:
            yield from _cuts(block, MOST_CHARS if len(block.text) <= MOST_CHARS else USUAL_CHARS)


def _cuts(block: Block, size: int) -> Iterator[Block]:
    """Cut at the end of a line, else of a sentence, else of a word."""
    text, line, start = block.text, block.line, 0
    while start < len(text):
        end = len(text)
        if end - start > size:
            ends = (text.rfind(cut, start + 1, start + most) for most in (size, MOST_CHARS) for cut in _CUTS)
            end = next((found + 1 for found in ends if found > 0), start + MOST_CHARS)
        count = text.count("\n", start, end)
        yield Block(block.kind, line, line + count + 1, text[start:end].strip())
        line, start = line + count, end


def is_lead_in(text: str) -> bool:
    """A short paragraph that introduces what follows: it ends in a colon, or is all bold, as a heading would be."""
    if len(text) > 300:
        return False
    return text.rstrip("*_ ").endswith((":", "：")) or bool(re.fullmatch(r"\*\*[^*\n]+[^*.!]\*\* *", text))
