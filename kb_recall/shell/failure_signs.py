"""The lines by which test runners, compilers and linters say that they failed, or that they passed."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class LineSign(NamedTuple):
    text: str  # every such line has it, so that for most outputs the pattern is not even compiled
    pattern: str  # from the line's start


# What mise, docker, turbo, pnpm and `grep -n` put before each line of another program's.
_LABEL = r"\[[\w:./@ -]{1,60}\] +|[a-z][\w.-]* +\| +|#\d+ [\d.]+ +|[\w@/.-]+[: ][a-z][\w:-]*: +|\d+[:-] *"
_PLACE = r"\S+\.\w+(?::\d+(?::\d+)?|\(\d+,\d+\)) ?[:-]? "
_SOME = r"[1-9]\d*"
_OTHER_COUNTS = r"(?:=+ |Tests?:? +|Test Suites: +|Test Files +)?(?:\d+ \w+(?:, | \| ))*"

# These name a test that failed, or its file.
FAILED_TESTS = (
    LineSign("FAILED", r"(?:\[gw\d+\].*)?FAILED (?P<test>\S+(?:::|\.py\b).*?)(?: - .*)?$"),  # pytest
    LineSign("ERROR", r"ERROR (?:collecting )?(?P<test>\S+\.py\b\S*)"),
    LineSign(".py::", r"(?P<test>\S+\.py::.*) (?:FAILED|ERROR)(?: +\[.*)?$"),
    LineSign("_ ", r"_+ (?:ERROR at \w+ of )?(?P<test>(?:\w+\.)?test\w*)(?:\[.*\])? _+$"),
    LineSign(" (", r"(?:FAIL|ERROR): (?P<test>\w+) \([\w.]+\)"),  # unittest
    LineSign("FAIL: ", r"(?:--- FAIL:|=== FAIL: \S+) (?P<test>\S+)"),  # go, gotestsum
    LineSign("FAILED", r"(?:test )?(?P<test>\S+) (?:\.\.\.|---) FAILED"),  # cargo
    LineSign(" stdout ----", r"---- (?P<test>\S+) stdout ----"),
    LineSign("FAIL [", r"FAIL \[.*\] .* (?P<test>\S+)$"),  # nextest
    LineSign("FAIL ", r"FAIL +(?:\S+ +)?(?P<test>\S+\.[cm]?[jt]sx?(?: > .*)?)"),  # jest, vitest
    LineSign(" › ", r"(?:●|\d+\) \[.*?\] ›) (?P<test>.* › .*)"),  # jest, playwright
    LineSign("(fail) ", r"\(fail\) (?P<test>.*)"),  # bun
    LineSign("not ok ", r"not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(?P<test>.*)"),  # TAP
    LineSign("rspec ./", r"rspec (?P<test>\S+ # .*)"),
    LineSign("FAILED", r"(?P<test>\w+ > .*) FAILED$"),  # gradle
    LineSign("<<< ", r"(?P<test>[\w.]+)\S* +(?:-- )?Time elapsed.*<<< (?:FAILURE|ERROR)"),  # maven
    LineSign("FAILED", r"\[ +FAILED +\] (?P<test>\w+[./]\S+)"),  # googletest
    LineSign("Failed ", r"Failed (?P<test>[\w.]+).* \[[^\]]*s\]$"),  # dotnet
)
# These say what is wrong.
DIAGNOSTICS = (
    LineSign("error", rf"(?!\S+\.go:){_PLACE}(?:fatal )?error\b"),  # such a line of go's is a test's log
    LineSign("error", r"error(?:\[\w+\]| [A-Z]+\d+): |\d+:\d+ +error  |npm error "),
    LineSign("ERR", r"npm ERR! |ERR_PNPM_|✘ \[ERROR\]|ERROR in \S|mise ERROR |ERROR: failed to (?:solve|build)"),
    LineSign("***", r"g?make(?:\[\d+\])?: \*\*\* (?!.*\(ignored\))"),
    LineSign(".go:", r"(?:vet: )?\S+\.go:\d+:\d+: "),
    LineSign(": undefined reference to ", r".*: undefined reference to [`'‘]"),  # linkers
    LineSign(": multiple definition of ", r".*: multiple definition of [`'‘]"),
    LineSign("ld", r"\S*\bld(?:\.\w+)?: (?:error: |cannot find |library .*not found|symbol\(s\) not found)"),
    LineSign("referenced from:", r'".*", referenced from:$'),
    LineSign("error LNK", r".* : (?:fatal )?error LNK\d+: "),
    LineSign("import cycle", r"imports .*: import cycle not allowed"),
    LineSign("go.mod", r"go: updates to go.mod needed"),
    LineSign(".py:", r"\S+\.py:\d+:\d+: [A-Z]+\d+"),  # flake8, pylint, ruff
)
# These say only that something is.
TALLIES = (
    LineSign("FAIL", r"FAIL(?:$|\t| +\S+ +(?:\d|\[))|FAILED \(\w+=|test result: FAILED|=+ FAILURES =+|FAILURES!"),
    LineSign("FAIL", r"BUILD FAIL(?:ED|URE)|FAILURE: Build failed|Build FAILED|> Task \S+ FAILED"),
    LineSign("Fail", rf"Failed! +- Failed|Failed to compile|Tests run: \d+, Failures: {_SOME}|.*\.{{5}}Failed$"),
    LineSign(" failed", rf"{_OTHER_COUNTS}{_SOME} failed(?:$|,| in \d| \(| \|)|● Test suite failed"),
    LineSign(" failed", r"ERROR +(?:task|run) failed|(?:ELIFECYCLE|error Command).* failed"),
    LineSign(" fail", rf"{_SOME} (?:failing|fail|tests? failed)$|[#ℹ] fail {_SOME}$|\d+% tests passed, {_SOME} tests"),
    LineSign(" failure", rf"(?:DONE )?\d+ (?:examples?|tests?|runs?)\b.*, {_SOME} failure"),
    LineSign("error", rf"Found {_SOME} errors?\b(?!.* 0 remaining)|✖ \d+ problems? \({_SOME} error|collect2: error"),
    LineSign("error", rf"{_OTHER_COUNTS}{_SOME} errors?(?: in \d| generated|,|$)"),
    LineSign("error", r"error: (?:could not compile|test failed|[Rr]ecipe .* failed|script .* exited)"),
    LineSign("Error", rf"Tests run: .* Errors: {_SOME}|g?make(?:\[\d+\])?: \*\*\* .* Error \d+$"),
    LineSign("= ERRORS =", r"=+ ERRORS =+"),
    LineSign(" issues:", rf"{_SOME} issues:$"),  # golangci-lint
    LineSign("reformat", rf"[Ww]ould reformat:? \S|{_SOME} files? would be reformatted"),
    LineSign("Code style issues", r"Code style issues"),  # prettier
    LineSign(" offense", rf"\d+ files? inspected, {_SOME} offense"),
)
VERDICTS = FAILED_TESTS + DIAGNOSTICS + TALLIES  # a tool's own word that it failed
# Tests too, but other programs use these marks for other things.
MARKED_TESTS = (
    LineSign("panicked at", r"thread '(?!main')(?P<test>[\w:]+)' .*panicked at "),  # cargo names a thread for its test
    LineSign("×", r"× (?P<test>.*)"),
    LineSign("✕", r"✕ (?P<test>.*)"),
    LineSign("✖", r"✖ (?P<test>.*) \([\d.]+m?s\)$"),
    LineSign(") ", r"\d+\) (?!\[)(?P<test>.*)"),  # mocha, rspec, phpunit
    LineSign("●", r"● (?!Console|Test suite failed| )(?P<test>.*)"),
)
# A run that passes may log these too.
ERRORS = (
    LineSign("Traceback", r"Traceback \(most recent call last\)"),
    LineSign("Error", r"(?:E +|Uncaught )?[\w.]*Error(?: \[\w+\])?: "),
    LineSign("Exception", r"(?:E +|Caused by: )?[\w.]*Exception: |Exception in thread "),
    LineSign("E  ", r"E {3,}\S"),
    LineSign("error: ", r"(?:fatal )?error: "),
    LineSign("panic", r"panic: |thread .* panicked at "),
    LineSign("not found", r"(?:\S*sh|\(eval\)): ?(?:line )?(?:\d+: )?(?:\S+: )?(?:command )?not found"),
    LineSign("No module named", r"\S+: No module named "),
    LineSign("✕ ", "✕ "),
    LineSign("× ", "× "),
)
PASSES = (
    LineSign(" pass", rf"{_OTHER_COUNTS}\d+ pass(?:ed|ing)?\b|All (?:checks|tests) passed"),
    LineSign("ok", r"ok\s+\S+\s+(?:\d|\(cached)|test result: ok"),
    LineSign("OK", r"OK(?:$| \()"),
    LineSign("PASS", r"PASS\b|--- PASS: "),
    LineSign(" 0 failures", r"\d+ (?:examples?|tests?), 0 failures"),
    LineSign("fail 0", r"[#ℹ] fail 0$"),
    LineSign("BUILD SUCCESS", r"BUILD SUCCESS"),
)


def found(signs: tuple[LineSign, ...], lines: list[str]) -> Iterator[tuple[int, re.Match[str]]]:
    """Each line that shows one of the signs, with its position."""
    whole = "\n".join(lines)
    for sign in signs:
        if sign.text not in whole:
            continue
        regex = re.compile(sign.pattern)
        for position, line in enumerate(lines):
            if sign.text in line and (match := regex.match(line) or regex.match(without_label(line))):
                yield position, match


def positions(signs: tuple[LineSign, ...], lines: list[str]) -> set[int]:
    return {position for position, _ in found(signs, lines)}


def without_label(line: str) -> str:
    label = re.match(_LABEL, line)
    return line[label.end() :] if label else line
