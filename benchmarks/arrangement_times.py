"""Hooks in a repository with 500 branches and 20 worktrees, for each way in which work can be arranged."""

import shlex

from hook_times import READ, Events, run_hook
from measuring import Row, seconds, side_by_side
from support.hook_routes import WarmServer

BRANCHES = 500
WORKTREES = 20
GROUP = f"Hooks with a server, {BRANCHES} branches and {WORKTREES} worktrees, against the prompt hook of 0.3.0"


def add_branches(person):
    """Each has a commit and a reflog, and none is packed."""
    script = f"""
        for number in $(seq {BRANCHES}); do
            git branch feat/f$number $(git commit-tree -p main -m "Work $number" main^{{tree}})
        done
        for number in $(seq {WORKTREES}); do git worktree add -q ../tree$number feat/f$number; done
    """
    person.run("sh", "-ec", script)
    person.commit()


def arrangements(person):
    """By name, a worktree that is arranged so."""
    options = {
        "A stack with no KB yet": ["-b", "feat/stacked", "feat/f0"],
        "A detached HEAD": ["--detach", "feat/f0"],
        "A pull request": ["-b", "pr-1", person.git("rev-parse", "feat/f0")],
        "An agent's worktree": ["-b", "worktree-agent-a1234567", "main"],
        "A trunk with a feature in use": ["-b", "develop", "main"],
    }
    folders = {"A feature's branch": person.project}
    for number, (name, (*flags, start)) in enumerate(options.items()):
        folders[name] = person.home / f"arranged{number}"
        person.git("worktree", "add", "-q", *flags, folders[name], start)
    person.recall("use", "f0", cwd=folders["A trunk with a feature in use"])
    return folders


def measure(ours, theirs, samples, words, runs):
    add_branches(ours)
    events = Events(ours, samples, words)
    their_command = shlex.join([str(theirs.scripts / "recall"), "prompt"])
    their_payload = events.payload("UserPromptSubmit", prompt=words(12), cwd=str(theirs.project))
    events.opened_conversation()

    def their_prompt():
        run_hook(theirs, their_command, their_payload)

    with WarmServer(ours):
        for name, folder in arrangements(ours).items():
            yield from _compare_events(name, str(folder), events, their_prompt, runs)
    assert not ours.faults(), ours.faults()


def _compare_events(name, folder, events, their_prompt, runs):
    def opening():
        events.new_conversation()
        assert b"## f0 (" in events.send("SessionStart", cwd=folder)

    def prompt():
        events.send("UserPromptSubmit", cwd=folder, prompt=events.words(12), transcript_path=events.transcript)

    def read():
        events.send("PreToolUse", cwd=folder, **READ)

    yield Row(GROUP, name, "The first event", seconds(opening), 1, " s")
    for column, action, target in (("An opening", opening, 0.4), ("A prompt", prompt, 0.22), ("A file", read, 0.18)):
        one, other = side_by_side(action, their_prompt, runs)
        yield Row(GROUP, name, column, one / other, target, seconds=one)
