"""One form of a command for all the ways of quoting it: no quotes, and a sign of its own between the words."""

from __future__ import annotations

import re
from collections.abc import Iterable

GAP = "\f"  # a regex takes it for white space, yet it is not the space inside a quoted argument
QUOTES = ("'", '"')
_EMPTY_WORD = "''"
QUOTED = r"""\$?'[^']*+'|"(?:\\.|[^"\\])*+\""""
_WORD_OR_OPERATOR = re.compile(rf"""(?:{QUOTED}|\\.|[^\s;&|)<>'"\\])++|[;&|)<>\n]+""", re.DOTALL)
_QUOTING = re.compile(r"""^\$'|['"\\]""")


def plain_form(command: str) -> str:
    return of_words(words_of(command))


def words_of(command: str) -> list[str]:
    """As typed. An operator such as `&&` counts as a word."""
    return _WORD_OR_OPERATOR.findall(command.replace("\\\n", ""))


def of_words(words: Iterable[str]) -> str:
    """Quotes inside a word go too, since it may be a script or a query with its own choice of them."""
    return GAP.join(_QUOTING.sub("", word) or _EMPTY_WORD for word in words)


def has_quoted_argument(command: str) -> bool:
    """Not if a quote is left open, as an apostrophe is, or if the very first word is quoted."""
    return _has_quotes(command) and not _has_quotes(_outside_quotes(command)) and not command.startswith(QUOTES)


def with_last_argument_closed(command: str) -> str:
    """For the start of a command, such as `psql -c "DROP`."""
    left_open = re.search(r"""[ =](['"])""", _outside_quotes(command))
    return command + left_open[1] if left_open else command


def _outside_quotes(command: str) -> str:
    return re.sub(rf"{QUOTED}|\\.", "_", command)


def _has_quotes(text: str) -> bool:
    return any(quote in text for quote in QUOTES)
