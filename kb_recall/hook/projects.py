"""The project that an event is in, and the others that its tool call reaches into."""

import os

from kb_recall import shell
from kb_recall.hosts.event import Action, Event
from kb_recall.store.home import Home
from kb_recall.store.project import Project
from kb_recall.store.registry import find_project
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


def _reached(home: Home, event: Event) -> dict[str, Project]:
    places = [event.call_folder, *(os.path.join(event.call_folder, path) for path in event.call.paths)]
    if event.call.action is Action.COMMAND:
        places += shell.folders_entered(event.call.command, event.call_folder)
    places = [place for place in dict.fromkeys(places) if place != event.cwd and "\0" not in place]
    found = (find_project(home, place) for place in places[:MOST_PLACES])
    return {project.name: project for project in found if project}
