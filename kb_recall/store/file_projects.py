"""A file belongs to its own project, so a note that is saved from a folder above goes where its files are."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.store.anchor import Anchor
from kb_recall.store.home import Home
from kb_recall.store.project import Project
from kb_recall.store.registry import find_project, registered_around

MOST_FILES = 200


class PlacedFiles(NamedTuple):
    project: Project
    files: list[str]  # those that were given from the folder above are now absolute


def place(home: Home, cwd: str, files: Sequence[str], project_name: str = "") -> PlacedFiles | None:
    """None if `cwd` is in a project, or no file leads from it into one. If one is named, only that counts."""
    if registered_around(home, cwd) or len(files) > MOST_FILES:
        return None
    projects = {}
    placed = []
    for typed in files:
        anchor = Anchor.parse(typed)
        path = os.path.normpath(os.path.join(cwd, anchor.path))
        project = find_project(home, path) if "\0" not in path else None
        if project and project_name.lower() in ("", project.name.lower(), project.root.lower()):
            projects[project.name] = project
            placed.append(str(anchor._replace(path=path)))
        else:
            placed.append(typed)
    if len(projects) > 1:
        raise RefusedError(f"The files are in several projects: {', '.join(projects)}. Save a note for each.")
    if not projects:
        return None
    [project] = projects.values()
    return PlacedFiles(project, placed)
