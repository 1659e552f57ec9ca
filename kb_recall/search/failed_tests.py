"""The tests that an output names as failed."""

from __future__ import annotations

import re
from typing import NamedTuple

from kb_recall.shell import failure_signs

_BETWEEN_TITLES = r" [>›#] "
_AFTER_TITLE = r" [(\[]?[\d.]+ ?m?s[)\]]?$| ─+$|:$"  # the time that it took, or a rule
_TEST_FILE = r"(\S+\.(?:py|rb|[cm]?[jt]sx?))(?::\d+)*"


class FailedTest(NamedTuple):
    path: str  # as it was printed; empty if it was not
    names: tuple[str, ...]  # its suites' and its own, outermost first; none if only the file was named


def named_in(lines: list[str]) -> dict[int, FailedTest]:
    """By the position of the line, in order."""
    found = failure_signs.found(failure_signs.FAILED_TESTS + failure_signs.MARKED_TESTS, lines)
    return dict(sorted((position, _parsed(match["test"])) for position, match in found))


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
