"""Who is making a tool call: which of the hook's announcements, if any, is about this very call."""

from __future__ import annotations

import os
from collections.abc import Mapping

from kb_recall.delivery import calls
from kb_recall.delivery.calls import Announcement, Caller
from kb_recall.errors import RefusedError
from kb_recall.hosts.payload import text
from kb_recall.store.home import Home
from kb_recall.store.project import find_project

JUST_NOW_SECONDS = 5
DIALOG_SECONDS = 300  # a call may have waited for the person's yes


def find_caller(home: Home, tool: str, arguments: Mapping[str, object], meta: Mapping[str, object]) -> Caller:
    """`meta` is the call's `_meta`. With no announcement, the caller stands where the server was started."""
    call = text(meta, "claudecode/toolUseId") or text(meta, "callId")
    session = text(meta, "sessionId")
    request = calls.request_of(tool, arguments)
    waiting = calls.announcements(home)
    alike = [each for each in waiting if each.request == request and each.age < DIALOG_SECONDS]
    if call or session:
        tied = [each for each in waiting if call and each.caller.call == call]
        tied += [each for each in alike if session and each.caller.session == session]
        announcement = next(iter(tied), None)
    else:
        untied = [each for each in alike if not each.caller.call]
        announcement = _in_own_project(home, untied)
        if announcement is None and arguments.get("project") == "":
            _refuse_if_an_editor_is_elsewhere(home, untied)
    if announcement is None:
        return Caller(os.getcwd(), session)
    announcement.remove()
    return announcement.caller


def _in_own_project(home: Home, alike: list[Announcement]) -> Announcement | None:
    """Only the arguments tie these to the call, so none may lead out of the server's own project."""
    if not alike:
        return None
    project, worktree = _place(home, os.getcwd())
    if project:
        alike = [each for each in alike if _place(home, each.caller.cwd)[0] == project]
    else:
        alike = [each for each in alike if each.caller.starts_server_elsewhere]
    just_now = [each for each in alike if each.age < JUST_NOW_SECONDS]
    candidates = just_now or alike
    by_worktree: dict[str, Announcement] = {}
    for each in candidates:
        by_worktree.setdefault(_place(home, each.caller.cwd)[1], each)
    if project and worktree in by_worktree:
        return by_worktree[worktree]
    if len(by_worktree) > 1:
        for each in candidates:
            each.remove()
        raise RefusedError("Another conversation made the same call at the same time. Nothing was done; call again.")
    return next(iter(by_worktree.values()), None)


def _refuse_if_an_editor_is_elsewhere(home: Home, alike: list[Announcement]) -> None:
    """An editor has one server for all the projects of a window, so the server's own would be a guess too."""
    if any(each.caller.starts_server_elsewhere and find_project(home, each.caller.cwd) for each in alike):
        raise RefusedError("It is unclear which project this is for. Call again with project set to its full path.")


def _place(home: Home, folder: str) -> tuple[str, str]:
    """The project's name and the worktree's root; both empty outside any project."""
    project = find_project(home, folder)
    if project is None:
        return "", ""
    return project.name, project.root
