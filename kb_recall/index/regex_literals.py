"""Plain texts that a regex cannot match without, so that the regex engine is loaded only for a likely match."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

_REGEX_PART = re.compile(
    r"\\Q.*|\\[pPx]\{[^}]*\}|\\x..|\\[pP].|\\\d+|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\{[\d,]*\}|.", re.S
)


def escaped(command: str) -> str:
    """The regex for exactly this text. Unlike `re.escape`, it leaves spaces and dashes as people type them."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", command)


def regex_parts(pattern: str) -> list[str]:
    """Each is a character, an escape, a class in brackets or a count in braces."""
    return _REGEX_PART.findall(pattern)


def alternatives(pattern: str) -> list[str]:
    """What stands between the `|` outside any group."""
    return ["".join(part for item in items for part in item) for items in _alternatives(regex_parts(pattern))]


def required_literals(pattern: str) -> list[str]:
    """Lower-case texts, one of which is in any match of the regex. One may be empty."""
    return _literals(regex_parts(pattern), looks_into_groups=True)


def _literals(parts: list[str], *, looks_into_groups: bool) -> list[str]:
    literals = []
    for items in _alternatives(parts):
        choices = [[run] for run in _runs(items)]
        if looks_into_groups:
            choices += [_literals(group, looks_into_groups=False) for group in _required_groups(items)]
        literals += max(choices, key=_shortest_length)
    return literals


def _shortest_length(literals: list[str]) -> int:
    """A choice of literals rules out no more than its shortest does."""
    return min(len(literal.strip()) for literal in literals)


def _alternatives(parts: list[str]) -> list[list[list[str]]]:
    """The items of each top-level alternative. An item is one part, or all the parts of a group."""
    found: list[list[list[str]]] = [[]]
    depth = 0
    for part in parts:
        if depth > 0:
            found[-1][-1].append(part)
        elif part == "|":
            found.append([])
        else:
            found[-1].append([part])
        if part == "(":
            depth += 1
        elif part == ")":
            depth -= 1
    return found


def _runs(items: list[list[str]]) -> list[str]:
    """The stretches of plain characters."""
    runs = [""]
    for part, *_ in items:
        if _makes_optional(part):
            runs[-1] = runs[-1][:-1]  # its last character may be left out
            runs.append("")
        elif part.isascii() and re.fullmatch(r"[^.^$+()\\\[]|\\\W", part):
            runs[-1] += part[-1].lower()
        else:
            runs.append("")
    return runs


def _required_groups(items: list[list[str]]) -> Iterator[list[str]]:
    """What is inside each group that cannot be left out."""
    for item, following in pairwise([*items, ["$"]]):
        if item[0] != "(" or _makes_optional(following[0]):
            continue
        if item[1:3] == ["?", ":"]:
            yield item[3:-1]
        elif item[1:2] != ["?"]:
            yield item[1:-1]


def _makes_optional(part: str) -> bool:
    return part in ("?", "*") or part.startswith("{")
