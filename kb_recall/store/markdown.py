"""The top-level blocks of a markdown text, as line ranges, so that edits can leave other lines alone."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

CONFLICT_ADVICE = "{} has git conflict markers. Run `recall sync`, which keeps both sides."
COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_CONFLICT = re.compile(r"^<{7}(?: .*)?$(?s:.*?)(?:^>{7}(?: .*)?$\n?|\Z)", re.MULTILINE)
_MARKER = re.compile(r"^(?:[<>|]{7,9}(?: .*)?|={7})$", re.MULTILINE)  # a conflict within a conflict has longer ones


class Block(NamedTuple):
    kind: str  # h1 to h6, item (of a list), paragraph, table, fence, code_block, html_block, blockquote or hr
    start: int  # zero-based and end-exclusive, without trailing blank lines
    end: int
    heading: str = ""


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "reference"])


def blocks(lines: list[str], start: int = 0) -> list[Block]:
    """The blocks of `lines[start:]`. Each item of a top-level list is a block, with all that is nested in it."""
    tokens = _parser().parse("\n".join(lines[start:]))
    found = []
    for number, token in enumerate(tokens):
        is_item = token.type == "list_item_open" and token.level == 1
        if token.map is None or not (is_item or (token.level == 0 and not token.type.endswith("list_open"))):
            continue
        first, end = token.map[0] + start, min(token.map[1] + start, len(lines))
        while end > first + 1 and not lines[end - 1].strip():
            end -= 1
        if token.type == "heading_open":
            found.append(Block(token.tag, first, end, tokens[number + 1].content))
        else:
            found.append(Block("item" if is_item else token.type.removesuffix("_open"), first, end))
    return found


def contained(text: str) -> str:
    """`text` made fit to stand inside a `##` section: its top headings lowered, an open fence or comment closed."""
    lines = [*text.split("\n"), "", "end"]
    found = blocks(lines)
    if (last := found[-1]).start < len(lines) - 1:
        fence = re.match(r"\s*(`{3,}|~{3,})", lines[last.start])
        tag = re.match(r"\s*<(\w+)", lines[last.start])
        lines.insert(-2, fence[1] if fence else f"</{tag[1]}>" if tag else "-->")
    for block in reversed(found):
        if block.kind in ("h1", "h2") and block.end - block.start > 1:
            lines[block.end - 1] = "\n---"  # the underline becomes a rule
        elif block.kind in ("h1", "h2"):
            lines[block.start] = f"### {block.heading}"
    return "\n".join(lines[:-2])


def without_conflict_markers(text: str) -> str:
    """Both sides of any git conflict, with the marker lines blanked so that line numbers hold."""
    return _CONFLICT.sub(lambda conflict: _MARKER.sub("", conflict[0]), text) if "<<<<<<<" in text else text


def has_conflict_markers(text: str) -> bool:
    return "<<<<<<<" in text and bool(_CONFLICT.search(text))


def conflict_sides(text: str) -> tuple[str, str]:
    """The whole text as each side of its git conflicts has it."""
    ours = _CONFLICT.sub(lambda conflict: _sides(conflict[0])[0], text)
    theirs = _CONFLICT.sub(lambda conflict: _sides(conflict[0])[1], text)
    return ours, theirs


def _sides(conflict: str) -> tuple[str, str]:
    """The ancestor's lines, which git's diff3 style puts between the sides, belong to neither."""
    ours: list[str] = []
    theirs: list[str] = []
    side = ours
    for line in conflict.removesuffix("\n").split("\n"):
        if not _MARKER.fullmatch(line):
            side.append(line + "\n")
        elif line.startswith("="):
            side = theirs
        elif line.startswith("|") and side is ours:
            side = []
    return "".join(ours), "".join(theirs)
