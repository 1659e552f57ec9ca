"""What a failure's output says: which tests failed, where in the code, and with what messages. The work is bounded."""

from __future__ import annotations

import re
from typing import NamedTuple, TypeVar

from kb_recall.search import failed_tests, failure_places, shown_code
from kb_recall.search.failed_tests import FailedTest
from kb_recall.search.failure_places import Stack
from kb_recall.shell import failure_signs, printed

MOST_CLUES = 24  # of each kind
END_LINES = 600  # of a long output, so many are read at each end,
NEAR_LINES = 20  # and so many around a failure between them
LAST_LINES = 2
MOST_CODE_LINES = 100
TAIL_CHARS = 4000

_TROUBLE = (
    *("err", "fail", "exception", "fatal", "panic", "cannot", "can't", "could not", "unable", "not found", "no such"),
    *("denied", "refused", "rejected", "invalid", "missing", "timed out", "timeout", "exceeded", "killed", "fault"),
)
_PASSED = r"[✓✔√] |\(pass\) |--- (?:PASS|SKIP)|=== (?!FAIL)[A-Z]+ |PASS\b|ok\s|.* (?:PASSED|SKIPPED|XFAIL|\.\.\. ok)\b"
_GO_TEST = r"=== (?:RUN|CONT|NAME) +(?P<started>\S+)|--- (?P<outcome>PASS|FAIL|SKIP): (?P<ended>\S+)"
_QUOTED_CODE = r">? *\d* *[|│]|> |\d+ .*[;{(,]$|(?:raise|throw|except|def|class|if|with|return|assert|func) .*[:;{)]$"
_RUNNERS_TALK = (
    r"Exit code |Traceback |[=_⎯-]{3}|For more information|note: run with|(?:\[\S+\] )?[$] |warning(?:\[\w+\])?: "
    r"|plugins: |(?:\w+: )?expect\(|E .*(?:[Uu]se '?-vv?'? to|Full diff:)"
)
_MESSAGE = r"Messages:|assertion |(?:Expected|Received) (?:message|substring)|[A-Z]+\d{3,4} |fatal: |ERROR:? "
_IMPORTED = r"""\b(?:require\(|import\(|import |from )["']([^"']+)["']"""
_HEADING_OF_A_LOG = r"console\.\w+$|std(?:out|err) \| "
_COMPARED = r"Expected|Received|left: |right: "
_COMPLAINT = r"(?i)expect|should|want|\bgot\b|\bnot?\b"

Clue = TypeVar("Clue")


class FailureClues(NamedTuple):
    tests: list[FailedTest]
    stacks: list[Stack]
    headless_stacks: list[Stack]  # of a failure whose heading may have been cut off
    errors: list[str]  # the messages that are surely the failure's
    remarks: list[str]  # the values that were compared, a test's log, and other lines that tell of trouble
    code: list[str]  # the source lines and stack frames that it shows
    tail: str  # the end of the output, without what passed


def read(output: str) -> FailureClues:
    lines = _without_passes(_near_failures(printed.lines_of(output)))
    tests = failed_tests.named_in(lines)
    errors = failure_signs.positions(failure_signs.DIAGNOSTICS + failure_signs.ERRORS, lines)
    within_a_stack = {position for position in errors if lines[position].startswith("E ")}  # as pytest has them
    stacks = failure_places.stacks_in(lines, starts=(errors - within_a_stack) | set(tests))
    messages = _Messages(lines, set(tests), errors)
    headless = _before_any_heading(lines, set(tests))
    marked = shown_code.marked_in(headless)
    shown_tests = [test for blocks in marked for test in failed_tests.around("", blocks)]
    return FailureClues(
        tests=_from_both_ends(with_unnamed(list(tests.values()), shown_tests)),
        stacks=_from_both_ends(stacks),
        headless_stacks=_from_both_ends(failure_places.stacks_in(headless, starts=set())),
        errors=_unlike(messages.errors) or _unlike(_modules_imported_by(marked)),
        remarks=_unlike(messages.remarks),
        code=list(dict.fromkeys(messages.code))[:MOST_CODE_LINES],
        tail="\n".join(lines)[-TAIL_CHARS:],
    )


def with_unnamed(named: list[FailedTest], from_code: list[FailedTest]) -> list[FailedTest]:
    """A runner's own word on a test says more, such as which file it is in."""
    known = {test.names[-1:] for test in named}
    return named + [test for test in from_code if test.names[-1:] not in known]


def _before_any_heading(lines: list[str], naming_tests: set[int]) -> list[str]:
    """What is left of a failure that a `tail` has cut through. A test that passes may log a stack too."""
    for position, line in enumerate(lines):
        if position in naming_tests or re.match(_HEADING_OF_A_LOG, line):
            return lines[:position]
    return lines


def _modules_imported_by(marked: list[list[str]]) -> list[str]:
    """Where the message was cut off, an import that failed still tells what it was about."""
    return [f"'{module}'" for blocks in marked for module in re.findall(_IMPORTED, blocks[0])]


def tells_of_trouble(text: str) -> bool:
    lowered = text.lower().replace("default", "")
    return any(word in lowered for word in _TROUBLE)


def _near_failures(lines: list[str]) -> list[str]:
    if len(lines) <= 2 * END_LINES:
        return lines
    kept = {*range(END_LINES), *range(len(lines) - END_LINES, len(lines))}
    for signs in (failure_signs.VERDICTS, failure_signs.ERRORS):
        between = failure_signs.positions(signs, lines) - kept
        for position in _from_both_ends(sorted(between)):
            kept.update(range(position - NEAR_LINES, position + NEAR_LINES))
    return [lines[position] for position in sorted(kept)]


def _without_passes(lines: list[str]) -> list[str]:
    """Nor what `go test -v` logs for a test that passes."""
    owned = []
    passed = set()
    running = ""
    for line in lines:
        bare = failure_signs.without_label(line)
        if bare.startswith(("===", "---")) and (go_test := re.match(_GO_TEST, bare)):
            running = go_test["started"] or go_test["ended"]
            if go_test["outcome"] in ("PASS", "SKIP"):
                passed.add(running)
                running = ""
        if not re.match(_PASSED, bare):
            owned.append((running, line))
    return [line for owner, line in owned if owner not in passed]


class _Messages:
    """Sorts the lines into errors, remarks and code."""

    def __init__(self, lines: list[str], naming_tests: set[int], showing_errors: set[int]) -> None:
        self.errors: list[str] = []
        self.remarks: list[str] = []
        self.code: list[str] = []
        self._others: list[str] = []
        tallies = failure_signs.positions(failure_signs.TALLIES, lines)
        for position, (before, line) in enumerate(zip(["", *lines], lines, strict=False)):
            if position in naming_tests:
                self._take_beside_test(line)
            elif failure_places.is_frame(line) or re.match(_QUOTED_CODE, line):
                self.code.append(line)
            elif position not in tallies:
                self._take(line, before, shows_error=position in showing_errors)
        troubled = list(filter(tells_of_trouble, self._others))
        if any(self.errors) or naming_tests:
            self.remarks += troubled
        elif tallies:  # such as make's, after a program that we do not know
            self.errors = troubled
        else:
            self.errors = troubled + self._others[-LAST_LINES:]

    def _take_beside_test(self, line: str) -> None:
        if line.startswith(("FAILED", "ERROR")):  # all that a `tail` may leave of pytest's message
            self.errors.append(line.partition(" - ")[2])
        elif " panicked at '" in line:  # before Rust 1.73, the message stood there
            self.errors.append(line.partition(" panicked at ")[2])
        elif line.startswith("×") and not line.endswith("ms"):  # biome marks its messages as vitest does its tests
            self.errors.append(line)

    def _take(self, line: str, before: str, *, shows_error: bool) -> None:
        if place := failure_places.leading_place(line):
            self._take_beside_place(place)
        elif listed := re.match(failure_places.LISTED_ERROR, line):
            self.errors.append(listed["said"])
        elif re.match(_RUNNERS_TALK, line):
            return
        elif line.startswith("symbol: ") and self.errors:  # javac's "cannot find symbol" goes on so
            self.errors[-1] += f" {line}"
        elif _is_further_line(line, before):
            self.remarks.append(line)
        elif " panicked at " in before and not re.match(_MESSAGE, line):
            self.errors.append(f"panic: {line}")  # as go has it
        elif shows_error or re.match(_MESSAGE, line):
            self.errors.append(line)
        elif re.match(_COMPARED, line):
            self.remarks.append(line)
        elif before.startswith("●"):
            self.errors.append(line)
        else:
            self._others.append(line)

    def _take_beside_place(self, place: re.Match[str]) -> None:
        """Go prints a test's log as it does its complaints."""
        said = place["said"]
        is_from_a_go_test = place["path"].endswith("_test.go") and not place["column"]
        if is_from_a_go_test and not (re.search(_COMPLAINT, said[:100]) or tells_of_trouble(said[:100])):
            self.remarks.append(said)
        elif said and not failure_places.is_a_warning(place):
            self.errors.append(said)


def _is_further_line(line: str, before: str) -> bool:
    """Of one of pytest's messages, which go on with values and diffs."""
    return line.startswith("E ") and before.startswith("E ") and not re.search("Error|Exception", line)


def _unlike(lines: list[str]) -> list[str]:
    """Lines that differ only in their numbers, as a log's do, count as one. An error's code is no such number."""
    return _from_both_ends(list({re.sub(r"\b\d+", "", line): line for line in lines if line}.values()))


def _from_both_ends(clues: list[Clue]) -> list[Clue]:
    """Each once. The first failure is often the cause, and the last ones are all that the agent looks at."""
    distinct = list(dict.fromkeys(clues))
    if len(distinct) <= MOST_CLUES:
        return distinct
    return distinct[: MOST_CLUES // 2] + distinct[-MOST_CLUES // 2 :]
