"""The project's files as they are now. Each is read at most once."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice

from kb_recall import git
from kb_recall.anchors.languages import family_of
from kb_recall.anchors.source import MAX_TEXT_BYTES, Source, digest
from kb_recall.store.anchor import Anchor

MAX_FILES_WITHOUT_GIT = 50_000
_DEPENDENCY_FOLDERS = {"node_modules", "__pycache__", "site-packages", "venv"}


class Worktree:
    def __init__(self, root: str) -> None:
        self.root = root
        self._sources: dict[str, Source | None] = {}
        self._relatives: dict[str, list[Source]] = {}

    def source(self, path: str) -> Source | None:
        if path not in self._sources:
            self._sources[path] = Source.read(self.root, path)
        return self._sources[path]

    def relatives(self, path: str) -> list[Source]:
        """The files that code from `path` could have moved to."""
        family = family_of(path)
        if family not in self._relatives:
            paths = (each for each, stat in self.files.items() if stat.st_size <= MAX_TEXT_BYTES)
            sources = (self.source(each) for each in paths if family_of(each) == family)
            self._relatives[family] = [source for source in sources if source]
        return [source for source in self._relatives[family] if source.path != path]

    def has_folder_or_match(self, anchor: Anchor) -> bool:
        with suppress(ValueError):
            if (real := anchor.file_in(self.root)) and os.path.isdir(real):
                return True
        return anchor.may_be_glob and any_under(anchor, list(self.files))

    @cached_property
    def files(self) -> dict[str, os.stat_result]:
        listed = git.ask(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", timeout=30)
        files = {}
        for path in listed.split("\0")[:-1] or islice(self._walk(), MAX_FILES_WITHOUT_GIT):
            with suppress(OSError):
                files[path] = os.lstat(os.path.join(self.root, path))
        return files

    @cached_property
    def stamp(self) -> str:
        """Differs once any file is added, removed or written."""
        return digest(
            f"{path} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}" for path, stat in self.files.items()
        )

    def _walk(self) -> Iterator[str]:
        for folder, folders, names in os.walk(self.root):
            folders[:] = sorted(name for name in folders if name[0] != "." and name not in _DEPENDENCY_FOLDERS)
            for name in sorted(names):
                yield os.path.relpath(os.path.join(folder, name), self.root).replace(os.sep, "/")


def any_under(anchor: Anchor, paths: list[str]) -> bool:
    """Whether a folder or a glob covers one of `paths`."""
    if any(path.startswith(f"{anchor.path}/") for path in paths):
        return True
    if not anchor.may_be_glob:
        return False
    import re2

    from kb_recall.store import globs

    try:
        return any(map(re2.compile(globs.to_regex(anchor.path)).search, paths))
    except (ValueError, re2.error):
        return False
