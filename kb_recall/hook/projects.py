"""The project that an event is in, and the others that its tool call reaches into."""

import os

from kb_recall import shell
from kb_recall.delivery.selection import MOST_PATHS, file_names
from kb_recall.hosts.event import Action, Event, EventKind
from kb_recall.shell.glance import Glance
from kb_recall.store.home import Home
from kb_recall.store.project import Project
from kb_recall.store.registry import find_project, registered_around
from kb_recall.store.store_names import store_names

MOST_PLACES = 200


def own_project(home: Home, event: Event) -> Project | None:
    """The one around the agent. After a `cd` out of it, the one it was started in, for a call that reaches back."""
    if project := find_project(home, event.cwd):
        return project
    if not event.launch_folder:
        return None
    launched_in = find_project(home, event.launch_folder)
    if launched_in and launched_in.name in _reached(home, event):
        return launched_in
    return None


def visited_projects(home: Home, event: Event, own: Project | None) -> list[Project]:
    """Those whose guards apply besides its own."""
    if not event.is_about_to_change:
        return []
    others = set(store_names(home).values())
    if own:
        others.discard(own.name)
    if not others:
        return []
    return [project for name, project in _reached(home, event).items() if name in others]


def projects_below(home: Home, event: Event, own: Project | None) -> list[Project]:
    """For an agent that was started in an unregistered folder: those inside it whose files the event is about."""
    if event.is_start or event.is_trial:
        return []
    start = os.path.realpath(event.launch_folder or event.cwd)
    if (own and _is_within(start, own.root)) or registered_around(home, start):
        return []
    places = _places_named(event)
    reached = _projects_at(home, event, places)
    below = {name: project for name, project in reached.items() if _is_within(project.root, start)}
    if len(below) < len(reached):  # the folder may hold symbolic links to projects
        as_named = os.path.normpath(event.launch_folder or event.cwd)
        inside = [place for place in places if _is_within(os.path.normpath(place), as_named)]
        below |= _projects_at(home, event, inside)
    if own:
        below.pop(own.name, None)
    return list(below.values())


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _places_named(event: Event) -> list[str]:
    """With those that are only read or spoken of."""
    if event.kind is EventKind.PROMPT:
        names = file_names(event.prompt.text[: shell.MAX_CHARS].split())[:MOST_PATHS]
        return [os.path.join(event.cwd, name) for name in names]
    named = Glance(event.call.command[: shell.MAX_CHARS]).folders(event.call_folder)
    return [*_places_of_call(event), *sorted(named)]


def _reached(home: Home, event: Event) -> dict[str, Project]:
    places = _places_of_call(event)
    if event.call.action is Action.COMMAND:
        places += shell.folders_entered(event.call.command, event.call_folder)
    return _projects_at(home, event, places)


def _places_of_call(event: Event) -> list[str]:
    return [event.call_folder, *(os.path.join(event.call_folder, path) for path in event.call.paths)]


def _projects_at(home: Home, event: Event, places: list[str]) -> dict[str, Project]:
    places = [place for place in dict.fromkeys(places) if place != event.cwd and "\0" not in place]
    found = (find_project(home, place) for place in places[:MOST_PLACES])
    return {project.name: project for project in found if project}
