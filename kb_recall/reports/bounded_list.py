"""A list for a model, cut to fit a tool's result."""

from __future__ import annotations

from collections.abc import Sequence

from kb_recall.index.database import Index
from kb_recall.safe_text import inert, size, wrapped

RESERVED_CHARS = 80  # for the wrapper, and the line that counts what was cut
MOST_PROBLEMS = 5


def bounded_list(lines: list[str], max_chars: int, way_to_narrow: str = "search_features") -> str:
    shown: list[str] = []
    room = max_chars - RESERVED_CHARS
    for line in map(inert, lines):
        room -= size(line) + 1
        if room < 0:
            shown.append(f"And {len(lines) - len(shown):,} more. Narrow it with {way_to_narrow}.")
            break
        shown.append(line)
    return wrapped("\n".join(shown))


def problem_lines(indexes: Sequence[Index]) -> list[str]:
    """They head a list, since it may lack what those files hold."""
    return [f"Not read in full: {problem}" for index in indexes for problem in index.problems()[:MOST_PROBLEMS]]
