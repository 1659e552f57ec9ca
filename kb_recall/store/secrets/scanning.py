"""Going through a text, line by line. Every pattern looks a bounded way ahead, so time grows with the text's length."""

import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from kb_recall.store.secrets import blocks, logins, named, names, shapes

_SHAPE_CUE = re.compile(shapes.CUE)
_NAME_CUE = re.compile(names.CUE)
_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200f\u2060\ufeff]")  # pasted text has them, even within a word
_DETAILS = re.compile(r"\\*<!-- recall (\{.*\}) -->")
_START_OF_ITEM = re.compile(r"(?:[-*+] +)*(?:\*\*[\d-]{10}\*\* )?(?:\[id:\w+\]: )?(?:[-*+] +)*")


class FoundValue(NamedTuple):
    kind: str
    value: str
    line_number: int
    written_line: str


class Cues(NamedTuple):
    """Which patterns are worth running on a line."""

    of_a_shape: bool
    of_a_name: bool
    login_places: list[logins.LoginPlace]


def cues_in(line: str) -> Cues | None:
    """None spares a line all the patterns."""
    lowered = line.lower()
    places = []
    if any(cue in lowered for cue in logins.CUES):
        places = [place for place in logins.PLACES if place.has_cue(lowered)]
    cues = Cues(bool(_SHAPE_CUE.search(lowered)), bool(_NAME_CUE.search(lowered)), places)
    return cues if any(cues) else None


def findings(text: str, find_cues: Callable[[str], Cues | None] = cues_in) -> Iterator[FoundValue]:
    visible = text if text.isascii() else _INVISIBLE.sub("", text)
    lines = visible.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for place, written_line in enumerate(lines):
        if not written_line:
            continue
        line = _as_typed(written_line)
        details = _details_in(line)
        if details is None:
            if cues := find_cues(line):
                yield from _from_line(line, cues, lines, place)
            continue
        for field in _fields(details):
            for finding in findings(field):
                yield finding._replace(line_number=place + 1, written_line=written_line)


def _from_line(line: str, cues: Cues, lines: list[str], place: int) -> Iterator[FoundValue]:
    seen = set()
    for kind, value, lines_below in _credentials(line, cues, lines, place):
        if value not in seen:
            seen.add(value)
            yield FoundValue(kind, value, place + lines_below + 1, lines[place + lines_below])


def _credentials(line: str, cues: Cues, lines: list[str], place: int) -> Iterator[tuple[str, str, int]]:
    """The kind and value of each, and how far below the line it is."""
    if cues.of_a_shape:
        for kind, value in shapes.in_line(line, lines, place):
            yield kind, value, 0
    candidates = list(logins.candidates(line, cues.login_places))
    if cues.of_a_name:
        candidates += named.candidates(line)
        candidates += blocks.candidates(line, lines, place)
    for candidate in dict.fromkeys(candidates):
        if candidate.is_credential:
            yield candidate.role.value, candidate.value, candidate.lines_below


def _as_typed(line: str) -> str:
    """Without what a journal or a README puts around a title, so that a sync judges the text that the save judged."""
    line = line.strip()
    if not line.startswith(("-", "*", "+", "[", "_")):
        return line
    start = _START_OF_ITEM.match(line)
    assert start is not None  # every part of it is optional
    line = line[start.end() :]
    if line.startswith(("[", "**", "__")):
        from kb_recall.store.note import NoteText  # its patterns are slow to compile

        return NoteText.parse(line).title
    return line


def _details_in(line: str) -> object:
    found = _DETAILS.fullmatch(line)
    if not found:
        return None
    try:
        return json.loads(found[1])
    except (ValueError, RecursionError):
        return None


def _fields(details: object) -> Iterator[str]:
    """Each text in a note's details. They were saved apart, and must not be read as one sentence."""
    waiting = [details]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, list):
            waiting += item
        elif isinstance(item, dict):
            for name, value in item.items():
                is_named_value = isinstance(value, str) and names.role_of(name)
                waiting += [f"{name}: {value}"] if is_named_value else [name, value]
