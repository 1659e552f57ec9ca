"""Who is making a tool call: which of the hook's announcements, if any, is about this very call."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import NamedTuple

from kb_recall.delivery import calls
from kb_recall.delivery.calls import Announcement, Caller
from kb_recall.errors import RefusedError
from kb_recall.hosts.payload import text
from kb_recall.store.home import Home
from kb_recall.store.registry import find_project

DIALOG_SECONDS = 300  # a call may have waited for the person's yes


class CallerPlace(NamedTuple):
    """Both are empty outside any project."""

    project: str
    worktree: str


def find_caller(home: Home, tool: str, arguments: Mapping[str, object], meta: Mapping[str, object]) -> Caller:
    """`meta` is the call's `_meta`. With no announcement, the caller stands where the server was started."""
    call = text(meta, "claudecode/toolUseId") or text(meta, "callId")
    session = text(meta, "sessionId")
    request = calls.request_of(tool, arguments)
    waiting = calls.announcements(home)
    alike = [each for each in waiting if each.request == request and each.age < DIALOG_SECONDS]
    if call or session:
        announcement = _of_call(waiting, call) or _of_session(alike, session)
    else:
        untied = [each for each in alike if not each.caller.call]
        announcement = _likeliest(home, untied, needs_project=arguments.get("project") == "")
    if announcement is None:
        return Caller(os.getcwd(), session)
    announcement.remove()
    return announcement.caller


def _of_call(announcements: list[Announcement], call: str) -> Announcement | None:
    if not call:
        return None
    return next((each for each in announcements if each.caller.call == call), None)


def _of_session(announcements: list[Announcement], session: str) -> Announcement | None:
    if not session:
        return None
    return next((each for each in announcements if each.caller.session == session), None)


def _likeliest(home: Home, alike: list[Announcement], *, needs_project: bool) -> Announcement | None:
    """Only the arguments tie these to the call, so none may lead out of the server's own project."""
    if not alike:
        return None
    own = _place(home, os.getcwd())
    if needs_project and all(_has_moved_away(home, own, each.caller) for each in _newest(alike)):
        raise RefusedError("It is unclear which project this is for. Call again with project set to its full path.")
    candidates = _newest([each for each in alike if _may_use_this_server(home, own, each.caller)])
    if not candidates:
        return None
    places = [_place(home, each.caller.cwd) for each in candidates]
    if own.project and own in places:
        return candidates[places.index(own)]
    if len(set(places)) == 1:
        return candidates[0]
    for each in candidates:
        each.remove()
    raise RefusedError("Another conversation made the same call at the same time. Nothing was done; call again.")


def _may_use_this_server(home: Home, own: CallerPlace, caller: Caller) -> bool:
    if own.project:
        return _place(home, caller.cwd).project == own.project
    return caller.starts_server_elsewhere


def _newest(announcements: list[Announcement]) -> list[Announcement]:
    """A call follows its announcement closely, so one that is clearly older than another was most likely denied."""
    return [each for each in announcements if each.age - announcements[0].age < calls.SAME_REPLY_SECONDS]


def _has_moved_away(home: Home, own: CallerPlace, caller: Caller) -> bool:
    """An agent keeps its server when it changes folder, and an editor has one for all the projects of a window."""
    theirs = _place(home, caller.cwd)
    if not own.project or theirs.project == own.project:
        return False
    is_another_root_of_an_editor = caller.starts_server_elsewhere and not theirs.project
    return not is_another_root_of_an_editor


def _place(home: Home, folder: str) -> CallerPlace:
    project = find_project(home, folder)
    if project is None:
        return CallerPlace("", "")
    return CallerPlace(project.name, project.root)
