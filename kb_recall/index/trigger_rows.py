"""A note's triggers in the form that the hook matches, so that it loads a regex engine only for a likely match."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

import apsw

from kb_recall.index import terms
from kb_recall.index.note_details import texts
from kb_recall.store.anchor import Anchor

_PATH = re.compile(
    r"(?<![\w/.:@~\\-])(?:\.\.?/)*((?:[\w.@\[\]-]+/)*(?:[\w.@-]*\w\.[A-Za-z]\w{0,9}|\.[a-z]{3,20})|(?:Docker|Make)file)"
    r"(?![\w/(])"
)
# Names too common to mean one file, unless it is at the root.
_COMMON_NAME = re.compile(
    r"(index|main|mod|lib|init|utils?|helpers|constants|types|config|app|page|route|models|views|readme)\.", re.I
)
_REGEX_PART = re.compile(
    r"\\Q.*|\\[pPx]\{[^}]*\}|\\x..|\\[pP].|\\\d+|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\{[\d,]*\}|.", re.S
)


def add(db: apsw.Connection, row: int, details: dict[str, Any], section: str, text: str) -> None:
    rows = [(kind, key, row, pattern, spelling) for kind, key, pattern, spelling in _triggers(details, section, text)]
    if rows:
        db.executemany("INSERT OR IGNORE INTO triggers VALUES (?, ?, ?, ?, ?)", rows)


def _triggers(details: dict[str, Any], section: str, text: str) -> Iterator[tuple[str, str, str, str]]:
    if section == "key_files":
        for spelling in key_files(text):
            yield from _file_triggers("key file", spelling)
        return
    for spelling in texts(details.get("files")):
        yield from _file_triggers("file", spelling)
    for pattern in texts(details.get("commands")):
        yield from (("command", needle, pattern, pattern) for needle in required_literals(pattern))
    for keyword in texts(details.get("keywords")):
        phrase = terms.folded(keyword)
        yield "keyword", terms.keyword_key(phrase), phrase, keyword
    for path in named_paths(text):
        name = posixpath.basename(path)
        at_root_only = path == name and _COMMON_NAME.match(name.replace("_", ""))
        yield "mention", name.lower(), ("^/" if at_root_only else "/") + path.lower(), path
        if path != name and name.endswith(".js"):  # TypeScript imports its own files by this name
            yield "mention", name[:-2].lower() + "ts", f"/{path[:-2].lower()}ts", path


def _file_triggers(kind: str, spelling: str) -> Iterator[tuple[str, str, str, str]]:
    anchor = Anchor.parse(spelling)
    yield kind, anchor.path.lower(), "", spelling
    if anchor.may_be_glob:
        from kb_recall.store import globs

        with suppress(ValueError):
            for glob in globs.alternatives(anchor.path.lower()):
                loose = re.sub(r"/?\*\*/?|\[.*\]|\\.", "*", glob).strip("/")
                yield f"{kind} glob", f"*{loose}*", globs.to_regex(glob), spelling


def named_paths(text: str) -> set[str]:
    words = " ".join([word for word in text.split() if "." in word[:-1] or "file" in word])
    return {path.lstrip("[") for path in _PATH.findall(words) if len(path) > 3} if words else set()


def key_files(text: str) -> list[str]:
    """The anchors in an item of a README's key files: those that look like paths, with or without backticks."""
    quoted = [each for each in re.findall(r"`([^`\n]+)`", text) if not re.search(r"\(\)|\s[-|]", each)]
    paths = [each for each in quoted if "/" in each or "::" in each or _PATH.fullmatch(each.lstrip("*"))]
    # After the first, a name with a dot is more often `Class.method` than a file.
    paths[1:] = [each for each in paths[1:] if "/" in each or re.search(r"\w\.[a-z]{1,4}(::|$)", each)]
    return paths or sorted(named_paths(text))


def required_literals(pattern: str) -> list[str]:
    """Lower-case texts, one of which is in any match of the regex. One may be empty."""
    return _literals(_REGEX_PART.findall(pattern), looks_into_groups=True)


def _literals(parts: list[str], *, looks_into_groups: bool) -> list[str]:
    literals = []
    for items in _alternatives(parts):
        choices = [[run] for run in _runs(items)]
        if looks_into_groups:
            choices += [_literals(group, looks_into_groups=False) for group in _required_groups(items)]
        literals += max(choices, key=lambda choice: min(len(literal.strip()) for literal in choice))
    return literals


def _alternatives(parts: list[str]) -> list[list[list[str]]]:
    """The items of each top-level alternative. An item is one part, or all the parts of a group."""
    alternatives: list[list[list[str]]] = [[]]
    depth = 0
    for part in parts:
        if depth > 0:
            alternatives[-1][-1].append(part)
        elif part == "|":
            alternatives.append([])
        else:
            alternatives[-1].append([part])
        if part == "(":
            depth += 1
        elif part == ")":
            depth -= 1
    return alternatives


def _runs(items: list[list[str]]) -> list[str]:
    """The stretches of plain characters."""
    runs = [""]
    for part, *_ in items:
        if _makes_optional(part):
            runs[-1:] = [runs[-1][:-1], ""]
        elif part.isascii() and re.fullmatch(r"[^.^$+()\\\[]|\\\W", part):
            runs[-1] += part[-1].lower()
        else:
            runs.append("")
    return runs


def _required_groups(items: list[list[str]]) -> Iterator[list[str]]:
    """What is inside each group that cannot be left out."""
    for item, following in pairwise([*items, ["$"]]):
        if item[0] != "(" or _makes_optional(following[0]):
            continue
        if item[1:3] == ["?", ":"]:
            yield item[3:-1]
        elif item[1:2] != ["?"]:
            yield item[1:-1]


def _makes_optional(part: str) -> bool:
    return part in ("?", "*") or part.startswith("{")
