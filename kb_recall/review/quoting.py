"""Anyone's text, made safe for a forge's markdown and for a CI job's log.

A forge looks for mentions, references and links in the rendered text, so a backslash does not stop them. Only a code
span does.
"""

from __future__ import annotations

import re
from itertools import groupby
from typing import NamedTuple

from kb_recall.safe_text import clipped, inert

_CODE_SPAN_OR_WORD = re.compile(r"(?<!`)(?P<ticks>`{1,3})(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)|[^\s`]+|\s|`+")
# People and teams; issues, merge requests and the like on GitHub and GitLab; links; mathematics.
_ACTED_ON = re.compile(r"@|#\S|[!&%]\d|GH-\d|://|www\.|\$", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*\[\]<>&|~#]|(?<![^\W_])_|_(?![^\W_])")  # an underscore within a word is none
_BLOCK_MARK = re.compile(r"^(\d*)([-+=.)])")
# GitHub's runner and Azure's obey these anywhere in a line of the log.
_LOG_COMMAND = re.compile(r"##(?=(?:vso)?\[)", re.IGNORECASE)


class _Span(NamedTuple):
    text: str
    is_code: bool


def one_line(text: str, limit: int) -> str:
    return log_safe(clipped(" ".join(inert(text).split()), limit))


def log_safe(text: str) -> str:
    """A line that starts with `::` is a command too, so the caller starts each with words of its own."""
    return _LOG_COMMAND.sub("## ", text)


def json_log_safe(json_text: str) -> str:
    """The same data, in another spelling."""
    return _LOG_COMMAND.sub(r"#\\u0023", json_text)


def prose(text: str, limit: int) -> str:
    """One line of markdown that reads as `text` does. Of its own markup, only code spans are kept."""
    spans = map(_span, _CODE_SPAN_OR_WORD.finditer(one_line(text, limit)))
    parts = []
    # Two code spans that touch would not be read as two.
    for is_code, neighbours in groupby(spans, key=lambda span: span.is_code):
        joined = log_safe("".join(span.text for span in neighbours))
        parts.append(_code_span(joined) if is_code else _MARKUP.sub(r"\\\g<0>", joined))
    return _BLOCK_MARK.sub(r"\1\\\2", "".join(parts))


def code(text: str, limit: int) -> str:
    return _code_span(one_line(text, limit))


def code_block(lines: list[str], language: str, line_limit: int) -> list[str]:
    shown = [log_safe(clipped(inert(line), line_limit)) for line in lines]
    fence = _backticks_beyond("\n".join(shown), at_least=3)
    return [fence + language, *shown, fence]


def _span(found: re.Match[str]) -> _Span:
    if found["code"]:
        return _Span(found["code"], is_code=True)
    return _Span(found[0], is_code=bool(_ACTED_ON.search(found[0])))


def _code_span(text: str) -> str:
    ticks = _backticks_beyond(text, at_least=1)
    if "`" in text or not text:
        return f"{ticks} {text} {ticks}"
    return f"{ticks}{text}{ticks}"


def _backticks_beyond(text: str, at_least: int) -> str:
    """More of them than any run in `text`, which therefore cannot close them."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(longest_run + 1, at_least)
