"""What each commit did to which files, read from git in one go."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property
from time import gmtime, strftime
from typing import NamedTuple

from kb_recall.store.path_set import PathSet

RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--relative")
LOG = ("log", "--format=%x01%H %ct %an", "--date-order", "--root", "--no-show-signature", *RAW)
_RAW_ENTRY = r":\d+ \d+ \w+ (\w+) (\w+)\0([^\0]+)\0"
_COMMIT_OR_ENTRY = re.compile(rf"\x01(\w+) (\d+) ([^\0\n]*)|{_RAW_ENTRY}")
_SHORTEST_ID = 7


class _Commit(NamedTuple):
    id: str
    seconds: int  # since 1970
    author: str

    def is_since(self, time: str) -> bool:
        """`time` is in UTC, as a journal writes it."""
        return strftime("%Y-%m-%dT%H:%M:%SZ", gmtime(self.seconds)) >= time


class FileEvent(NamedTuple):
    """What one commit did to one file."""

    age: int  # the commit's place in the log: 0 for the newest
    blob: str  # empty if it removed the file
    is_addition: bool


class CommitLog:
    def __init__(self, output: str) -> None:
        """`output` is git's answer to `LOG`."""
        self.commits: list[_Commit] = []  # newest first
        self._events: dict[str, list[FileEvent]] = defaultdict(list)
        for commit, seconds, author, blob, status, path in _COMMIT_OR_ENTRY.findall(output):
            if commit:
                self.commits.append(_Commit(commit, int(seconds), author))
                continue
            self._events[path].append(FileEvent(len(self.commits) - 1, "" if status == "D" else blob, status == "A"))

    def events(self, path: str) -> list[FileEvent]:
        """Newest first."""
        return self._events.get(path, [])

    def events_since(self, path: str, commit: str, time: str) -> list[FileEvent]:
        """If a squash or rebase has dropped the commit, the time decides."""
        age = self.age_of(commit)
        if age is None:
            return [event for event in self.events(path) if self.commits[event.age].is_since(time)]
        return [event for event in self.events(path) if event.age < age]

    def writes(self, path: str) -> list[FileEvent]:
        return [event for event in self.events(path) if event.blob]

    def removal(self, path: str) -> FileEvent | None:
        """The last one."""
        return next((event for event in self.events(path) if not event.blob), None)

    def age_of(self, commit: str) -> int | None:
        """None unless the commit, whose id may be shortened, is in the log."""
        ages = self._ages_by_short_id.get(commit[:_SHORTEST_ID], [])
        return next((age for age in ages if self.commits[age].id.startswith(commit)), None)

    def author_of(self, commit: str) -> str:
        """Empty unless the commit is in the log."""
        age = self.age_of(commit)
        return "" if age is None else self.commits[age].author

    @cached_property
    def paths(self) -> PathSet:
        """All that there ever were."""
        return PathSet(self._events)

    @cached_property
    def _ages_by_short_id(self) -> dict[str, list[int]]:
        ages = defaultdict(list)
        for age, commit in enumerate(self.commits):
            ages[commit.id[:_SHORTEST_ID]].append(age)
        return ages


def blobs_written(diff: str) -> dict[str, str]:
    """By path, from git's answer to a diff with the `RAW` options. A file that was removed has an empty blob."""
    return {path: "" if status == "D" else blob for blob, status, path in re.findall(_RAW_ENTRY, diff)}
