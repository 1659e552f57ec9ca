"""File triggers follow `.gitignore`'s rules for globs, plus `{a,b}`.

Web frameworks have folders such as `app/[locale]`, so brackets and braces also stand for themselves.
"""

from __future__ import annotations

import re

MAX_ALTERNATIVES = 64
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_BRACKETS = re.compile(r"\[\[[\w.=-]+\]\]|\[[!^]?\]?[^\]/]*\]")
_WILDCARD = re.compile(rf"{_BRACKETS.pattern}|[*?\[]")
_PARAMETER_NAME = re.compile(r"id|[^\W\d]\w{2,}(?:[-=]\w{2,})*", re.IGNORECASE)
_HOLE = "\0"  # stands for a pair of brackets while pathspec translates the rest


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


def readings(glob: str) -> list[str]:
    """Its alternatives, and itself, since a folder may really be called `{a,b}`. Raises ValueError."""
    return list(dict.fromkeys([*alternatives(glob), glob]))


def fixed_texts(reading: str) -> list[str]:
    """What every path that it matches has in it, in order. The first is empty if it starts with a wildcard."""
    return [text.strip("/") for text in _WILDCARD.split(reading.strip())]


def to_regex(reading: str) -> str:
    """A pattern for RE2 to search for in a path from the project's root. Raises ValueError."""
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    with_holes = _BRACKETS.sub(_HOLE, reading).replace("[", r"\[")
    regex, includes = GitIgnoreBasicPattern.pattern_to_regex(with_holes)
    if not regex or not includes or _HOLE in reading:
        raise ValueError("it is not a valid glob")
    fillings = map(_brackets_regex, _BRACKETS.finditer(reading))
    return re.sub(_HOLE, lambda _: next(fillings), str(regex))


def _brackets_regex(brackets: re.Match[str]) -> str:
    itself = re.escape(brackets[0])
    listed = brackets[0][1:-1]
    if listed in ("", "!", "^") or _is_route_parameter(brackets) or _has_backward_range(listed):
        return itself
    if listed.startswith("!"):
        listed = "^" + listed[1:]
    return f"(?:{itself}|[{listed}])"


def _is_route_parameter(brackets: re.Match[str]) -> bool:
    """`[slug]` must not match the folder `s`. A class lists its letters in order, or is part of a longer name."""
    listed = brackets[0][1:-1]
    if listed.startswith("...") or (listed.startswith("[") and listed.endswith("]")):
        return True
    before = brackets.string[: brackets.start()][-1:]
    after = brackets.string[brackets.end() :][:1]
    is_whole_name = before in ("", "/") and after in ("", "/", ".")
    is_in_order = list(listed) == sorted(listed)
    return is_whole_name and not is_in_order and bool(_PARAMETER_NAME.fullmatch(listed))


def _has_backward_range(listed: str) -> bool:
    """As `t-i` is in `[post-id]`."""
    return any(first > last for first, last in re.findall(r"(.)-(.)", listed.lstrip("!^")))
