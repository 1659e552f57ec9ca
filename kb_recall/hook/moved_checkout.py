"""Telling the person, once, that an unregistered folder may be a project of theirs that has moved."""

import os
from typing import NamedTuple

from kb_recall.hook.outlet import Outlet
from kb_recall.hosts.event import Event
from kb_recall.hosts.protocol import Host
from kb_recall.hosts.reply import Reply
from kb_recall.safe_text import inert
from kb_recall.store import marks
from kb_recall.store.home import Home
from kb_recall.store.project import Project
from kb_recall.store.store_names import store_names

TOLD = "possible-moves"


class PossibleMove(NamedTuple):
    project: Project
    folder: str  # where it may stand now


def possible_move(home: Home, cwd: str) -> PossibleMove | None:
    gone = [Project(home, name, path) for path, name in store_names(home).items() if not os.path.isdir(path)]
    if not gone:
        return None
    from kb_recall.store import relocation  # it brings git, which a hook rarely needs

    for project in gone:
        if folder := relocation.possible_new_place(project, os.path.realpath(cwd)):
            return PossibleMove(project, folder)
    return None


def tell(move: PossibleMove, host: Host, event: Event, outlet: Outlet) -> None:
    project, folder = move
    if not host.shows_notices or folder in marks.read(project, TOLD):
        return
    notice = (
        f"recall: no notes here. The project {project.name} is no longer in {project.path}, and may have moved here. "
        f"If so, run `recall setup --same-as {project.name}` in {folder}."
    )
    outlet.prepare(host.printed(event, Reply(notice=inert(notice))), lambda: marks.add(project, TOLD, folder))
