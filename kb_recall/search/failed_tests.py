"""The tests that an output names as failed."""

from __future__ import annotations

import re
from typing import NamedTuple

from kb_recall.shell import failure_signs

_BETWEEN_TITLES = r" [>›#] "
_AFTER_TITLE = r" [(\[]?[\d.]+ ?m?s[)\]]?$| ─+$|:$"  # the time that it took, or a rule
_TEST_FILE = r"(\S+\.(?:py|rb|[cm]?[jt]sx?))(?::\d+)*"
_RUST_TEST = r"\w+(?:::\w+)*"
_OPENS_TEST = (
    r"""\s*(?P<kind>it|test|describe|context|suite)(?:\.\w+)*\(\s*(?P<quote>["'`])(?P<title>.+?)(?P=quote)\s*,"""
)


class FailedTest(NamedTuple):
    path: str  # as it was printed; empty if it was not
    names: tuple[str, ...]  # its suites' and its own, outermost first; none if only the file was named


def named_in(lines: list[str]) -> dict[int, FailedTest]:
    """By the position of the line, in order."""
    found = failure_signs.found(failure_signs.FAILED_TESTS + failure_signs.MARKED_TESTS, lines)
    named = [(position, match["test"]) for position, match in found] + _in_closing_lists(lines)
    return dict(sorted((position, _parsed(name)) for position, name in named))


def around(path: str, blocks: list[str]) -> list[FailedTest]:
    """The JavaScript test that a line is in, if any. `blocks` open the blocks around the line, innermost first.

    Jest and vitest name a test above its failure, where a `tail` cuts it off.
    """
    openings = [opening for line in blocks if (opening := re.match(_OPENS_TEST, line))]
    if not openings or openings[0]["kind"] not in ("it", "test"):
        return []
    return [FailedTest(path, tuple(opening["title"] for opening in reversed(openings)))]


def _in_closing_lists(lines: list[str]) -> list[tuple[int, str]]:
    """Cargo's, of bare names. Each is read from its end, since a `tail` may have cut off its heading."""
    named = []
    is_in_list = False
    for position, line in reversed(list(enumerate(lines))):
        if is_in_list and re.fullmatch(_RUST_TEST, name := failure_signs.without_label(line)):
            named.append((position, name))
        else:
            is_in_list = "test result: FAILED" in line
    return named


def _parsed(full_name: str) -> FailedTest:
    first, *others = _parts(re.sub(_AFTER_TITLE, "", full_name))
    if file := re.fullmatch(_TEST_FILE, first):
        return FailedTest(file[1], tuple(others))
    return FailedTest("", (first, *others))


def _parts(full_name: str) -> list[str]:
    """Of `tests/test_pay.py::TestTax::test_cent[eu]`, `pay.test.ts > tax > rounds` or `TestTax/cent`."""
    if re.match(r"\S+::", full_name):
        file, _, names = full_name.partition("::")
        return [file, *names.partition("[")[0].split("::")]
    if " " in full_name or re.fullmatch(_TEST_FILE, full_name):
        return re.split(_BETWEEN_TITLES, full_name)
    return re.split(r"(?<=\w)[./](?=\w)", full_name)
