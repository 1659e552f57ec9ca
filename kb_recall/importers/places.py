"""Telling one source from another of the same name, and finding its file again."""

from __future__ import annotations

import os
from typing import NamedTuple

from kb_recall.importers import origin
from kb_recall.importers.source_document import comparable
from kb_recall.index.provenance import AUTO_MEMORY_PREFIX
from kb_recall.store import memo
from kb_recall.store.project import GLOBAL_KB, Project

_ELSEWHERE = "?"  # the root of a source that this import cannot find


class SourceFile(NamedTuple):
    name: str  # as notes cite it
    root: str = ""  # as in `Provenance`


class Places:
    """Of one import. `read` has the path of each file that it read, by name."""

    def __init__(self, project: Project, asked: str, read: dict[str, str]) -> None:
        self._project = project
        self._asked = os.path.abspath(asked)
        self._folder = self._asked if os.path.isdir(self._asked) else os.path.dirname(self._asked)
        self.root = origin.root_of(self._folder, os.path.expanduser("~"), project)
        self._root_key = self._key(self.root)
        self._folder_key = self._key(self._folder)
        self.read = {name: self._source_at(path, name) for name, path in read.items()}
        self._paths = {self.read[name]: path for name, path in read.items()}

    def _key(self, folder: str) -> str:
        """A hash, since notes are shared. Every worktree of the project is the same folder."""
        if self._project.relative("file", folder) == "file":
            return ""
        return memo.file_name(os.path.realpath(folder).removeprefix(os.path.expanduser("~")))

    def _source_at(self, path: str, name: str) -> SourceFile:
        if os.path.normpath(os.path.join(self.root, name)) == path:
            return SourceFile(name, self._root_key)
        return SourceFile(name, self._key(os.path.dirname(path)))

    def source_of_unmarked(self, name: str, slug: str) -> SourceFile:
        """Release 1.0 kept only the name. The project's own file is the likeliest to have been meant."""
        if name.startswith(AUTO_MEMORY_PREFIX):
            is_memory_folder = origin.AUTO_MEMORY.search(comparable(os.path.join(self._folder, "a.md")))
            return self.read.get(name) or SourceFile(name, self._folder_key if is_memory_folder else _ELSEWHERE)
        was_read = self.read.get(name)
        if slug == GLOBAL_KB:
            return was_read if was_read and was_read.root else SourceFile(name, _ELSEWHERE)
        if was_read and not os.path.lexists(os.path.join(self._project.root, name)):
            return was_read
        return SourceFile(name)

    def path_of(self, source: SourceFile) -> str:
        """Empty if it is from somewhere else."""
        if source in self._paths:
            return self._paths[source]
        if source.root == self._root_key and not source.name.startswith(AUTO_MEMORY_PREFIX):
            return os.path.normpath(os.path.join(self.root, source.name))
        if source.root == self._folder_key:
            return os.path.join(self._folder, os.path.basename(source.name))
        return ""

    def was_read(self, source: SourceFile) -> bool:
        return source in self._paths

    def is_gone(self, source: SourceFile) -> bool:
        path = self.path_of(source)
        return bool(path) and not os.path.exists(path)

    def was_asked_for(self, source: SourceFile) -> bool:
        path = self.path_of(source)
        return path == self._asked or origin.is_inside(path, self._asked)
