"""Whole hook processes, as a share of kb-recall 0.3.0's prompt hook on the same notes."""

import itertools
import json
import shutil
import time

import stores
from measuring import Row, peak_megabytes, run, seconds, side_by_side

GROUP = "Hooks, against the prompt hook of 0.3.0"


def measure(ours, theirs, size, samples, words, runs):
    recall, sessions = ours.scripts / "recall", (f"s{number}" for number in itertools.count())
    state = {"session": next(sessions)}

    def payload(event, person=ours, **fields):
        return json.dumps(
            {"hook_event_name": event, "session_id": state["session"], "cwd": str(person.project)} | fields
        )

    def hook(event, **fields):
        return run(ours, recall, "hook", "claude", stdin=payload(event, **fields).encode())

    def new_conversation():
        state["session"] = next(sessions)

    def opened_conversation():
        new_conversation()
        hook("SessionStart")

    def compare(name, action, target, before=lambda: None, megabytes=0.05, count=runs):
        prompt = payload(
            "UserPromptSubmit", theirs, prompt=words(12), transcript_path=stores.transcript(theirs, megabytes)
        )
        run(theirs, theirs.scripts / "recall", "prompt", stdin=prompt.encode())
        one, other = side_by_side(
            action,
            lambda: run(theirs, theirs.scripts / "recall", "prompt", stdin=prompt.encode()),
            min(count, runs),
            before,
        )
        return Row(GROUP, name, size.name, one / other, target, seconds=one)

    small, large = stores.transcript(ours, 0.05), stores.transcript(ours, 100)

    def prompt(text, transcript=small):
        return hook("UserPromptSubmit", prompt=text, transcript_path=transcript)

    def matching_prompt():
        assert b"[id:" in prompt(words.chance.choice(samples).partition("] ")[2][:150])

    def opening():
        assert b"[id:" in hook("SessionStart")

    read = {"tool_name": "Read", "tool_input": {"file_path": "src/pay.py"}}
    shell = {"tool_name": "Bash", "tool_input": {"command": "cd src && python -m pytest -q pay.py"}}
    opened_conversation()
    time.sleep(3)  # the first opening starts a check for stale notes
    yield compare("A file event that matches nothing", lambda: hook("PreToolUse", **read), 0.33)
    yield compare("A command event that matches nothing", lambda: hook("PreToolUse", **shell), 0.33)
    yield compare("A prompt", lambda: prompt(words(12)), 0.4)
    yield compare("A prompt that brings notes", matching_prompt, 0.4, opened_conversation)
    yield compare("A 20 kB prompt", lambda: prompt("\n".join(words(15) for _ in range(220))), 0.4, opened_conversation)
    yield compare("A prompt, with a 100 MB transcript", lambda: prompt(words(12), large), 0.1, megabytes=100, count=3)
    yield compare("A failure", lambda: hook("PostToolUseFailure", **shell, error=f"Exit code 1\n{words(30)}"), None)
    yield compare("An opening", opening, 0.8 if size.features >= 1000 else 0.5, new_conversation)
    yield compare("A subagent's opening", lambda: hook("SubagentStart", agent_id=next(sessions)), None)
    yield compare(
        "The first prompt after a save", lambda: prompt(words(12)), 0.4, lambda: ours.save(words.note()), count=5
    )

    def pulled():
        journal = ours.kb / "f0/memories-bo.md"
        entry = f"- **2026-12-31** [id:{words.chance.getrandbits(32):08x}]: {words(9)}\n  <!-- recall {{}} -->\n\n"
        ours.write(journal, journal.read_text().replace("---\n\n", f"---\n\n{entry}", 1))
        ours.commit(cwd=ours.kb)

    yield compare("The first prompt after a plain `git pull`", lambda: prompt(words(12)), None, pulled, count=5)
    yield Row("Size", "An opening's characters", size.name, len(ours.opening()), 8000, "")
    text = payload("UserPromptSubmit", prompt=words(12), transcript_path=large)
    yield Row(
        "Size",
        "A prompt hook's memory",
        size.name,
        peak_megabytes(ours, recall, "hook", "claude", stdin=text),
        30,
        " MB",
    )
    shutil.rmtree(ours.store / ".cache")
    new_conversation()
    yield Row("Size", "An opening after the cache is deleted", size.name, seconds(opening), 1, " s")
    ours.recall("job", "index")


def measure_hosts(person, words, runs):
    """A prompt through each host's own payload."""
    common = {"cwd": str(person.project), "session_id": "h"}
    hosts = {
        "claude": (None, common | {"hook_event_name": "UserPromptSubmit"}),
        "codex": ("UserPromptSubmit", common | {"hook_event_name": "UserPromptSubmit"}),
        "gemini": ("BeforeAgent", common | {"hook_event_name": "BeforeAgent"}),
        "copilot": ("userPromptSubmitted", {"cwd": str(person.project), "sessionId": "h"}),
        "cursor": (
            "beforeSubmitPrompt",
            {"hook_event_name": "beforeSubmitPrompt", "conversation_id": "h", "workspace_roots": [str(person.project)]},
        ),
    }

    def hook(host):
        event, payload = hosts[host]
        text = json.dumps(payload | {"prompt": words(12)}).encode()
        return lambda: run(person, person.scripts / "recall", "hook", host, *filter(None, [event]), stdin=text)

    for host in list(hosts)[1:]:
        one, other = side_by_side(hook(host), hook("claude"), runs * 2)
        yield Row("Other hosts' prompt hook, against Claude Code's", host, "5,000", one / other, 1.1, seconds=one)
    assert not person.faults(), person.faults()
