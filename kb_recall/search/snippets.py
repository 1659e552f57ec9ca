"""The line of a hit that shows why it was found."""

from __future__ import annotations

import re

from kb_recall.index import terms
from kb_recall.index.note_details import Triggers
from kb_recall.index.records import Entry, Note

CHARS, LEAD_CHARS = 180, 40
SHOWN_TITLE_CHARS = 140  # a hit's own line shows this much
SCANNED_CHARS = 20_000
_UNSPACED = "\u0e00-\u0eff\u3040-\ud7a3\U00020000-\U0003ffff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")

Mark = tuple[int, int, set[str]]  # where it starts and ends, and the terms that it has


def snippet(entry: Entry, weights: dict[str, float]) -> str:
    """The stretch with the most telling matches, each between `**`. Empty if the title is all that there is."""
    title, body = _one_line(entry.title), _one_line(entry.body)
    is_cut = len(title) > SHOWN_TITLE_CHARS
    text = f"{title} {body}".rstrip() if is_cut else body
    triggers = entry.triggers if isinstance(entry, Note) else Triggers()
    for candidate in (text, _one_line(", ".join(triggers.files + triggers.keywords))):
        if marks := _marks(candidate, weights):
            return _window(candidate, marks, _best_start(marks, weights))
    if body and (marks := _marks(title, weights)):  # from the title's last match on, into the body
        return _window(f"{title} · {body}", marks, marks[-1][0])
    return _window(body, [], 0)


def _one_line(text: str) -> str:
    return " ".join(text[:SCANNED_CHARS].replace("**", "").split())


def _marks(text: str, weights: dict[str, float]) -> list[Mark]:
    marks: list[Mark] = []
    for word in _WORD.finditer(text):
        start, end = word.span()
        found = set(terms.of_text(word[0]))
        if terms.is_unspaced(word[0][0]):
            found |= {text[max(start - 1, 0) : end], text[start : end + 1]}
        if not (found := weights.keys() & found):
            continue
        if marks and marks[-1][1] == start:
            start, _, before = marks.pop()
            found |= before
        marks.append((start, end, found))
    return marks


def _best_start(marks: list[Mark], weights: dict[str, float]) -> int:
    def worth(first: int) -> float:
        reach = marks[first][0] + CHARS - LEAD_CHARS
        near = [found for _, end, found in marks[first : first + 20] if end <= reach]
        return sum(weights[term] for term in sorted(set().union(*near)))

    return marks[max(range(len(marks)), key=worth)][0]


def _window(text: str, marks: list[Mark], first_match: int) -> str:
    start = max(min(first_match - LEAD_CHARS, len(text) - CHARS), 0)
    if start:
        start = text.find(" ", start, first_match) + 1 or start
    end = start + CHARS
    if end < len(text):
        end = space if (space := text.rfind(" ", end - 20, end + 1)) > 0 else end
    pieces, at = ["…" * bool(start)], start
    for left, right, _ in marks:
        if start <= left < end:
            end = max(end, min(right, end + LEAD_CHARS))
            pieces += [text[at:left], f"**{text[left : min(right, end)]}**"]
            at = right
    return "".join([*pieces, text[at:end], "…" * (end < len(text))])
