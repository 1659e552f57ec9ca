"""File triggers follow `.gitignore`'s rules for globs, plus `{a,b}`."""

from __future__ import annotations

import re

MAX_ALTERNATIVES = 64
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")


def alternatives(glob: str) -> list[str]:
    """`*.{ts,tsx}` as `*.ts` and `*.tsx`."""
    globs = [glob]
    while any(map(_BRACES.search, globs)):
        globs = [choice for each in globs for choice in _first_braces_opened(each)]
        if len(globs) > MAX_ALTERNATIVES:
            raise ValueError(f"it has over {MAX_ALTERNATIVES} alternatives")
    return globs


def _first_braces_opened(glob: str) -> list[str]:
    braces = _BRACES.search(glob)
    if not braces:
        return [glob]
    return [glob[: braces.start()] + choice.strip() + glob[braces.end() :] for choice in braces[1].split(",")]


def to_regex(glob: str) -> str:
    """A pattern for RE2 to search for in a path from the project's root. Raises ValueError."""
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    groups = []
    for alternative in alternatives(glob):
        regex, includes = GitIgnoreBasicPattern.pattern_to_regex(alternative)
        if not regex or not includes:
            raise ValueError("it is not a valid glob")
        groups.append(f"(?:{regex!s})")
    return "|".join(groups)
