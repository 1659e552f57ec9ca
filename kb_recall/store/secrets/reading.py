"""Where a value ends."""

import re
from typing import NamedTuple

LONGEST_VALUE = 400
SENTENCE_END = r"[.!?;] "

_QUOTED = r"""(?:[bruNE@]|<!\[CDATA\[)?(?:\\?"([^"]*?)\\?"|'([^']*)'|“([^”]*)”|‘([^’]*)’|«([^»]*)»)"""
_IN_BACKTICKS = r"`([^`\s]+)`"
_BARE = r"""(?:\*\*|<!\[CDATA\[)?["'`]?([^\s"'`]*)"""
# The next field of a connection string or a query, a closing tag, or an escaped end of line.
_NEXT_FIELD = r"[;&,][A-Za-z][A-Za-z_-]+=|;[A-Z][a-z]{3,}$|</[\w:.-]+>|\]\]>|\\n(?=[A-Z_]{3}|$)|[。，、]"
_OPENING_BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}


class Value(NamedTuple):
    text: str
    is_quoted: bool


def value_at_start(text: str, start: int = 0) -> Value:
    text = text[start : start + LONGEST_VALUE]
    if found := re.match(_QUOTED, text):
        return Value(found[found.lastindex or 0], is_quoted=True)
    if found := re.match(_IN_BACKTICKS, text):  # markdown's quotes hold names and code as often as values
        return Value(found[1].strip("\"'"), is_quoted=False)
    found = re.match(_BARE, text)
    assert found is not None  # every part of it is optional
    bare = re.split(_NEXT_FIELD, found[1], maxsplit=1)[0]
    return Value(without_punctuation(bare), is_quoted=False)


def without_punctuation(word: str) -> str:
    """Without what the sentence or the code around it put at its end."""
    while word:
        last = word[-1]
        is_unopened = last in _OPENING_BRACKETS and word.count(last) > word.count(_OPENING_BRACKETS[last])
        is_punctuation = last in ".,;:|\\" and not word.endswith("...")
        if is_punctuation or is_unopened:
            word = word[:-1]
        elif word.endswith("**") and not word.endswith("***"):
            word = word[:-2]
        else:
            break
    return word
