"""Where the person last spoke on each piece of work. Hooks write this at each prompt, and it holds none of the words.

A *place* is a feature, a branch that has none, or the trunk. Its file names its latest conversations. A conversation's
*trail* has a line for each prompt, and so tells which stretch of the transcript belongs to which place.
"""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from kb_recall.delivery.conversation import checksum
from kb_recall.hosts.processes import AgentProcess
from kb_recall.store import descent, files, history_files, marks
from kb_recall.store.home import Home, read_small
from kb_recall.store.project import Project

KEPT_OF_EACH_KIND = 3  # conversations for a place: those that a person held, and scripted calls


class LastConversation(NamedTuple):
    id: str
    host: str
    transcript: str
    process: AgentProcess = AgentProcess()
    is_scripted: bool = False  # it is one request, with nobody at the keyboard


class Footprint(NamedTuple):
    place: str
    offset: int  # the transcript's size before the prompt
    time: float
    is_request: bool  # and not a slash command


class Stretch(NamedTuple):
    """Offsets in a transcript."""

    start: int = 0
    last_request: int = 0
    end: int | None = None  # None if nothing else has been asked since
    asked_at: float = 0  # the time of the last request


def place_of_kb(project: Project, slug: str) -> str:
    return _digest(f"{project.name} kb {slug}")


def place_of_branch(project: Project, branch: str) -> str:
    """A renamed branch is the same place, and a new one under an old name is another."""
    if not (branch and project.checkout):
        return _digest(f"{project.name} branch {branch}")
    origin = descent.trail_of(project, project.checkout, branch)
    return _digest(f"{project.name} branch {origin.names[-1]} {origin.made_at}")


def leave(project: Project, conversation: LastConversation, footprint: Footprint) -> None:
    marks.append(_trail_path(project.home, conversation.id), json.dumps(footprint) + "\n")
    if footprint.is_request:
        others = [each for each in latest_at(project, footprint.place) if each.id != conversation.id]
        alike = [each for each in others if each.is_scripted == conversation.is_scripted]
        too_old = alike[KEPT_OF_EACH_KIND - 1 :]
        name_latest(project, footprint.place, [conversation, *(each for each in others if each not in too_old)])


def name_latest(project: Project, place: str, conversations: list[LastConversation]) -> None:
    path = place_path(project, place)
    record = json.dumps(conversations)
    if read_small(path) != record:
        history_files.make_folder(project)
        files.write_bytes(path, record.encode(), durable=False)


def latest_at(project: Project, place: str) -> list[LastConversation]:
    """Newest first."""
    found = []
    with suppress(ValueError, TypeError):
        for conversation, host, transcript, process, is_scripted in json.loads(read_small(place_path(project, place))):
            found.append(LastConversation(conversation, host, transcript, AgentProcess(*process), is_scripted))
    return found


def footprints(home: Home, conversation: str) -> list[Footprint]:
    """Oldest first."""
    found = []
    for line in read_small(_trail_path(home, conversation)).splitlines():
        with suppress(ValueError, TypeError):  # cut off by a crash
            found.append(Footprint(*json.loads(line)))
    return found


def last_stretch(trail: list[Footprint], place: str) -> Stretch | None:
    """From the conversation's last arrival at the place, to the prompt after its last request there."""
    requests = [number for number, each in enumerate(trail) if each.place == place and each.is_request]
    if not requests:
        return None
    last = first = requests[-1]
    while first > 0 and trail[first - 1].place == place:
        first -= 1
    start = trail[first].offset if first else 0
    end = trail[last + 1].offset if last + 1 < len(trail) else None
    return Stretch(start, trail[last].offset, end, trail[last].time)


def place_path(project: Project, place: str) -> str:
    return os.path.join(history_files.folder_of(project), "places", place)


def _trail_path(home: Home, conversation: str) -> str:
    """Not in a project's folder: a conversation may move between projects."""
    return home.cache("conversations", f"trail-{_digest(conversation)}")


def _digest(text: str) -> str:
    """Long enough not to collide, without the time that `hashlib` takes to import."""
    return checksum(text) + checksum(text[::-1])
