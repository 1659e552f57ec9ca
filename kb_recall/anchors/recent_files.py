"""The files that code may have moved to. Only those written since it was last seen are read, and each only once."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from kb_recall.anchors.history import ProjectHistory
from kb_recall.anchors.languages import family_of
from kb_recall.anchors.source import Source
from kb_recall.anchors.tokens import HASH_DIGITS

UNCOMMITTED = -1  # as an age: newer than any commit
_MOST_CANDIDATES = 100  # for one anchor, so that many alike files do not multiply the time
_MOST_COMPARED = 10  # line by line
_WORD = re.compile(r"\w+")


class _Dated(NamedTuple):
    age: int  # of a commit in the log
    path: str


class RecentFiles:
    """A `horizon` is an age. Only what is newer than that commit counts."""

    def __init__(self, history: ProjectHistory) -> None:
        self._history = history
        self._worktree = history.worktree
        self._files_by_word: dict[str, dict[str, list[_Dated]]] = {}  # by family, then word
        self._unread: dict[str, list[_Dated]] = {}  # by family, the oldest first

    def defining(self, word: str, like: str, horizon: int) -> list[Source]:
        """The files in the language of `like` that define a symbol with this word as its own name, newest first."""
        family = family_of(like)
        self._read_up_to(horizon, family)
        without_signs = next(iter(_WORD.findall(word)), "")  # as in Ruby's `empty?`
        having = self._files_by_word[family].get(without_signs, [])
        sources = (self._worktree.source(path) for _, path in having[: _newer_than(horizon, having)])
        defining = (source for source in sources if source and word in source.symbols_by_last_part)
        return list(islice(defining, _MOST_CANDIDATES))

    def _read_up_to(self, horizon: int, family: str) -> None:
        if family not in self._unread:
            self._unread[family] = sorted(map(self._last_written, self._by_family[family]), reverse=True)
            self._files_by_word[family] = defaultdict(list)
        unread = self._unread[family]
        while unread and unread[-1].age < horizon:
            file = unread.pop()
            if source := self._worktree.read(file.path):
                for word in set(_WORD.findall(source.text)):
                    self._files_by_word[family][word].append(file)

    def copies(self, blobs: set[str], like: str, horizon: int) -> list[Source]:
        """The new files with one of these contents."""
        paths = []
        for blob in sorted(blobs):
            additions = self._additions_by_blob.get((family_of(like), blob), [])
            count = min(_newer_than(horizon, additions), _MOST_CANDIDATES)
            paths += [file.path for file in additions[:count]]
        return self._sources(paths)

    def likeliest_successors(self, path: str, removed_at: int, horizon: int) -> list[Source]:
        """Of the new files that came at about the time when `path` went, those with the most similar names."""
        from rapidfuzz import fuzz, process

        namesakes = _nearest(self._additions_by_name.get(posixpath.basename(path), []), removed_at, horizon)
        others = _nearest(self._additions_by_family.get(family_of(path), []), removed_at, horizon)
        likeliest = [
            match
            for paths in (namesakes, others)
            for match, _, _ in process.extract(path, paths, scorer=fuzz.ratio, limit=_MOST_COMPARED)
        ]
        return self._sources(list(dict.fromkeys(likeliest)))

    def _sources(self, paths: list[str]) -> list[Source]:
        return [source for path in paths if (source := self._worktree.source(path))]

    def _added(self, path: str) -> _Dated:
        events = self._history.log.events(path)
        if not events or not events[0].blob:
            return _Dated(UNCOMMITTED, path)
        return _Dated(next((event.age for event in events if event.is_addition), events[-1].age), path)

    def _last_written(self, path: str) -> _Dated:
        events = self._history.log.events(path)
        if not events or not events[0].blob or path in self._edited:
            return _Dated(UNCOMMITTED, path)
        return _Dated(events[0].age, path)

    @cached_property
    def _edited(self) -> set[str]:
        if not self._history.head:
            return set()
        return self._history.changed_since(self._history.head)

    @cached_property
    def _by_family(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._worktree.paths:
            paths[family_of(path)].append(path)
        return paths

    @cached_property
    def _additions_by_blob(self) -> dict[tuple[str, str], list[_Dated]]:
        """By family and blob."""
        by_blob = defaultdict(list)
        for family, additions in self._additions_by_family.items():
            for file in additions:
                by_blob[family, self._blob_of(file.path)].append(file)
        return by_blob

    def _blob_of(self, path: str) -> str:
        if self._last_written(path).age != UNCOMMITTED:
            return self._history.log.events(path)[0].blob[:HASH_DIGITS]
        source = self._worktree.read(path)
        return source.blob if source else ""

    @cached_property
    def _additions_by_family(self) -> dict[str, list[_Dated]]:
        return {family: sorted(map(self._added, paths)) for family, paths in self._by_family.items()}

    @cached_property
    def _additions_by_name(self) -> dict[str, list[_Dated]]:
        by_name = defaultdict(list)
        for additions in self._additions_by_family.values():
            for file in additions:
                by_name[file.path.rpartition("/")[2]].append(file)
        return by_name


def _newer_than(age: int, files: list[_Dated]) -> int:
    """How many are. They are sorted."""
    return bisect_left(files, _Dated(age, ""))


def _nearest(additions: list[_Dated], age: int, horizon: int) -> list[str]:
    """On either side of that age."""
    within_horizon = _newer_than(horizon, additions)
    middle = min(_newer_than(age, additions), within_horizon)
    start = max(middle - _MOST_CANDIDATES, 0)
    end = min(middle + _MOST_CANDIDATES, within_horizon)
    return [file.path for file in additions[start:end]]
