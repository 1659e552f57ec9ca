"""The checkouts whose code has changed since their anchors were last checked. One background job serves them all."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator

from kb_recall.store import files
from kb_recall.store.home import read_small
from kb_recall.store.project import Project

_FOLDER = "to-check"


def checkout_key(project: Project) -> str:
    return f"{zlib.crc32(os.fsencode(project.root)):08x}"


def add(project: Project) -> None:
    files.write_bytes(project.cache(_FOLDER, checkout_key(project)), os.fsencode(project.root), durable=False)


def take_all(project: Project) -> Iterator[Project]:
    """The project as each such checkout sees it, beginning with its own. A request is removed before it is served."""
    folder = project.cache(_FOLDER)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    roots = [project.root]
    for name in filter(str.isalnum, names):  # the others are still being written
        path = os.path.join(folder, name)
        roots.append(read_small(path))
        os.unlink(path)
    for root in dict.fromkeys(roots):
        if os.path.isdir(root):
            yield Project(project.home, project.name, project.path, root)
