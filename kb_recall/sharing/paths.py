"""Kinds of path in a KB's repository, which may hold other things besides KBs."""

from __future__ import annotations

import os
import posixpath

from kb_recall.store.project import FEATURE_LIST, PRIVATE_KBS, is_journal, is_readme

MANIFEST, IGNORE_RULES = "kb.json", ".gitignore"


def _parts(path: str) -> list[str]:
    """As Windows and macOS read them too."""
    return [part.rstrip(". ") for part in path.lower().split("/")]


def is_personal(path: str) -> bool:
    return _parts(path)[0] in PRIVATE_KBS


def stays_local(path: str) -> bool:
    """Never committed, and never written by a pull."""
    is_old_session_file = "/" not in path and path.endswith("session-state")
    return is_personal(path) or path == FEATURE_LIST or is_old_session_file


def is_safe(path: str) -> bool:
    """Whether every system takes the path for an ordinary file inside the folder."""
    if "\\" in path or os.path.splitdrive(path)[0]:
        return False
    return {"", ".git", "git~1"}.isdisjoint(_parts(path))


def is_mergeable(path: str) -> bool:
    return path == MANIFEST or posixpath.basename(path) == IGNORE_RULES or path.lower().endswith(".md")


def is_kb_journal(path: str) -> bool:
    return _is_in_kb(path) and is_journal(posixpath.basename(path))


def is_kb_readme(path: str) -> bool:
    return _is_in_kb(path) and is_readme(posixpath.basename(path))


def is_ours(path: str) -> bool:
    """Whether recall itself writes such a file."""
    return path in (MANIFEST, IGNORE_RULES) or is_kb_journal(path) or is_kb_readme(path)


def slug_of(path: str) -> str:
    return posixpath.dirname(path)


def _is_in_kb(path: str) -> bool:
    return path.count("/") == 1 and not path.startswith(".")
