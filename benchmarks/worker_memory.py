"""The memory of a server's processes over many events. They are sent from here, with no process for each."""

import json
import os
import subprocess
import time
from contextlib import closing, suppress

from measuring import Row
from support.hook_routes import WarmServer, wait_until

from kb_recall import relay

GROUP = "Peak memory, by events answered"
STAGES = 5
SAMPLES_IN_A_STAGE = 20


def measure(person, samples, words, count):
    sampled_every = max(count // (STAGES * SAMPLES_IN_A_STAGE), 1)
    peaks = {}
    with WarmServer(person) as server:
        for number in range(1, count + 1):
            worker = _send(person, str(server.socket.parent), _payload(number, samples, words))
            if number % sampled_every == sampled_every // 2:
                processes = {"The server": server.client.process.pid, "The keeper": server.keeper, "The worker": worker}
                for name, process_id in processes.items():
                    peaks[name] = max(peaks.get(name, 0), _megabytes(process_id))
            if number % (count // STAGES) == 0:
                yield from (Row(GROUP, name, f"{number:,}", peak, unit=" MB") for name, peak in peaks.items())
                peaks.clear()
    assert not person.faults(), person.faults()


def _payload(number, samples, words):
    """Conversations of a hundred events, whose prompts, paths and commands never repeat."""
    if number % 100 == 1:
        fields = {"hook_event_name": "SessionStart"}
    elif number % 10 == 0:
        fields = {"hook_event_name": "UserPromptSubmit", "prompt": f"{words.chance.choice(samples)} n{number}"}
    elif number % 2:
        fields = {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": f"f{number}.py"}}
    else:
        command = f"cd src && make {words(1)} > out{number}"
        fields = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    return json.dumps({"session_id": f"s{(number - 1) // 100}", **fields}).encode()


def _send(person, folder, payload):
    """As the relay does. Returns the worker's process id."""
    connection, worker = wait_until(lambda: relay.free_worker(folder))
    environment = {os.fsencode(name): os.fsencode(value) for name, value in person.env.items()}
    with closing(connection), suppress(EOFError):
        connection.settimeout(5)
        relay.send(connection, ("claude", "", time.monotonic(), payload, str(person.project), environment, 0o022))
        while True:
            if isinstance(relay.receive(connection), bytes):
                relay.send(connection, relay.PRINTED)
    return worker


def _megabytes(process_id):
    kilobytes = subprocess.run(["ps", "-o", "rss=", "-p", str(process_id)], capture_output=True).stdout
    return int(kilobytes.strip() or 0) / 1024
