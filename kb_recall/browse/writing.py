"""Putting the page on disk."""

from __future__ import annotations

import os
from pathlib import Path

from kb_recall.browse.audience import PageAudience
from kb_recall.changes import applying, known_purges
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.store import files
from kb_recall.store.project import Project


def own_path(project: Project) -> Path:
    """Always the same, so that bookmarks last."""
    return Path(project.page_folder, "index.html")


def chosen_path(typed: str) -> Path:
    path = Path(os.path.realpath(typed))
    is_folder = typed.endswith(("/", os.sep)) or path.is_dir()
    is_device_or_pipe = os.path.exists(typed) and not os.path.isfile(typed)
    if is_folder or is_device_or_pipe:
        raise RefusedError(f"{typed!r} is not a file. Give a file's name, such as public/index.html.")
    return path


def write(index: Index, audience: PageAudience, path: Path, page: bytes) -> None:
    with applying.write_lock(index.project):  # a purge holds it while it clears its traces
        index.refresh()
        if known_purges.ids(index) - audience.purged_ids:
            raise RefusedError("A note was purged while the page was being made. Run the command again.")
        if audience.is_personal:
            _make_private(path)
        files.write_bytes(str(path), page, durable=False)


def _make_private(path: Path) -> None:
    """The new text takes the file's mode before any of it is written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    path.chmod(0o600)
