"""The hook knows which conversation is calling a tool, and where it stands; the server does not. This passes it on."""

import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from kb_recall.delivery.conversation import checksum
from kb_recall.store.home import Home, read_small
from kb_recall.store.project import Project

_TELLING_ARGUMENTS = ("content", "description", "id", "name", "query", "slug", "value", "project", "max_chars")
SAME_REPLY_SECONDS = 1


class Caller(NamedTuple):
    cwd: str
    session: str = ""
    agent: str = ""  # a subagent's id
    call: str = ""  # the call's id, if the host gives it to the server too
    will_ask: bool = False  # the host puts a confirming call to the person
    starts_server_elsewhere: bool = False  # so the server's own folder says nothing
    ci_variables: dict[str, str] | None = None  # as the hook saw them; None if no hook announced the call

    def view_of(self, project: Project) -> Project:
        """Makes `project` answer as it does for this caller's hook."""
        project.session = self.session
        project.agent = self.agent
        if self.ci_variables is not None:
            project.ci_variables = self.ci_variables
        return project


class Announcement(NamedTuple):
    """One file, left by the hook before a call. The call may then be denied, and never come."""

    path: str
    caller: Caller
    request: str
    age: float

    @classmethod
    def read(cls, path: str) -> "Announcement":
        content = json.loads(read_small(path))
        return cls(path, Caller(**content["caller"]), content["request"], age=abs(time.time() - content["time"]))

    def remove(self) -> None:
        with suppress(OSError):
            os.unlink(self.path)


def announce(home: Home, tool: str, arguments: Mapping[str, object], caller: Caller) -> None:
    request = request_of(tool, arguments)
    if not caller.call:
        _remove_earlier_tries(home, request, caller)
    os.makedirs(home.cache("calls"), exist_ok=True)
    with open(home.cache("calls", f"{os.urandom(8).hex()}.json"), "wb") as file:
        file.write(json.dumps({"caller": caller._asdict(), "request": request, "time": time.time()}).encode())


def _remove_earlier_tries(home: Home, request: str, caller: Caller) -> None:
    for earlier in announcements(home):
        is_twin = earlier.age < SAME_REPLY_SECONDS and earlier.caller.cwd == caller.cwd
        if earlier.caller.session == caller.session and earlier.request == request and not is_twin:
            earlier.remove()


def withdraw(home: Home, session: str) -> None:
    """The person has spoken, so the calls that this conversation announced and did not make were denied."""
    for announcement in announcements(home):
        if announcement.caller.session == session:
            announcement.remove()


def announcements(home: Home) -> list[Announcement]:
    """Newest first."""
    try:
        names = os.listdir(home.cache("calls"))
    except OSError:
        return []
    found = []
    for name in names:
        if name.endswith(".json"):
            with suppress(ValueError, TypeError, KeyError):  # still being written, or just taken by another server
                found.append(Announcement.read(home.cache("calls", name)))
    return sorted(found, key=lambda announcement: announcement.age)


def request_of(tool: str, arguments: Mapping[str, object]) -> str:
    """The same for the hook and the server, though hosts add arguments of their own and the server fills in others."""
    return checksum(repr([tool, *(str(arguments.get(name) or "") for name in _TELLING_ARGUMENTS)]))
