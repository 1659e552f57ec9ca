"""The tests that choose among listed paths: making them from globs, and trying them."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from kb_recall.shell.effects import Listing, NameTest

_GLOB_PART = re.compile(r"\*\*/?|\[[^\[\]]+\]|\$\(\.\.\.\)|\$\{?\w+\}?|\{[^{}]*\}|.", re.S)


def of_names(globs: list[str]) -> NameTest:
    """Passed by a path whose last parts match one of the globs."""
    choices = "|".join(_regex(glob, star="[^/]*") for glob in globs)
    return NameTest(f"(?:^|/)(?:{choices})$")


def of_path(glob: str) -> NameTest:
    """As for `find -path` and git, a star may stand for several folders."""
    return NameTest(f"^{_regex(glob, star='.*')}$")


def of_endings(choices: str) -> NameTest:
    return NameTest(rf"\.(?:{choices})$")


def extended(basic_regex: str) -> str:
    """In a basic regular expression, these signs are special only after a backslash."""

    def swapped(found: re.Match[str]) -> str:
        if found["special"]:
            return found["special"]
        return "\\" + found["plain"] if found["plain"] else found[0]

    return re.sub(r"\\(?P<special>[(){}|+?])|\\.|(?P<plain>[(){}|+?])", swapped, basic_regex)


def _regex(glob: str, star: str) -> str:
    parts = []
    for part in _GLOB_PART.findall(glob):
        if len(part) == 1:
            parts.append({"*": star, "?": "."}.get(part) or re.escape(part))
        elif part.startswith("["):
            parts.append(part.replace("[!", "[^"))
        elif part.startswith("{"):
            parts.append("(?:" + "|".join(_regex(choice, star) for choice in part[1:-1].split(",")) + ")")
        else:  # any folders, or a variable whose value is not known
            parts.append(".*")
    return "".join(parts)


def chooser(listing: Listing) -> Callable[[str], bool]:
    """Says whether a file is listed, or lies in a listed folder. It takes the file's path from the listing's place."""
    checks = [_check(test) for test in listing.tests]

    @cache
    def passes(path: str) -> bool:
        printed = "/".join(part for part in (listing.printed_as.rstrip("/"), path) if part)
        return all(check(printed) for check in checks)

    def is_chosen(path: str) -> bool:
        if listing.has_files and passes(path):
            return True
        parts = path.split("/") if path else []
        return listing.has_folders and any(passes("/".join(parts[:end])) for end in range(len(parts)))

    return is_chosen


def _check(test: NameTest) -> Callable[[str], bool]:
    """A pattern that RE2 cannot read rules nothing out."""
    import re2

    options = re2.Options()
    options.log_errors = False
    options.case_sensitive = test.is_negated  # in doubt, a file is listed
    try:
        regex = re2.compile(test.pattern, options)
    except re2.error:
        return lambda _: True
    return lambda path: bool(regex.search(path)) != test.is_negated
