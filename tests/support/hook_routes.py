"""A running server's keeper and worker, and which route a hook takes."""

import json
import os
import subprocess
import time
from pathlib import Path

from kb_recall import bundled
from support.person import Heard


def wait_until(is_so, seconds=30):
    stop_at = time.monotonic() + seconds
    while not (result := is_so()):
        assert time.monotonic() < stop_at, "it never happened"
        time.sleep(0.02)
    return result


def children(process_id):
    listed = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
    pairs = [map(int, line.split()) for line in listed.splitlines()]
    return [child for child, parent in pairs if parent == process_id]


def is_running(process_id):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(process_id)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


class WarmServer:
    """A server whose worker is ready."""

    def __init__(self, person, **options):
        self.client = person.server(**options)
        (self.keeper,) = children(self.client.process.pid)
        self.worker()
        (self.socket,) = Path("/tmp").glob(f"kb-recall-{os.geteuid()}-*/{self.keeper}")

    def worker(self):
        return wait_until(lambda: [each for each in children(self.keeper) if is_running(each)])[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()


class Hook:
    """One run of the relay, started at once."""

    def __init__(self, person, event, *, package=bundled.PACKAGE, cwd=None, env=None, stdout=subprocess.PIPE, **fields):
        command = [person.scripts / "python", "-IS", "-X", "importtime", package / "hook/launch.py", "claude"]
        reading, writing = os.pipe()
        os.write(writing, json.dumps({"hook_event_name": event, "session_id": "one", **fields}).encode())
        os.close(writing)
        streams = {"stdin": reading, "stdout": stdout, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen(command, cwd=cwd or person.project, env=person.env | (env or {}), **streams)
        os.close(reading)

    def finish(self):
        printed, imports = self.process.communicate(timeout=30)
        assert self.process.returncode == 0, imports
        self.heard = Heard(json.loads(printed or "{}"))
        self.modules = {line.rpartition("| ")[2].strip() for line in imports.decode().splitlines()}
        self.was_relayed = "kb_recall.hook.process" not in self.modules
        return self


def relayed(person, event, **options):
    """The reply to an event that a server answered. On a busy machine a relay may not wait, so it is warmed first."""
    trial = {name: options[name] for name in ("package", "env") if name in options}
    wait_until(lambda: Hook(person, "Nothing", **trial).finish().was_relayed)
    hook = Hook(person, event, **options).finish()
    assert hook.was_relayed
    return hook.heard


def unrelayed(person, event, **options):
    hook = Hook(person, event, **options).finish()
    assert not hook.was_relayed
    return hook.heard
