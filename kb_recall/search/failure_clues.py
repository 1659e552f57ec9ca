"""What a failure's output says: which tests failed, where in the code, and with what messages. The work is bounded."""

from __future__ import annotations

import re
from typing import NamedTuple, TypeVar

from kb_recall.shell import failure_signs, printed

MOST_CLUES = 24  # of each kind
END_LINES = 600  # of a long output, so many are read at each end,
NEAR_LINES = 20  # and so many around a failure between them
LAST_LINES = 2
TAIL_CHARS = 4000

_TROUBLE = (
    *("err", "fail", "exception", "fatal", "panic", "cannot", "can't", "could not", "unable", "not found", "no such"),
    *("denied", "refused", "rejected", "invalid", "missing", "timed out", "timeout", "exceeded", "killed", "fault"),
)
_FILE = r"(?P<path>(?:[A-Za-z]:)?[\w./\\@\[\]+~$-]*\w\.[A-Za-z]\w{0,5})"
_PLACE = _FILE + r"(?::|\(|:\[)(?P<line>\d{1,7})(?:[:,]\d+)?[)\]]?"
_LEADING_PLACE = re.compile(rf"(?:--> |at (?=\S+ lint/)|thread .* panicked at )?{_PLACE}(?::|$| -)? *(?P<said>.*)")
_PYTHON_FRAME = re.compile(rf'(?:File ")?{_FILE}(?:", line |:)(?P<line>\d{{1,7}})(?:,? in \S+|: in \S+|:)?$')
_OTHER_FRAME = re.compile(rf"(?:at |❯ |(?=.* \+0x))(?:.*[ (])??(?:file://)?{_PLACE}(?: \+0x\w+)?$")
_PASSED = re.compile(
    r"[✓✔√] |\(pass\) |--- (?:PASS|SKIP)|=== [A-Z]+ |PASS\b|ok\s|.* (?:PASSED|SKIPPED|XFAIL|\.\.\. ok)\b"
)
_QUOTED_CODE = re.compile(r">? *\d* *[|│]|> |(?:raise|throw|except|def|class|if|with|return|assert|func) .*[:;{)]$")
_RUNNERS_TALK = re.compile(
    r"Exit code |Traceback |[=_⎯-]{3}|For more information|note: run with|(?:\[\S+\] )?[$] "
    r"|(?:\w+: )?expect\(|E .*(?:[Uu]se '?-vv?'? to|Full diff:)"
)
_ASSERTION = re.compile(r"Messages:|assertion |(?:Expected|Received) (?:message|substring)")
_COMPARED = re.compile(r"Expected|Received|left: |right: ")
_COMPLAINT = re.compile(r"expect|should|want|got\b|\bnot?\b", re.IGNORECASE)
_GO_TEST = re.compile(r"=== (?:RUN|CONT|NAME) +(\S+)|--- (PASS|FAIL|SKIP): (\S+)")
_BETWEEN_TITLES = re.compile(r" [>›#] ")
_AFTER_TITLE = re.compile(r" [(\[]?[\d.]+ ?m?s[)\]]?$| ─+$")

Clue = TypeVar("Clue")


class CodeLine(NamedTuple):
    path: str  # as it was printed
    number: int


class FailedTest(NamedTuple):
    path: str  # as it was printed; empty if it was not
    names: tuple[str, ...]  # its suites' and its own, outermost first; none if only the file was named


class Clues(NamedTuple):
    tests: list[FailedTest]
    stacks: list[tuple[CodeLine, ...]]  # each innermost first; a compiler's error has one line
    errors: list[str]  # the messages that are surely the failure's
    remarks: list[str]  # the values that were compared, a test's log, and other lines that tell of trouble
    tail: str  # the end of the output, without what passed


def read(output: str) -> Clues:
    lines = _without_passes(_near_failures(printed.lines_of(output)))
    tests = {}
    for position, match in failure_signs.found(failure_signs.FAILED_TESTS + failure_signs.MARKED_TESTS, lines):
        tests[position] = _failed_test(match["test"])
    reader = _Reader(lines, set(tests))
    return Clues(
        tests=_from_both_ends([tests[position] for position in sorted(tests)]),
        stacks=_from_both_ends([tuple(stack) for stack in reader.stacks if stack]),
        errors=_unlike(reader.errors or reader.other_lines[-LAST_LINES:]),
        remarks=_unlike([*reader.details, *filter(tells_of_trouble, reader.other_lines)]),
        tail="\n".join(lines)[-TAIL_CHARS:],
    )


def tells_of_trouble(text: str) -> bool:
    lowered = text.lower().replace("default", "")
    return any(word in lowered for word in _TROUBLE)


def _near_failures(lines: list[str]) -> list[str]:
    if len(lines) <= 2 * END_LINES:
        return lines
    kept = {*range(END_LINES), *range(len(lines) - END_LINES, len(lines))}
    between = failure_signs.positions(failure_signs.VERDICTS + failure_signs.ERRORS, lines) - kept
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
        if go_test := _GO_TEST.match(bare):
            started, outcome, ended = go_test.groups()
            running = started or ended
            if outcome in ("PASS", "SKIP"):
                passed.add(ended)
                running = ""
        if bare.startswith("=== FAIL") or not _PASSED.match(bare):
            owned.append((running, line))
    return [line for owner, line in owned if owner not in passed]


def _failed_test(name: str) -> FailedTest:
    """From `tests/test_pay.py::TestTax::test_cent[eu]`, `pay.test.ts > tax > rounds` or `TestTax/cent`."""
    name = _AFTER_TITLE.sub("", name)
    if _BETWEEN_TITLES.search(name) or ("::" not in name and " " in name):
        parts = _BETWEEN_TITLES.split(name)
    elif "::" in name:
        file, _, rest = name.partition("::")
        parts = [file, *rest.partition("[")[0].split("::")]
    elif _is_test_file(name):
        parts = [name]
    else:
        parts = re.split(r"(?<=\w)[./](?=\w)", name)
    first = parts[0].partition(":")[0] if parts[0][1:2] != ":" else parts[0]
    if _is_test_file(first):
        return FailedTest(first, tuple(parts[1:]))
    return FailedTest("", tuple(parts))


def _is_test_file(name: str) -> bool:
    return bool(re.fullmatch(r"\S+\.(?:py|rb|[cm]?[jt]sx?)", name))


class _Reader:
    """Goes through the lines once, for their stacks and messages."""

    def __init__(self, lines: list[str], naming_tests: set[int]) -> None:
        self.stacks: list[list[CodeLine]] = [[]]
        self.errors: list[str] = []
        self.details: list[str] = []
        self.other_lines: list[str] = []
        self._previous = ""
        self._is_in_warning = False
        self._is_message_next = False
        self._listed_file = ""  # eslint names a file, and then its lines
        errors = failure_signs.positions(failure_signs.ERRORS, lines)
        verdicts = failure_signs.positions(failure_signs.VERDICTS, lines)
        for position, line in enumerate(lines):
            if position in naming_tests:
                self._take_test_line(line)
            elif not self._take_place(line) and not self._take_place(failure_signs.without_label(line)):
                self._take_text(line, is_error=position in errors, is_verdict=position in verdicts)
            self._previous = line

    def _take_test_line(self, line: str) -> None:
        self.stacks.append([])
        self._is_in_warning = False
        _, dash, said = line.partition(" - ")
        if dash and line.startswith(("FAILED", "ERROR")):  # all that a `tail` may leave of pytest's message
            self._add_error(said)
        elif line.startswith("×") and not _AFTER_TITLE.search(line):  # biome marks its messages so
            self._add_error(line)
        self._is_message_next = line.startswith("●")

    def _take_place(self, line: str) -> bool:
        if ".py" in line and (frame := _PYTHON_FRAME.match(line)):
            self.stacks[-1].insert(0, _code_line(frame))
            return True
        if frame := _OTHER_FRAME.match(line):
            self.stacks[-1].append(_code_line(frame))
            return True
        place = _LEADING_PLACE.match(line)
        if not place:
            return False
        said = place["said"]
        if not line.startswith("--> "):
            self._is_in_warning = said.startswith(("warning", "note"))
        if not self._is_in_warning:
            self._add_place(_code_line(place))
            is_a_log = place["path"].endswith("_test.go") and not re.match(r"\S+:\d+:\d+", line)
            if is_a_log and not (_COMPLAINT.search(said[:100]) or tells_of_trouble(said[:100])):
                self.details.append(said)
            else:
                self._add_error(said)
            self._is_message_next = not said and not line.startswith("--> ")
        return True

    def _take_text(self, line: str, *, is_error: bool, is_verdict: bool) -> None:
        is_message = is_error or self._is_message_next or bool(_ASSERTION.match(line))
        self._is_message_next = False
        if re.match(r"warning(?:\[\w+\])?: ", line):
            self._is_in_warning = True
        elif re.fullmatch(_FILE, line):
            self._listed_file = line
        elif listed := re.match(r"(\d{1,7}):\d+ +error +(.*)", line):
            self._add_place(CodeLine(self._listed_file, int(listed[1])))
            self._add_error(listed[2])
        elif re.match(r"error(?:\[\w+\]| [A-Z]+\d+): |[A-Z]+\d{3,4} ", failure_signs.without_label(line)):
            self._add_error(line)
        elif is_verdict or _RUNNERS_TALK.match(line):
            return
        elif self._is_further_line(line):
            self.details.append(line)
        elif is_message:
            self._add_error(line)
        elif _COMPARED.match(line):
            self.details.append(line)
        elif not self._is_in_warning and not _QUOTED_CODE.match(line):
            self.other_lines.append(line)

    def _is_further_line(self, line: str) -> bool:
        """Of one of pytest's messages, which go on with values and diffs."""
        return line.startswith("E ") and self._previous.startswith("E ") and not re.search(r"Error|Exception", line)

    def _add_place(self, place: CodeLine) -> None:
        """pytest ends a stack with such a line."""
        self.stacks[-1].insert(0, place)
        self.stacks.append([])

    def _add_error(self, message: str) -> None:
        if not message:
            return
        self.errors.append(message)
        self._is_in_warning = False
        has_python_frames = self.stacks[-1] and self.stacks[-1][0].path.endswith(".py")
        if self.stacks[-1] and not (has_python_frames and message.startswith("E ")):
            self.stacks.append([])


def _code_line(match: re.Match[str]) -> CodeLine:
    return CodeLine(match["path"], int(match["line"]))


def _unlike(lines: list[str]) -> list[str]:
    """Lines that differ only in their numbers, as a log's do, count as one. An error's code is no such number."""
    return _from_both_ends(list({re.sub(r"\b\d+", "", line): line for line in lines}.values()))


def _from_both_ends(clues: list[Clue]) -> list[Clue]:
    """Each once. The first failure is often the cause, and the last ones are all that the agent looks at."""
    distinct = list(dict.fromkeys(clues))
    if len(distinct) <= MOST_CLUES:
        return distinct
    return distinct[: MOST_CLUES // 2] + distinct[-MOST_CLUES // 2 :]
