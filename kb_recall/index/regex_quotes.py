"""Regexes for the plain form of a command (`shell/quoting.py`), which match however it is quoted."""

from __future__ import annotations

import re
from itertools import pairwise

from kb_recall.index.regex_literals import alternatives, escaped, regex_parts
from kb_recall.shell import quoting

_GAP = r"\f"
_END_OF_WORD = rf"(?:{_GAP}|$)"
_HIDDEN = "\0"  # stands for a piece of a regex that the shell's rules must not touch


def for_pasted(command: str) -> list[str]:
    """One regex, or none if the command quotes nothing."""
    if not quoting.has_quoted_argument(command):
        return []
    return [_finished(escaped(quoting.plain_form(command)), command)]


def for_regex(regex: str) -> list[str]:
    """One for each alternative that quotes an argument. With `"?` or the like, its author has seen to the quotes."""
    found = []
    for alternative in alternatives(regex.replace(_HIDDEN, "")):
        parts = regex_parts(alternative)
        command = "".join(_HIDDEN if _is_syntax(part) else part for part in parts)
        if quoting.has_quoted_argument(command) and not _repeats_a_quote(parts):
            hidden = [part for part in parts if _is_syntax(part)]
            found.append(_finished(_restored(quoting.plain_form(command), hidden), command))
    return found


def _is_syntax(part: str) -> bool:
    return len(part) > 1 or part in "()|$"


def _repeats_a_quote(parts: list[str]) -> bool:
    return any(part in quoting.QUOTES and following[0] in "?*+{" for part, following in pairwise(parts))


def _restored(text: str, hidden: list[str]) -> str:
    remaining = iter(hidden)
    return re.sub(_HIDDEN, lambda _: next(remaining), text)


def _finished(regex: str, command: str) -> str:
    """A closing quote ends the argument: `rm -rf "/"` is not to be found in `rm -rf /tmp/x`."""
    regex = regex.replace(quoting.GAP, _GAP)
    return regex + _END_OF_WORD if command.rstrip().endswith(quoting.QUOTES) else regex
