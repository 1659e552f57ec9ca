"""A hook's process: read one payload, print one reply, and exit 0 within a second, whatever happens."""

from __future__ import annotations

import _thread
import os
import sys
import time

from kb_recall.hook.outlet import Outlet

DEADLINE_SECONDS = 0.85
MAX_PAYLOAD_BYTES = 32_000_000


def run(host_name: str = "", event_name: str = "") -> None:
    if os.environ.get("RECALL_DISABLE", "").lower() not in ("", "0", "false"):
        return
    outlet = Outlet()
    _thread.start_new_thread(_end_at_deadline, (outlet, _thread.get_ident()))
    try:
        _answer(host_name, event_name, outlet)
    except BaseException as error:
        _end(outlet, f"a hook gave up: {_describe(error)}")
    else:
        _end(outlet)


def _end_at_deadline(outlet: Outlet, working_thread: int) -> None:
    time.sleep(DEADLINE_SECONDS)
    code = sys._current_frames()[working_thread].f_code
    place = f"{os.path.basename(code.co_filename)}:{code.co_name}"
    _end(outlet, f"a hook ran out of time in {place}; a held lock, a slow disk or git can cause that")


def _end(outlet: Outlet, fault: str = "") -> None:
    try:
        outlet.close()
        if fault:
            from kb_recall.store.home import Home
            from kb_recall.store.usage import log_fault

            log_fault(Home.from_environment(), fault)
    finally:
        os._exit(0)  # skips the interpreter's clean-up, which takes longer than our work


def _answer(host_name: str, event_name: str, outlet: Outlet) -> None:
    from kb_recall import hosts, json_text
    from kb_recall.errors import RefusedError
    from kb_recall.hook import projects
    from kb_recall.hosts.protocol import PROMPT, RECALL, START, SUBAGENT
    from kb_recall.store.home import Home
    from kb_recall.store.project import registered_around

    if host_name not in hosts.NAMES:
        raise RefusedError(f"its command must name one of {', '.join(hosts.NAMES)}. Run `recall setup` again.")
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES).decode(errors="replace").removeprefix("\ufeff")
    try:
        payload = json_text.loads(data)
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
        from kb_recall.hook import answering

        answering.answer(project, visited, host, event, outlet)
    elif event.kind == START and not event.is_trial and (displaced := registered_around(home, event.cwd)):
        from kb_recall.hook import answering

        answering.tell_of_displacement(displaced, host, event, outlet)


def _describe(error: BaseException) -> str:
    """An unexpected error's own message may quote a prompt or a note, so only its type and place are kept."""
    from kb_recall.errors import RefusedError

    if isinstance(error, RefusedError | OSError) or type(error).__module__ == "apsw":
        return str(error)
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {os.path.basename(frame.filename)}:{frame.lineno}"
