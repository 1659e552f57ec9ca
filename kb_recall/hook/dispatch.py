"""From a host's payload to the code that answers it. Both routes come through here."""

import os

from kb_recall import hosts
from kb_recall.errors import RefusedError
from kb_recall.hook import answering, projects
from kb_recall.hook.outlet import Outlet
from kb_recall.hosts.event import Action, Event, EventKind
from kb_recall.hosts.protocol import Host
from kb_recall.hosts.results import with_hidden_failure
from kb_recall.store import outside_json
from kb_recall.store.home import Home
from kb_recall.store.registry import registered_around


def answer(host_name: str, event_name: str, data: bytes, outlet: Outlet) -> None:
    if hosts.are_hooks_disabled(os.environ):
        return
    if host_name not in hosts.NAMES:
        raise RefusedError(f"its command must name one of {', '.join(hosts.NAMES)}. Run `recall setup` again.")
    try:
        payload = outside_json.parse(data.decode(errors="replace").removeprefix("\ufeff"))
    except ValueError:
        raise RefusedError("its input was empty, over 32 MB or not JSON.") from None
    if not isinstance(payload, dict):
        return
    host = hosts.sender(host_name, payload, os.environ)
    if host is None:
        return
    event = host.read(payload, event_name, os.environ)
    if event is None:
        return
    event = event._replace(cwd=event.cwd or os.getcwd(), is_trial=hosts.TRIAL in payload)
    event = with_hidden_failure(event)
    if host.needs_no_answer(event):
        return
    event = event._replace(prompt=event.prompt.as_typed())
    _answer_event(Home.from_environment(), host, event, outlet)


def _answer_event(home: Home, host: Host, event: Event, outlet: Outlet) -> None:
    if event.call.action is Action.RECALL:
        if event.kind is EventKind.BEFORE_TOOL:
            from kb_recall.hook import own_tools  # it plans changes, which no other event should pay for

            own_tools.answer(home, host, event, outlet)
        return
    is_about_a_tool = not event.is_start and event.kind is not EventKind.PROMPT
    if is_about_a_tool and event.call.action is Action.OTHER:
        return
    project = projects.own_project(home, event)
    for visited in projects.visited_projects(home, event, project):
        answering.guard_visited(visited, host, event, outlet)
        if outlet.has_printed:
            return
    below = projects.projects_below(home, event, project)
    if project:
        answering.answer_in(project, host, event, outlet, below)
    elif below:
        answering.answer_above(below, host, event, outlet)
    elif event.kind is EventKind.START and not event.is_trial:
        _explain_silence(home, host, event, outlet)


def _explain_silence(home: Home, host: Host, event: Event, outlet: Outlet) -> None:
    """To the person, where they may expect notes."""
    from kb_recall.hook import invitation, moved_checkout

    if displaced := registered_around(home, event.cwd):
        answering.tell_of_displacement(displaced, host, event, outlet)
    elif move := moved_checkout.possible_move(home, event.cwd):
        moved_checkout.tell(move, host, event, outlet)
    else:
        invitation.invite(home, host, event, outlet)
