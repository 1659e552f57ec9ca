"""How the pattern of a guard is meant to be tried on a line."""

from __future__ import annotations

import re
from collections import Counter

from kb_recall.shell.effects import Effects
from kb_recall.shell.options import program_name

_SPACE_BETWEEN_WORDS = r"(?<=\w) (?=[\w-])(?![^\[]*\])"  # and not inside `[...]`
_ANY_GAP = r"""(?:\s+|['"]\s*,\s*['"])"""
_EXCLUDED_CHARACTERS = r"\[\^[^\]]*\]"
_SEPARATOR = r"[;&]|\\\|\\\||\\n"


def with_any_gaps(pattern: str) -> str:
    """So that `DROP TABLE` is found across a line's end, and `git push` in `["git", "push"]`."""
    return re.sub(_SPACE_BETWEEN_WORDS, lambda _: _ANY_GAP, pattern)


def spellings_for(pattern: str, effects: Effects) -> list[str]:
    """`git push.*-f` is about one statement, and is not to be found in `git push && rm -f x`."""
    spellings = effects.spellings + effects.plain_spellings
    if _spans_statements(pattern, effects):
        return spellings + effects.lines + effects.plain_lines
    return spellings


def _spans_statements(pattern: str, effects: Effects) -> bool:
    """Whether it names what stands between two statements, or two of the line's programs."""
    if re.search(_SEPARATOR, re.sub(_EXCLUDED_CHARACTERS, "", pattern)):
        return True
    words = Counter(re.findall(r"[\w-]+", re.sub(r"\\\w", " ", pattern).lower()))
    programs = Counter(program_name(command.words[0]) for command in effects.commands)
    return (words & programs).total() > 1
