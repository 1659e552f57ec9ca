"""Small lasting facts of one person on one machine: notes muted, offers made, news told."""

from __future__ import annotations

import os

from kb_recall.store import files
from kb_recall.store.home import Home, read_small
from kb_recall.store.project import Project


def read(owner: Home | Project, kind: str) -> set[str]:
    return {mark for mark in read_small(owner.state(kind)).split("\n") if mark}


def add(owner: Home | Project, kind: str, mark: str) -> bool:
    """Whether the mark is new."""
    if mark in read(owner, kind):
        return False
    append(owner.state(kind), mark + "\n")
    return True


def remove(owner: Home | Project, kind: str, mark: str) -> None:
    marks = read(owner, kind)
    if mark in marks:
        text = "".join(f"{kept}\n" for kept in sorted(marks - {mark}))
        files.write_bytes(owner.state(kind), text.encode())


def append(path: str, text: str) -> int:
    """Add to a file in one write, which parallel processes cannot interleave. Returns the file's size."""
    folder = os.path.dirname(path)
    if not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    with open(path, "ab", buffering=0) as file:
        file.write(text.encode(errors="replace"))
        return file.tell()
