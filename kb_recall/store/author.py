"""Whose name goes on what is written here."""

from __future__ import annotations

from functools import cache

from kb_recall import git
from kb_recall.store.project import Project


def username(project: Project) -> str:
    return project.home.setting("username") or _git_name(project.root) or "unknown"


def forget_git_name() -> None:
    _git_name.cache_clear()


@cache
def _git_name(root: str) -> str:
    return git.ask(root, "config", "user.name")
