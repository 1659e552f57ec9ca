"""Dates from git, for items that state none."""

from __future__ import annotations

import os
from collections import Counter
from typing import NamedTuple

from kb_recall import git
from kb_recall.importers import origin
from kb_recall.importers.item import SourceItem

_GIT_SECONDS = 15
_COMMIT_MARK = "@"


class _FileDays(NamedTuple):
    added: str
    changed: str  # empty if it has been edited since its last commit


def dated(items: list[SourceItem], paths: dict[str, str], root: str) -> list[SourceItem]:
    """A record is of the day its file was added. A part of a list may be as new as the file's last change."""
    root = os.path.realpath(root)
    undated = {item.source for item in items if not item.date}
    real_paths = {source: os.path.realpath(paths[source]) for source in undated}
    names = {
        source: os.path.relpath(path, root).replace(os.sep, "/")
        for source, path in real_paths.items()
        if origin.is_inside(path, root)
    }
    if not names:
        return items
    days_by_name = _days_of_files(root, sorted({name.partition("/")[0] for name in names.values()}))
    items_in = Counter(item.source for item in items)
    result = []
    for item in items:
        days = days_by_name.get(names.get(item.source, ""))
        if days and not item.date:
            is_the_whole_file = bool(item.key) and items_in[item.source] == 1
            item = item._replace(date=days.added if is_the_whole_file else days.changed)
        result.append(item)
    return result


def _days_of_files(root: str, tops: list[str]) -> dict[str, _FileDays]:
    """By name, of all that is under `tops`. A file that moved within those keeps its days."""
    try:
        fields = iter(_log(root, tops))
        edited = _ask(root, "diff", "--name-only", "-z", "--relative", "--no-renames", "HEAD", "--", *tops)
    except git.GitError:
        return {}
    days: dict[str, _FileDays] = {}
    day = ""
    for field in fields:
        status = field.strip()
        if status.startswith(_COMMIT_MARK):
            day = status.removeprefix(_COMMIT_MARK)
        elif status == "D":
            days.pop(next(fields), None)
        elif status.startswith("R"):
            before = days.pop(next(fields), _FileDays(day, day))
            days[next(fields)] = before if status == "R100" else before._replace(changed=day)
        elif status:
            name = next(fields)
            days[name] = days.get(name, _FileDays(day, day))._replace(changed=day)
    for name in days.keys() & edited:
        days[name] = days[name]._replace(changed="")
    return days


def _log(root: str, tops: list[str]) -> list[str]:
    """Oldest first: each commit's day, and then a status and one or two names for each of its files."""
    options = ["--reverse", "--topo-order", "--root", "--name-status", "-z", "--relative", "--no-show-signature"]
    options.append(f"--format={_COMMIT_MARK}%as")
    try:
        return _ask(root, "log", *options, "-M", "--", *tops)
    except git.GitFailedError:  # a partial clone lacks the old texts, and can tell only a move with no edit
        return _ask(root, "log", *options, "-M100%", "--", *tops)


def _ask(root: str, *arguments: str) -> list[str]:
    literally = {"GIT_LITERAL_PATHSPECS": "1"}
    output = git.run_bytes(root, *arguments, env=literally, settings=["log.follow=false"], timeout=_GIT_SECONDS)
    return os.fsdecode(output).split("\0")
