"""Markdown from anyone, as HTML that runs nothing and loads nothing."""

from __future__ import annotations

import re

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

MOST_MARKDOWN_CHARS = 50_000  # a longer text is shown as it was typed

_SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
# Images load something, a reference's definition would vanish, and an entity can spell an invisible character.
_LEFT_AS_TEXT = ["image", "reference", "entity"]
# Most text has no markup, and parsing it would be most of the time that a large page takes.
_INLINE_MARKUP = re.compile(r"[\\`*\[<~|]|(?<![^\W_])_")
_BLOCK_MARKUP = re.compile(r"^(?![^\W\d_])|\s$", re.MULTILINE)
_ENDS_AN_OPERAND = re.compile(r"[A-Za-z0-9)\]/]\Z")


class _SafeMarkdown(MarkdownIt):
    def __init__(self, also_left_as_text: list[str]) -> None:
        super().__init__("js-default", {"html": False, "breaks": True})
        self.disable(_LEFT_AS_TEXT + also_left_as_text)
        self.core.ruler.push("adapt", _adapt)

    def validateLink(self, url: str) -> bool:
        return bool(_SAFE_LINK.match(url))


def _adapt(state: StateCore) -> None:
    for block in state.tokens:
        block.attrs.pop("style", None)  # a table's alignment, which the page's policy would refuse
        for token in _marks_that_are_code(block.children or []):
            token.type = "text"
            token.content = token.markup


def _marks_that_are_code(tokens: list[Token]) -> list[Token]:
    """In a note on code, `__init__.py` is a name and `a*b*c` is a product. Neither is emphasis."""
    found = []
    openings = []
    for position, token in enumerate(tokens):
        if token.type in ("em_open", "strong_open"):
            openings.append(position)
        elif token.type in ("em_close", "strong_close"):
            start = openings.pop()
            before = tokens[start - 1].content if start else ""
            if token.markup == "__" or _ENDS_AN_OPERAND.search(before):
                found += [tokens[start], token]
    return found


_BLOCKS = _SafeMarkdown([])
_TITLES = _SafeMarkdown(["link", "autolink"])  # a title is itself a link


def title_html(title: str) -> str:
    if len(title) > MOST_MARKDOWN_CHARS or not _INLINE_MARKUP.search(title):
        return escapeHtml(title)
    return str(_TITLES.renderInline(title))


def body_html(text: str) -> str:
    if not text:
        return ""
    if len(text) > MOST_MARKDOWN_CHARS:
        return f"<pre>{escapeHtml(text)}</pre>"
    if _is_plain(text):
        lines = escapeHtml(text).replace("\n", "<br>\n")
        return f"<p>{lines}</p>\n"
    if text.startswith("- ") and "\n" not in text and _is_plain(text[2:]):
        return f"<ul>\n<li>{escapeHtml(text[2:])}</li>\n</ul>\n"
    return str(_BLOCKS.render(text))


def _is_plain(text: str) -> bool:
    return not _INLINE_MARKUP.search(text) and not _BLOCK_MARKUP.search(text)
