"""The lines by which test runners, compilers and linters say that they failed, or that they passed."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Sign(NamedTuple):
    text: str  # every such line has it, so that for most outputs the pattern is not even compiled
    pattern: str  # from the line's start


# What mise, docker, turbo, pnpm and `grep -n` put before each line of another program's.
_LABEL = r"\[[\w:./@ -]{1,60}\] +|[a-z][\w.-]* +\| +|#\d+ [\d.]+ +|[\w@/.-]+[: ][a-z][\w:-]*: +|\d+[:-] *"
_PLACE = r"\S+\.\w+(?::\d+(?::\d+)?|\(\d+,\d+\)) ?[:-]? "
_SOME = r"[1-9]\d*"
_OTHER_COUNTS = r"(?:=+ |Tests?:? +|Test Suites: +|Test Files +)?(?:\d+ \w+(?:, | \| ))*"

# These name a test that failed, or its file.
FAILED_TESTS = (
    Sign("FAILED", r"(?:\[gw\d+\].*)?FAILED (?P<test>\S+(?:::|\.py\b).*?)(?: - .*)?$"),  # pytest
    Sign("ERROR", r"ERROR (?:collecting )?(?P<test>\S+\.py\b\S*)"),
    Sign(".py::", r"(?P<test>\S+\.py::.*) (?:FAILED|ERROR)(?: +\[.*)?$"),
    Sign("_ ", r"_+ (?:ERROR at \w+ of )?(?P<test>(?:\w+\.)?test\w*)(?:\[.*\])? _+$"),
    Sign(" (", r"(?:FAIL|ERROR): (?P<test>\w+) \([\w.]+\)"),  # unittest
    Sign("FAIL: ", r"(?:--- FAIL:|=== FAIL: \S+) (?P<test>\S+)"),  # go, gotestsum
    Sign("FAILED", r"(?:test )?(?P<test>\S+) (?:\.\.\.|---) FAILED"),  # cargo
    Sign(" stdout ----", r"---- (?P<test>\S+) stdout ----"),
    Sign("FAIL [", r"FAIL \[.*\] .* (?P<test>\S+)$"),  # nextest
    Sign("FAIL ", r"FAIL +(?:\S+ +)?(?P<test>\S+\.[cm]?[jt]sx?(?: > .*)?)"),  # jest, vitest
    Sign(" › ", r"(?:●|\d+\) \[.*?\] ›) (?P<test>.* › .*)"),  # jest, playwright
    Sign("(fail) ", r"\(fail\) (?P<test>.*)"),  # bun
    Sign("not ok ", r"not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(?P<test>.*)"),  # TAP
    Sign("rspec ./", r"rspec (?P<test>\S+ # .*)"),
    Sign("FAILED", r"(?P<test>\w+ > .*) FAILED$"),  # gradle
    Sign("<<< ", r"(?P<test>[\w.]+)\S* +(?:-- )?Time elapsed.*<<< (?:FAILURE|ERROR)"),  # maven
    Sign("FAILED", r"\[ +FAILED +\] (?P<test>\w+[./]\S+)"),  # googletest
    Sign("Failed ", r"Failed (?P<test>[\w.]+).* \[[^\]]*s\]$"),  # dotnet
)
# A tool's own word that it failed.
VERDICTS = (
    *FAILED_TESTS,
    Sign("FAIL", r"FAIL(?:$|\t| +\S+ +(?:\d|\[))|FAILED \(\w+=|test result: FAILED|=+ FAILURES =+|FAILURES!"),
    Sign("FAIL", r"BUILD FAIL(?:ED|URE)|FAILURE: Build failed|Build FAILED|> Task \S+ FAILED"),
    Sign("Fail", rf"Failed! +- Failed|Failed to compile|Tests run: \d+, Failures: {_SOME}|.*\.{{5}}Failed$"),
    Sign(" failed", rf"{_OTHER_COUNTS}{_SOME} failed(?:$|,| in \d| \(| \|)|● Test suite failed"),
    Sign(
        " failed", r"ERROR +(?:task|run) failed|ERROR: failed to (?:solve|build)|(?:ELIFECYCLE|error Command).* failed"
    ),
    Sign(" fail", rf"{_SOME} (?:failing|fail|tests? failed)$|[#ℹ] fail {_SOME}$|\d+% tests passed, {_SOME} tests"),
    Sign(" failure", rf"(?:DONE )?\d+ (?:examples?|tests?|runs?)\b.*, {_SOME} failure"),
    Sign("error", rf"(?!\S+\.go:){_PLACE}(?:fatal )?error\b"),  # such a line of go's is a test's log
    Sign("error", r"error(?:\[\w+\]| [A-Z]+\d+): |\d+:\d+ +error  |npm error |collect2: error"),
    Sign("error", rf"Found {_SOME} errors?\b(?!.* 0 remaining)|✖ \d+ problems? \({_SOME} error"),
    Sign("error", rf"{_OTHER_COUNTS}{_SOME} errors?(?: in \d| generated|,|$)"),
    Sign("error", r"error: (?:could not compile|test failed|[Rr]ecipe .* failed|script .* exited)"),
    Sign("ERR", r"npm ERR! |ERR_PNPM_|=+ ERRORS =+|✘ \[ERROR\]|ERROR in \S|mise ERROR "),
    Sign("***", r"g?make(?:\[\d+\])?: \*\*\* "),
    Sign(".go:", r"(?:vet: )?\S+\.go:\d+:\d+: "),
    Sign("import cycle", r"imports .*: import cycle not allowed"),
    Sign("go.mod", r"go: updates to go.mod needed"),
    Sign(".py:", r"\S+\.py:\d+:\d+: [A-Z]+\d+"),  # flake8, pylint, ruff
    Sign(" issues:", rf"{_SOME} issues:$"),  # golangci-lint
    Sign("ould reformat", r"[Ww]ould reformat:? \S"),
    Sign("Code style issues", r"Code style issues"),  # prettier
    Sign(" offense", rf"\d+ files? inspected, {_SOME} offense"),
)
# Tests too, but other programs use these marks for other things.
MARKED_TESTS = (
    Sign("×", r"× (?P<test>.*)"),
    Sign("✕", r"✕ (?P<test>.*)"),
    Sign("✖", r"✖ (?P<test>.*) \([\d.]+m?s\)$"),
    Sign("●", r"● (?!Console|Test suite failed)(?P<test>.*)"),
)
# A run that passes may log these too.
ERRORS = (
    Sign("Traceback", r"Traceback \(most recent call last\)"),
    Sign("Error", r"(?:E +|Uncaught )?[\w.]*Error(?: \[\w+\])?: "),
    Sign("Exception", r"(?:E +|Caused by: )?[\w.]*Exception: |Exception in thread "),
    Sign("E  ", r"E {3,}\S"),
    Sign("error: ", r"(?:fatal )?error: "),
    Sign("panic", r"panic: |thread .* panicked at "),
    Sign("not found", r"(?:\S*sh|\(eval\)): ?(?:line )?(?:\d+: )?(?:\S+: )?(?:command )?not found"),
    Sign("No module named", r"\S+: No module named "),
    Sign("✕ ", "✕ "),
    Sign("× ", "× "),
)
PASSES = (
    Sign(" pass", rf"{_OTHER_COUNTS}\d+ pass(?:ed|ing)?\b|All (?:checks|tests) passed"),
    Sign("ok", r"ok\s+\S+\s+(?:\d|\(cached)|test result: ok"),
    Sign("OK", r"OK(?:$| \()"),
    Sign("PASS", r"PASS\b|--- PASS: "),
    Sign(" 0 failures", r"\d+ (?:examples?|tests?), 0 failures"),
    Sign("fail 0", r"[#ℹ] fail 0$"),
    Sign("BUILD SUCCESS", r"BUILD SUCCESS"),
)


def found(signs: tuple[Sign, ...], lines: list[str]) -> Iterator[tuple[int, re.Match[str]]]:
    """Each line that shows one of the signs, with its position."""
    whole = "\n".join(lines)
    for sign in signs:
        if sign.text not in whole:
            continue
        regex = re.compile(sign.pattern)
        for position, line in enumerate(lines):
            if sign.text in line and (match := regex.match(line) or regex.match(without_label(line))):
                yield position, match


def positions(signs: tuple[Sign, ...], lines: list[str]) -> set[int]:
    return {position for position, _ in found(signs, lines)}


def without_label(line: str) -> str:
    label = re.match(_LABEL, line)
    return line[label.end() :] if label else line
