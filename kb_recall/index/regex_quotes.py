"""Regexes for the plain form of a command (`shell/quoting.py`), which match however it is quoted."""

from __future__ import annotations

import re
from itertools import pairwise

from kb_recall.index.regex_literals import alternatives, escaped, regex_parts
from kb_recall.shell import quoting

_GAP = r"\f"
_END_OF_WORD = rf"(?:{_GAP}|$)"
_UP_TO_A_WORD = rf"(?:.*[{_GAP}=])?"
_REPEATS = ("?", "*", "+", "{")
# While the shell's rules are applied to a regex, these stand for pieces of it that they must not touch.
_SYNTAX_MARK = "\0"
_UP_TO_A_WORD_MARK = "\1"


def for_pasted(command: str) -> list[str]:
    """One regex, or none if the command quotes nothing."""
    if not quoting.has_quoted_argument(command):
        return []
    return [escaped(quoting.plain_form(command)).replace(quoting.GAP, _GAP) + _ending(command)]


def for_regex(regex: str) -> list[str]:
    """One for each alternative that quotes an argument. With `"?` or the like, its author has seen to the quotes."""
    found = []
    for alternative in alternatives(regex.replace(_SYNTAX_MARK, "")):
        parts = _with_literal_dots(regex_parts(alternative))
        typed = "".join(_SYNTAX_MARK if _is_syntax(part) else part for part in parts)
        command = quoting.with_last_argument_closed(typed)
        if quoting.has_quoted_argument(command) and not _repeats_a_quote(parts):
            plain = quoting.plain_form(_with_word_starts(command))
            found.append(_without_marks(plain, parts) + _ending(typed))
    return found


def _with_literal_dots(parts: list[str]) -> list[str]:
    """`git checkout "."` is not about `git checkout -`."""
    pairs = pairwise([*parts, ""])
    return [r"\." if part == "." and not following.startswith(_REPEATS) else part for part, following in pairs]


def _is_syntax(part: str) -> bool:
    return len(part) > 1 or part in "()|$"


def _repeats_a_quote(parts: list[str]) -> bool:
    return any(part in quoting.QUOTES and following.startswith(_REPEATS) for part, following in pairwise(parts))


def _with_word_starts(command: str) -> str:
    """An opening quote starts the argument: `git push.*"main"` is not to be found in `git push origin domain`."""
    quoted_or_wildcard = rf"""({quoting.QUOTED})|\.[*+]\??(?=['"])"""
    return re.sub(quoted_or_wildcard, lambda found: found[1] or _UP_TO_A_WORD_MARK, command)


def _without_marks(plain: str, parts: list[str]) -> str:
    syntax = filter(_is_syntax, parts)
    regex = re.sub(_SYNTAX_MARK, lambda _: next(syntax), plain)
    return regex.replace(_UP_TO_A_WORD_MARK, _UP_TO_A_WORD).replace(quoting.GAP, _GAP)


def _ending(command: str) -> str:
    """A closing quote ends the argument: `rm -rf "/"` is not to be found in `rm -rf /tmp/x`."""
    return _END_OF_WORD if command.rstrip().endswith(quoting.QUOTES) else ""
