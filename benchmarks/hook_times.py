"""Whole hook processes, as a share of kb-recall 0.3.0's prompt hook on the same notes.

Both run through the shell, as agents run them, and ours is the command that `recall setup` installs.
"""

import itertools
import json
import shlex
import time
from datetime import UTC, datetime, timedelta

import stores
from measuring import Row, peak_megabytes, run, seconds, side_by_side
from support.hook_routes import WarmServer

WITH_SERVER = "Hooks with a server, against the prompt hook of 0.3.0"
WITHOUT_SERVER = "Hooks with no server, against the prompt hook of 0.3.0"
READ = {"tool_name": "Read", "tool_input": {"file_path": "src/pay.py"}}
SHELL = {"tool_name": "Bash", "tool_input": {"command": "cd src && python -m pytest -q pay.py"}}
HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".copilot/hooks/recall.json",
    "cursor": ".cursor/hooks.json",
}


def installed_command(person, host, event):
    person.recall("setup", "--host", host, "--yes")
    entry = json.loads((person.home / HOOK_FILES[host]).read_text())["hooks"][event][0]
    return entry.get("hooks", [entry])[0]["command"]


def run_hook(person, command, payload):
    return run(person, "/bin/sh", "-c", command, stdin=json.dumps(payload).encode())


class Events:
    """What one person's Claude Code sends."""

    def __init__(self, person, samples, words):
        self.person = person
        self.samples = samples
        self.words = words
        self.command = installed_command(person, "claude", "SessionStart")
        self.transcript = stores.transcript(person, 0.05)
        self.long_transcript = stores.transcript(person, 100)
        self.idle_transcript = idle_transcript(person)
        self.names = (f"s{number}" for number in itertools.count())
        self.new_conversation()

    def new_conversation(self):
        self.session = next(self.names)

    def opened_conversation(self):
        self.new_conversation()
        self.send("SessionStart")

    def payload(self, event, **fields):
        return {"hook_event_name": event, "session_id": self.session, "cwd": str(self.person.project), **fields}

    def send(self, event, **fields):
        return run_hook(self.person, self.command, self.payload(event, **fields))

    def prompt(self, text=None, transcript=None):
        transcript = transcript or self.transcript
        return self.send("UserPromptSubmit", prompt=text or self.words(12), transcript_path=transcript)

    def matching_prompt(self):
        assert b"[id:" in self.prompt(self.words.chance.choice(self.samples).partition("] ")[2][:150])

    def blocked_prompt(self):
        assert b"idle for" in self.prompt(transcript=self.idle_transcript)

    def opening(self):
        assert b"[id:" in self.send("SessionStart")

    def pull_a_note(self):
        journal = self.person.kb / "f0/memories-bo.md"
        note_id = f"{self.words.chance.getrandbits(32):08x}"
        entry = f"- **2026-12-31** [id:{note_id}]: {self.words(9)}\n  <!-- recall {{}} -->\n\n"
        self.person.write(journal, journal.read_text().replace("---\n\n", f"---\n\n{entry}", 1))
        self.person.commit(cwd=self.person.kb)


def idle_transcript(person):
    """A large conversation whose last reply was three hours ago."""
    replied_at = (datetime.now(UTC) - timedelta(hours=3)).isoformat()
    reply = {"type": "assistant", "timestamp": replied_at, "message": {"usage": {"input_tokens": 150_000}}}
    return str(person.write(person.home / "idle.jsonl", json.dumps(reply) + "\n"))


def measure(ours, theirs, size, samples, words, runs):
    events = Events(ours, samples, words)
    events.opened_conversation()
    time.sleep(3)  # the first opening starts a check for stale notes
    with WarmServer(ours):
        yield from _compare_events(WITH_SERVER, events, theirs, size, runs)
    yield from _compare_events(WITHOUT_SERVER, events, theirs, size, min(runs, 7))

    yield Row("Size", "An opening's characters", size.name, len(ours.opening()), 8000, "")
    payload = events.payload("UserPromptSubmit", prompt=words(12), transcript_path=events.long_transcript)
    peak = peak_megabytes(ours, "/bin/sh", "-c", events.command, stdin=json.dumps(payload))
    yield Row("Size", "A prompt hook's memory, with no server", size.name, peak, 30, " MB")
    ours.delete_cache()
    events.new_conversation()
    yield Row("Size", "An opening after the cache is deleted", size.name, seconds(events.opening), 1, " s")
    ours.recall("job", "index")


def _compare_events(group, events, theirs, size, runs):
    words = events.words
    their_command = shlex.join([str(theirs.scripts / "recall"), "prompt"])

    def compare(name, action, target, before=lambda: None, megabytes=0.05, count=runs):
        if group == WITHOUT_SERVER:
            target = 0.9 if size.notes <= 5_000 else None
        payload = events.payload("UserPromptSubmit", prompt=words(12), cwd=str(theirs.project))
        payload["transcript_path"] = stores.transcript(theirs, megabytes)
        run_hook(theirs, their_command, payload)
        one, other = side_by_side(action, lambda: run_hook(theirs, their_command, payload), min(count, runs), before)
        return Row(group, name, size.name, one / other, target, seconds=one)

    def failure():
        events.send("PostToolUseFailure", **SHELL, error=f"Exit code 1\n{words(30)}")

    pasted = iter(["\n".join(words(15) for _ in range(220)) for _ in range(runs)])
    events.opened_conversation()
    yield compare("A file event that matches nothing", lambda: events.send("PreToolUse", **READ), 0.18)
    yield compare("A command event that matches nothing", lambda: events.send("PreToolUse", **SHELL), 0.18)
    passed = {"stdout": "".join(f"test_pay.py::test_error_{number} PASSED\n" for number in range(40)) + "40 passed"}
    yield compare("A command that passed", lambda: events.send("PostToolUse", **SHELL, tool_response=passed), None)
    yield compare("A prompt", events.prompt, 0.22)
    yield compare("A prompt that brings notes", events.matching_prompt, None, events.opened_conversation)
    yield compare("A 20 kB prompt", lambda: events.prompt(next(pasted)), 0.35, events.opened_conversation)
    yield compare("A prompt that the cost guard blocks", events.blocked_prompt, 0.22, events.new_conversation, count=7)
    events.opened_conversation()
    if group == WITH_SERVER:  # 0.3.0 reads all of it, which takes long
        name = "A prompt, with a 100 MB transcript"
        yield compare(name, lambda: events.prompt(transcript=events.long_transcript), 0.1, megabytes=100, count=3)
    yield compare("A failure", failure, None)
    yield compare("An opening", events.opening, 0.4, events.new_conversation)
    yield compare("A subagent's opening", lambda: events.send("SubagentStart", agent_id=next(events.names)), None)
    yield compare(
        "The first prompt after a save", events.prompt, 0.22, lambda: events.person.save(words.note()), count=5
    )
    yield compare("The first prompt after a plain `git pull`", events.prompt, 0.35, events.pull_a_note, count=5)


def measure_hosts(person, words, runs):
    """A prompt through each host's own payload, with a server. Cursor has no hook for one, so it reads a file."""
    folder = str(person.project)
    common = {"cwd": folder, "session_id": "h", "prompt": words(12)}
    events = {
        "claude": ("UserPromptSubmit", common),
        "codex": ("UserPromptSubmit", common),
        "gemini": ("BeforeAgent", common),
        "copilot": ("userPromptSubmitted", common | {"sessionId": "h"}),
        "cursor": ("postToolUse", {"conversation_id": "h", "workspace_roots": [folder], **READ}),
    }

    def hook(host):
        event, payload = events[host]
        command = installed_command(person, host, event)
        return lambda: run_hook(person, command, payload | {"hook_event_name": event})

    claude = hook("claude")
    with WarmServer(person):
        for host in list(events)[1:]:
            one, other = side_by_side(hook(host), claude, runs * 2)
            yield Row("Other hosts' hook, against Claude Code's prompt", host, "5,000", one / other, 1.1, seconds=one)
    assert not person.faults(), person.faults()
