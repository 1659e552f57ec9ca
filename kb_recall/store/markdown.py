"""The top-level blocks of a markdown text, as line ranges, so that edits can leave other lines alone."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
WINDOW_LINES = 1000  # parsed at a time: the parser's tokens for a whole long list would take much memory


class Block(NamedTuple):
    kind: str  # h1 to h6, item (of a list), paragraph, table, fence, code_block, html_block, blockquote or hr
    start: int  # zero-based and end-exclusive, without trailing blank lines
    end: int
    heading: str = ""

    @property
    def is_underlined_heading(self) -> bool:
        return self.kind in ("h1", "h2") and self.end - self.start > 1


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "reference"])


def blocks(lines: list[str], start: int = 0) -> list[Block]:
    """The blocks of `lines[start:]`. Each item of a top-level list is a block, with all that is nested in it."""
    found = []
    size = WINDOW_LINES
    while start + size < len(lines):
        in_window = _blocks_between(lines, start, start + size)
        if len(in_window) < 2:
            size *= 4
            continue
        start = in_window.pop().start  # the window may have cut the last one short
        found += in_window
        size = WINDOW_LINES
    return found + _blocks_between(lines, start, len(lines))


def _blocks_between(lines: list[str], start: int, end: int) -> list[Block]:
    return list(_blocks_of("\n".join(lines[start:end]), start))


@lru_cache(maxsize=16)  # a change reads the same README, before and after, at each of its steps
def _blocks_of(text: str, start: int) -> tuple[Block, ...]:
    """`text` begins at the line `start`."""
    lines = text.split("\n")
    end = start + len(lines)
    tokens = _parser().parse(text)
    found = []
    for number, token in enumerate(tokens):
        if token.map is None or not _opens_block(token):
            continue
        block_start = start + token.map[0]
        block_end = min(start + token.map[1], end)
        while block_end > block_start + 1 and not lines[block_end - start - 1].strip():
            block_end -= 1
        if token.type == "heading_open":
            found.append(Block(token.tag, block_start, block_end, heading=tokens[number + 1].content))
        elif token.type == "list_item_open":
            found.append(Block("item", block_start, block_end))
        else:
            found.append(Block(token.type.removesuffix("_open"), block_start, block_end))
    return tuple(found)


def _opens_block(token: Token) -> bool:
    if token.type == "list_item_open":
        return token.level == 1
    return token.level == 0 and not token.type.endswith("list_open")


def paragraphs(*texts: str) -> str:
    """Those that are not empty, with a blank line between them."""
    return "\n\n".join(text for text in texts if text)


def with_comments_blanked(text: str) -> str:
    """Line numbers hold."""
    return COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)


def contained(text: str) -> str:
    """`text` made fit to stand inside a `##` section: its top headings lowered, an open fence or comment closed."""
    lines = text.split("\n")
    found = blocks([*lines, "", "A paragraph that follows."])
    swallows_what_follows = found[-1].start <= len(lines)
    if swallows_what_follows:
        lines.append(_closing_line(lines[found[-1].start]))
    for block in found:
        if block.is_underlined_heading:
            lines[block.end - 1] = "\n---"  # the underline becomes a rule
        elif block.kind in ("h1", "h2"):
            lines[block.start] = f"### {block.heading}"
    return "\n".join(lines)


def _closing_line(opening_line: str) -> str:
    if fence := re.match(r"\s*(`{3,}|~{3,})", opening_line):
        return fence[1]
    if tag := re.match(r"\s*<(\w+)", opening_line):
        return f"</{tag[1]}>"
    return "-->"
