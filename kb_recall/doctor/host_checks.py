"""Whether recall works in an agent: its settings are compared with setup's, and its hook and server are run."""

from __future__ import annotations

import filecmp
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from typing import IO

from kb_recall import bundled, hosts
from kb_recall.doctor.finding import OK, PROBLEM, WARNING, Finding
from kb_recall.errors import RefusedError
from kb_recall.hosts.payload import at, items, parse_object, text
from kb_recall.process_tree import ProcessTree
from kb_recall.setup import hook_commands
from kb_recall.setup.host_files import COMMANDS, POLICY, HostChanges
from kb_recall.setup.site import Site
from kb_recall.store.home import Home
from kb_recall.store.project import Project

HOOK_SECONDS = 10 if sys.platform == "win32" else 5  # there a hook starts slowly, and has longer to answer
SERVER_SECONDS = 20
_CLOSED_PIPE = OSError  # Windows says "invalid argument" where others raise BrokenPipeError
GREETING = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "doctor", "version": "1"}}
EXCHANGE: list[dict[str, object]] = [
    {"id": 1, "method": "initialize", "params": GREETING},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
]


def program(environment: Mapping[str, str]) -> Iterator[Finding]:
    ours = bundled.executable("recall")
    found = shutil.which("recall")
    if not found:
        yield Finding(WARNING, f"Some slash commands need `recall` on PATH. Add {os.path.dirname(ours)} to it.")
    elif not _is_same_program(found, ours):
        yield Finding(PROBLEM, f"`recall` on PATH is {found}, not {ours}. Remove that one, or put this one first.")
    if hosts.are_hooks_disabled(environment):
        yield Finding(PROBLEM, "RECALL_DISABLE is set, which silences every hook. Unset it.")


def _is_same_program(found: str, ours: str) -> bool:
    """Installers copy the launcher where they cannot link it, and pyenv and the like put a shim in front."""
    return os.path.basename(os.path.dirname(found)) == "shims" or filecmp.cmp(found, ours, shallow=False)


def route(home: Home) -> Iterator[Finding]:
    """Who would answer a hook at this moment."""
    if sys.platform == "win32":
        yield Finding(OK, "Each is answered in its own process, as always on Windows.")
        return
    from kb_recall import relay  # it needs Unix

    folder = relay.socket_folder(home.path)
    if relay.is_private(folder) and (worker := relay.free_worker(folder)):
        connection, process_id = worker
        connection.close()
        yield Finding(OK, f"They are answered by a running server, in process {process_id}.")
    elif os.path.lexists(folder) and not relay.is_private(folder):
        yield Finding(WARNING, f"Each is answered in its own process, since {folder} is not yours alone. Remove it.")
    else:
        yield Finding(OK, "Each is answered in its own process for now. They get quicker once an agent runs.")


def settings(site: Site) -> Iterator[Finding]:
    changes = HostChanges(site.home)
    changes.install(site)
    planned = changes.planned
    is_left_to_plugin = site.is_left_to_plugin()
    if is_left_to_plugin:
        yield Finding(OK, "The plugin gives the hooks, the server and the commands.")
    is_working = is_left_to_plugin or site.has_hooks_and_server()
    for change in planned:
        if change.what == COMMANDS:
            continue
        if is_working and change.what != POLICY:
            yield Finding(WARNING, f"In {change.path}, ours are out of date: {change.what}. {_mend(site)}")
        else:
            yield Finding(PROBLEM, f"In {change.path}, ours are missing or out of date: {change.what}. {_mend(site)}")
    if any(change.what == COMMANDS for change in planned):
        yield Finding(WARNING, "Slash commands are missing or out of date. Run `recall sync-commands`.")
    if obstacle := site.host.obstacle(site):
        yield Finding(PROBLEM, obstacle)


def hook(site: Site, project: Project | None) -> Iterator[Finding]:
    event = site.host.opening_event
    folder = project.root if project else os.getcwd()
    commands = [installed.command for installed in site.installed_hooks() if installed.event == event]
    if not commands:
        return  # told by `settings`
    payload = {"hook_event_name": event, "cwd": folder, "prompt": "carry on", hosts.TRIAL: True}
    words, variables = _as_the_agent_runs(site, commands[0])
    with _running(words, variables, HOOK_SECONDS, f"The hook `{commands[0]}`", _mend(site)) as (stdin, stdout):
        with suppress(_CLOSED_PIPE), stdin:  # one that fails at once reads nothing
            stdin.write(json.dumps(payload).encode())
        replies = [parse_object(line) for line in stdout.read().decode(errors="replace").split("\n")]
    if not (project and site.home.setting("opening")):
        yield Finding(OK, "The hook runs.")
    elif any("context" in str(reply).lower() for reply in replies):
        yield Finding(OK, f"The hook delivers the KB of {project.name}.")
    else:
        yield Finding(PROBLEM, f"The hook ran but delivered nothing. Mend what else is listed here. {_mend(site)}")


def _as_the_agent_runs(site: Site, command: str) -> tuple[list[str], dict[str, str]]:
    """The words to run, and the variables to set."""
    if site.uses_powershell:
        return ["powershell", "-NoProfile", "-Command", command], {}
    if sys.platform == "win32":  # Git for Windows keeps its shell off PATH, and the `bash` there is WSL's
        return hook_commands.without_shell(command)
    return ["/bin/sh", "-c", command], {}


def server(site: Site) -> Iterator[Finding]:
    entry = site.installed_server()
    if command := text(entry, "command"):
        arguments = [str(argument) for argument in items(entry, "args")]
        count = _count_tools((command, *arguments), text(entry, "env", "RECALL_HOME"))
        yield Finding(OK, f"The server offers {count} tools.")
    if at(entry, "enabled") is False or at(entry, "disabled") is True:
        yield Finding(PROBLEM, "The server `recall` is turned off. Turn it on in the agent's MCP settings.")


@cache  # the hosts share one server, which is slow to start
def _count_tools(command: tuple[str, ...], home: str) -> int:
    name = f"The server {command[0]}"
    mend = "Run `recall setup`, or install kb-recall again."
    reply = None
    with (
        _running(list(command), {"RECALL_HOME": home}, SERVER_SECONDS, name, mend) as (stdin, stdout),
        suppress(_CLOSED_PIPE),
        stdin,
    ):
        replies = (parse_object(line.decode(errors="replace")) for line in stdout)
        for message in EXCHANGE:
            stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            stdin.flush()
            if "id" in message:
                reply = next((each for each in replies if each.get("id") == message["id"]), None)
    if not isinstance(tools := at(reply, "result", "tools"), list):
        raise RefusedError(f"{name} listed no tools. {mend}")
    return len(tools)


@contextmanager
def _running(
    command: list[str], variables: dict[str, str], seconds: int, name: str, mend: str
) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Yields its input and output, and refuses if it fails or overruns. Like an agent's, it lacks our variables."""
    environment = {key: value for key, value in os.environ.items() if not key.startswith("RECALL_")} | variables
    with tempfile.TemporaryFile() as errors:
        try:
            tree = ProcessTree(command, subprocess.PIPE, errors, environment)
        except OSError as error:
            raise RefusedError(f"{name} cannot be started: {error.strerror}. {mend}") from None
        process = tree.process
        limit = threading.Timer(seconds, tree.kill)
        limit.daemon = True
        started = time.monotonic()
        limit.start()
        with tree:
            assert process.stdin and process.stdout
            yield process.stdin, process.stdout
        was_stopped = time.monotonic() - started >= seconds
        limit.cancel()
        errors.seek(0)
        if was_stopped:
            raise RefusedError(f"{name} gave no answer within {seconds} seconds. {mend}")
        if process.returncode:
            last_line = errors.read().decode(errors="replace").strip().rpartition("\n")[2][:300]
            raise RefusedError(f"{name} failed: {last_line or f'exit code {process.returncode}'}. {mend}")


def _mend(site: Site) -> str:
    return f"Run `recall setup --host {site.name}`."
