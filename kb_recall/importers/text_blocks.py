"""The blocks of a markdown text, each with its words."""

from __future__ import annotations

import re
import textwrap
from itertools import pairwise
from typing import NamedTuple

from kb_recall.store import markdown

FENCE = re.compile(r"^```(?s:.*?)(?:^```|\Z)", re.MULTILINE)
LINK = re.compile(r"\[[^\[\]\n]*\]\(<?(?P<target>[^()<>\n]*(?:\([^()\n]*\)[^()<>\n]*)*)>?\)")
_MAX_LEAD_IN_CHARS = 300
_FENCE_LINE = re.compile(r" {0,3}(?P<marks>`{3,}+|~{3,}+) *+(?P<language>[^`\s]*+)[^`]*")
_MARKDOWN_NAMES = ("markdown", "md", "mdx", "mdc")
_MARKER = re.compile(r" {0,3}(?:[-*+]|\d{1,9}[.)])(?:[ \t]{1,4}|$)")
_ITEM_NUMBER = re.compile(r"\d{1,9}(?=[.)] {1,4}\S)")
_PROSE = re.compile(r"(?:\*\*)?[^\W\d_]")
_BOLD_AS_A_HEADING = re.compile(r"\*\*[^*\n]+[^*.!]\*\* *")


class TextBlock(NamedTuple):
    kind: str  # as in `markdown.Block`
    start: int  # its lines, zero-based and end-exclusive
    end: int
    text: str  # as typed; of a heading, only its words

    @property
    def heading_level(self) -> int:
        """0 for what is no heading."""
        level = self.kind.removeprefix("h")
        return int(level) if level.isdigit() else 0

    @property
    def is_item(self) -> bool:
        return self.kind == "item"

    @property
    def is_numbered(self) -> bool:
        return self.is_item and self.text.lstrip()[:1].isdigit()

    @property
    def is_paragraph(self) -> bool:
        return self.kind == "paragraph"

    @property
    def is_rule(self) -> bool:
        return self.kind == "hr"

    @property
    def is_code(self) -> bool:
        return self.kind in ("fence", "code_block")

    @property
    def is_lead_in(self) -> bool:
        """A short paragraph that introduces what follows: it ends in a colon, or is all bold, as a heading would be."""
        if not self.is_paragraph or len(self.text) > _MAX_LEAD_IN_CHARS:
            return False
        return self.text.rstrip("*_ ").endswith((":", "：")) or bool(_BOLD_AS_A_HEADING.fullmatch(self.text))


def blocks(lines: list[str], start: int = 0) -> list[TextBlock]:
    found = []
    for block in markdown.blocks(_with_lists_from_one(_without_inner_fences(lines)), start):
        text = block.heading or "\n".join(lines[block.start : block.end])
        found.append(TextBlock(block.kind, block.start, block.end, text))
    return found


def _without_inner_fences(lines: list[str]) -> list[str]:
    """For the parser: it ends a sample of markdown at the end of the first code in it, which no writer means."""
    lines = lines.copy()
    fences = [(at, fence) for at, line in enumerate(lines) if (fence := _FENCE_LINE.fullmatch(line))]
    outer: re.Match[str] | None = None
    inner: list[int] = []  # the lines of fences in the sample, which open and close by turns
    for at, fence in fences:
        if not outer:
            outer = fence
        elif not fence["marks"].startswith(outer["marks"]):
            continue
        elif len(inner) % 2 == 1 and fence["language"]:  # the sample was never closed, so the parser is right
            outer = fence
            inner = []
        elif len(inner) % 2 == 1 or (fence["language"] and outer["language"].lower() in _MARKDOWN_NAMES):
            inner.append(at)
        elif not fence["language"]:
            for line in inner:
                lines[line] = ""
            outer = None
            inner = []
    return lines


def _with_lists_from_one(lines: list[str]) -> list[str]:
    """For the parser: right under a line of prose it takes only `1.` for a list, but people mean `12.` too."""
    lines = lines.copy()
    for at in range(1, len(lines)):
        number = _ITEM_NUMBER.match(lines[at])
        if number and _PROSE.match(lines[at - 1]):
            lines[at] = "1".zfill(number.end()) + lines[at][number.end() :]  # as wide, so that indents hold
    return lines


def joined(blocks: list[TextBlock]) -> str:
    """As one text, with a blank line between those that did not touch, and no rule at either end."""
    with_words = [at for at, block in enumerate(blocks) if not block.is_rule]
    if not with_words:
        return ""
    kept = blocks[with_words[0] : with_words[-1] + 1]
    lines = [kept[0].text]
    for above, block in pairwise(kept):
        if block.start != above.end:
            lines.append("")
        lines.append(block.text)
    return "\n".join(lines)


def item_content(item: str) -> str:
    """A list item without its marker and indent."""
    if marker := _MARKER.match(item):
        item = item[marker.end() :]
    first_line, _, rest = item.partition("\n")
    if not rest:
        return first_line
    return f"{first_line}\n{textwrap.dedent(rest)}"


def is_comment(text: str) -> bool:
    """One comment, and nothing else."""
    return text.startswith("<!--") and text.find("-->") == len(text.rstrip()) - len("-->")


def is_leftover(text: str) -> bool:
    """Closing tags or a heading with no words, which say nothing alone."""
    return bool(re.fullmatch(r"(?:</[\w-]+>|[\s#])*", text))
