"""The rule that was written for a file comes before one for half of the project."""

import posixpath
import re
from collections import defaultdict

from kb_recall.index.records import MatchKind, Note
from kb_recall.search.triggers import Match

_WORD = re.compile(r"[^\W_]+")


def breadth(match: Match) -> tuple[int, int]:
    """Lowest for a trigger that names the file itself, and for one that is no path.

    Else it is how many steps of the path lie below the last that the trigger names, and then how few words it names.
    """
    trigger = match.cause.lower()
    path = match.path.lower()
    is_a_folder = match.kind is MatchKind.FILE and path.startswith(trigger.rstrip("/") + "/")
    if not path or not (match.kind.is_glob or is_a_folder):
        return -1, 0
    stem, _ = posixpath.splitext(path)  # `*.ts` says nothing of where a file is, or what it is for
    below = stem.split("/")
    for part in trigger.split("/"):
        named = [at for at, step in enumerate(below) if _words(step) & _words(part)]
        if named:
            below = below[named[0] + 1 :]
    return len(below), -len(_words(trigger) & _words(path))


def by_turns(equals: list[Match]) -> list[Match]:
    """The first note of each source, then the second of each, so that one long file cannot take every place."""
    if len(equals) <= 2:
        return equals
    turns: dict[str, int] = {}
    taken: dict[str, int] = defaultdict(int)
    for match in equals:
        entry = match.entry
        if entry.key not in turns:
            source = entry.details.source if isinstance(entry, Note) else ""
            turns[entry.key] = taken[source or entry.key]
            taken[source or entry.key] += 1
    return sorted(equals, key=lambda match: turns[match.entry.key])


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text))
