"""From a host's payload to the code that answers it. Both routes come through here."""

import os

from kb_recall import hosts, json_text
from kb_recall.errors import RefusedError
from kb_recall.hook import answering, projects
from kb_recall.hook.outlet import Outlet
from kb_recall.hosts.protocol import PROMPT, RECALL, START, SUBAGENT
from kb_recall.store.home import Home
from kb_recall.store.project import registered_around


def answer(host_name: str, event_name: str, data: bytes, outlet: Outlet) -> None:
    if host_name not in hosts.NAMES:
        raise RefusedError(f"its command must name one of {', '.join(hosts.NAMES)}. Run `recall setup` again.")
    try:
        payload = json_text.loads(data.decode(errors="replace").removeprefix("\ufeff"))
    except ValueError:
        raise RefusedError("its input was empty, over 32 MB or not JSON.") from None
    host = hosts.sender(host_name, payload) if isinstance(payload, dict) else None
    if host is None or (event := host.read(payload, event_name, os.environ)) is None:
        return
    event.cwd = event.cwd or os.getcwd()
    event.is_trial = hosts.TRIAL in payload
    home = Home.from_environment()
    if event.action == RECALL:
        from kb_recall.hook import own_tools

        own_tools.answer(home, host, event, outlet)
        return
    project = projects.own_project(home, event)
    visited = projects.visited_projects(home, event, project)
    is_of_interest = event.action or event.kind in (START, SUBAGENT, PROMPT)
    if is_of_interest and (project or visited):
        answering.answer(project, visited, host, event, outlet)
    elif event.kind == START and not event.is_trial and (displaced := registered_around(home, event.cwd)):
        answering.tell_of_displacement(displaced, host, event, outlet)
