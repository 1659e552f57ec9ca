"""Whose name goes on what is written here."""

from __future__ import annotations

from functools import cache

from kb_recall import git
from kb_recall.store import unattended
from kb_recall.store.project import Project

NAMELESS = "agent"


def username(project: Project) -> str:
    chosen = project.home.setting("username") or _git_name(project.root)
    return chosen or unattended.author_in(project.ci_variables) or _login_name()


def forget_git_name() -> None:
    _git_name.cache_clear()


@cache
def _git_name(root: str) -> str:
    return git.ask(root, "config", "user.name")


def _login_name() -> str:
    import getpass  # most people have a name in git

    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # a container may run as a user with no account
        return NAMELESS
