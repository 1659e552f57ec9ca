"""A hook's process: read one payload, print one reply, and exit 0 within a second, whatever happens."""

from __future__ import annotations

import _thread
import os
import sys
import time

DEADLINE_SECONDS = 0.85
MAX_PAYLOAD_BYTES = 32_000_000


class Exit:
    """Whichever of the work and the deadline comes first prints and ends the process."""

    def __init__(self) -> None:
        self._once = _thread.allocate_lock()
        self.fallback = ""  # printed if the work fails or runs late

    def now(self, output: str, fault: str = "") -> None:
        with self._once:
            try:
                sys.stdout.buffer.write(output.encode(errors="replace"))
                sys.stdout.flush()
                if fault:
                    from kb_recall.store.home import Home
                    from kb_recall.store.usage import log_fault

                    log_fault(Home.from_environment(), fault)
            finally:
                os._exit(0)  # skips the interpreter's clean-up, which takes longer than our work

    def at_deadline(self) -> None:
        time.sleep(DEADLINE_SECONDS)
        frame = sys._current_frames()[self._main]
        place = f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_code.co_name}"
        self.now(self.fallback, f"a hook ran out of time in {place}; a held lock, a slow disk or git can cause that")

    def start_clock(self) -> None:
        self._main = _thread.get_ident()
        _thread.start_new_thread(self.at_deadline, ())


def run(host_name: str = "", event_name: str = "") -> None:
    if os.environ.get("RECALL_DISABLE", "").lower() not in ("", "0", "false"):
        return
    ending = Exit()
    ending.start_clock()
    try:
        output = _answer(host_name, event_name, ending)
    except BaseException as error:
        ending.now(ending.fallback, f"a hook gave up: {_describe(error)}")
    else:
        ending.now(output)


def _answer(host_name: str, event_name: str, ending: Exit) -> str:
    from kb_recall import hosts, json_text
    from kb_recall.errors import RefusedError
    from kb_recall.hosts.protocol import RECALL
    from kb_recall.store.home import Home
    from kb_recall.store.project import find_project

    if host_name not in hosts.NAMES:
        raise RefusedError(f"its command must name one of {', '.join(hosts.NAMES)}. Run `recall setup` again.")
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES).decode(errors="replace").removeprefix("\ufeff")
    try:
        payload = json_text.loads(data)
    except ValueError:
        raise RefusedError("its input was empty, over 32 MB or not JSON.") from None
    host = hosts.sender(host_name, payload) if isinstance(payload, dict) else None
    if host is None or (event := host.read(payload, event_name, os.environ)) is None:
        return ""
    event.cwd, event.is_trial = event.cwd or os.getcwd(), hosts.TRIAL in payload
    home = Home.from_environment()
    project = find_project(home, event.cwd)
    if not project and event.paths and "CLAUDE_PROJECT_DIR" in os.environ:  # the agent has left by `cd`
        project = find_project(home, os.environ["CLAUDE_PROJECT_DIR"])
    if event.action == RECALL:
        from kb_recall.hook import own_tools

        ending.fallback = host.printed(event, own_tools.question_without_diff(home, host, event))
        return host.printed(event, own_tools.respond(home, project, host, event))
    if project is None:
        return ""
    from kb_recall.hook.responder import respond

    return host.printed(event, respond(project, host, event))


def _describe(error: BaseException) -> str:
    """An unexpected error's own message may quote a prompt or a note, so only its type and place are kept."""
    from kb_recall.errors import RefusedError

    if isinstance(error, RefusedError | OSError) or type(error).__module__ == "apsw":
        return str(error)
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {os.path.basename(frame.filename)}:{frame.lineno}"
