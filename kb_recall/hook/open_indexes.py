"""Opening an index takes longer than most events and tool calls, so a process keeps the last few open."""

import os
from typing import NamedTuple

from kb_recall.index.database import Index
from kb_recall.store.project import Project

MOST_KEPT = 8


class _Kept(NamedTuple):
    opened: Index
    inode: int


_kept: dict[tuple[str, bool], _Kept] = {}  # by path and hurry; the last used comes last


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
    if len(_kept) > MOST_KEPT:
        del _kept[next(iter(_kept))]  # it closes once no caller holds it
    return index


def close_changed() -> None:
    """Before an abrupt exit. Closing folds in the write-ahead log, which every later hook would otherwise read."""
    for kept in _kept.values():
        if kept.opened.db.total_changes():
            kept.opened.close()


def _inode(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except OSError:
        return 0
