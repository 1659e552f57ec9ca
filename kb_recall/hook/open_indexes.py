"""Opening an index takes longer than most events and tool calls, so a process keeps its indexes open."""

import os
from typing import NamedTuple

from kb_recall.index.database import Index
from kb_recall.store.project import Project


class _Kept(NamedTuple):
    opened: Index
    inode: int


_kept: dict[tuple[str, bool], _Kept] = {}  # by path and hurry


def index_of(project: Project, *, hurried: bool = False) -> Index:
    """Not yet compared with the files."""
    project.manifest()  # refuses a store of a newer format
    path = project.cache("index.db")
    kept = _kept.pop((path, hurried), None)
    if kept and kept.opened.on_disk and kept.inode == _inode(path):
        index = kept.opened
        index.project = project
        index.complete = True
    else:
        if kept:
            kept.opened.close()
        index = Index(project, hurried=hurried)
    _kept[path, hurried] = _Kept(index, _inode(path))
    return index


def start_watching() -> None:
    """For a process that stays, once it has replied."""
    for kept in _kept.values():
        kept.opened.start_watching()


def close_changed() -> None:
    """Before an abrupt exit. Closing folds in the write-ahead log, which every later hook would otherwise read."""
    for kept in _kept.values():
        if kept.opened.has_written:
            kept.opened.close()


def _inode(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except OSError:
        return 0
