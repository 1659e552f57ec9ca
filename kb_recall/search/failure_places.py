"""The lines of code that a failure's output points to."""

from __future__ import annotations

import re
from typing import NamedTuple

from kb_recall.shell import failure_signs

_FILE = r"(?P<path>(?:[A-Za-z]:)?[\w./\\@\[\]+~$-]*\w\.[A-Za-z]\w{0,5})"
_PLACE = _FILE + r"(?::|\(|:\[)(?P<line>\d{1,7})(?P<column>[:,]\d+)?[)\]]?"
_LEADING_PLACE = rf"(?:--> |at (?=\S+ lint/)|thread .* panicked at )?{_PLACE}(?::|$| -)? *(?P<said>.*)"
_PYTHON_FRAME = rf'(?:File ")?{_FILE}(?:", line |:)(?P<line>\d{{1,7}})(?:[,:] in \S+|:)?$'
_OTHER_FRAME = rf"(?:at |❯ |(?=.* \+0x))(?:.*[ (])??(?:file://)?{_PLACE}(?: \+0x\w+)?$"
LISTED_ERROR = r"(?P<line>\d{1,7}):\d+ +error +(?P<said>.*)"  # eslint's, below the name of their file


class CodeLine(NamedTuple):
    path: str  # as it was printed
    number: int
    was_run: bool = False  # it is in a stack, and no compiler's or linter's complaint


Stack = tuple[CodeLine, ...]  # innermost first; a compiler's error has one line


def stacks_in(lines: list[str], starts: set[int]) -> list[Stack]:
    """`starts` are the positions of the lines that part one stack from the next."""
    stacks: list[list[CodeLine]] = [[]]
    listed_file = ""
    is_in_warning = False  # rustc gives a warning's place on a later line
    for position, line in enumerate(lines):
        if position in starts:
            stacks.append([])
        if line.startswith(("warning", "error")):
            is_in_warning = line.startswith("warning")
        if frame := _python_frame(line):
            stacks[-1].insert(0, _code_line(frame))
        elif frame := _other_frame(line):
            stacks[-1].append(_code_line(frame)._replace(was_run=True))
        elif place := leading_place(line):
            if not is_a_warning(place) and not (is_in_warning and line.startswith("--> ")):
                stacks[-1].insert(0, _code_line(place))  # pytest ends a stack with such a line
                stacks.append([])
        elif listed := re.match(LISTED_ERROR, line):
            stacks += [[CodeLine(listed_file, int(listed["line"]))], []]
        elif " " not in line and re.fullmatch(_FILE, line):
            listed_file = line
    return [tuple(stack) for stack in stacks if stack]


def is_frame(line: str) -> bool:
    return bool(_python_frame(line) or _other_frame(line))


def leading_place(line: str) -> re.Match[str] | None:
    """As in `src/pay.ts(3,7): error`. The group `said` has the rest of the line."""
    if not re.search(r"[:(\[]\d", line):
        return None
    return re.match(_LEADING_PLACE, line) or re.match(_LEADING_PLACE, failure_signs.without_label(line))


def is_a_warning(place: re.Match[str]) -> bool:
    return place["said"].startswith(("warning", "note"))


def _python_frame(line: str) -> re.Match[str] | None:
    if ".py" not in line:
        return None
    return re.match(_PYTHON_FRAME, line)


def _other_frame(line: str) -> re.Match[str] | None:
    if "at " not in line and "❯" not in line and "+0x" not in line:
        return None
    return re.match(_OTHER_FRAME, line) or re.match(_OTHER_FRAME, failure_signs.without_label(line))


def _code_line(match: re.Match[str]) -> CodeLine:
    return CodeLine(match["path"], int(match["line"]))
