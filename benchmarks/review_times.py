"""`recall review` and the hooks of a reviewing agent, on a made-up project, against what each builds on."""

import argparse
import json
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from measuring import run, side_by_side
from stores import Size, build
from support.person import SCRIPTS, scratch_folder

CODE = "def first():\n    return {}\n\n\ndef second():\n    return 0\n"


def project(home, notes, files):
    """The branch changes one function in each file. A note in ten has a trigger, and as many again are on that code."""
    person, _ = build(home, SCRIPTS, Size("", notes, max(notes // 50, 2), notes // 10), seed=1)
    paths = [f"app/part{number % 50}/module{number}.py" for number in range(files)]
    person.switch("main")
    for path in paths:
        person.write(path, CODE.format(1))
    person.commit()
    code = json.loads(person.recall("save", "Anchored", "--file", f"{paths[0]}::first", "--json"))["id"]
    journal = (person.kb / "_project/memories-ana.md").read_text()
    entry = journal[journal.index("- **") :]
    copies = [
        entry.replace(code, f"f{number:07x}")
        .replace("Anchored", f"Note {number}")
        .replace(paths[0], paths[number % files])
        for number in range(notes // 10)
    ]
    person.write(person.kb / "_project/memories-bo.md", "# Notes\n\n---\n\n" + "\n".join(copies))
    person.git("switch", "-qC", "feat/f0")
    for path in paths:
        person.write(path, CODE.format(2))
    person.commit()
    return person


def measure(person, runs):
    recall = person.recall

    def hook(session, event, **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(person.project), **fields}
        return run(person, person.scripts / "recall", "hook", "claude", stdin=json.dumps(payload).encode())

    def in_new_context(event, **fields):
        sessions = [os.urandom(4).hex() for _ in range(runs)]
        for session in sessions:
            hook(session, "SessionStart")
        return lambda: hook(sessions.pop(), event, **fields)

    def shell(event, command, output=""):
        fields = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": output}}
        return in_new_context(event, **fields)

    print(f"{len(recall('review')):,} characters of markdown")
    patch = person.git("diff", "main")[:30_000]  # as much as Claude Code reports
    pairs = {
        "`review`, against `check --since`": (
            lambda: recall("review"),
            lambda: recall("check", "--since", "main", code=1),
        ),
        "`git diff A...B`, against `ls`": (shell("PreToolUse", "git diff main...HEAD"), shell("PreToolUse", "ls")),
        "`gh pr diff`, against `ls`": (shell("PostToolUse", "gh pr diff 7", patch), shell("PostToolUse", "ls")),
        "A prompt with a ticket, against one without": (
            in_new_context("UserPromptSubmit", prompt="Review T-1"),
            in_new_context("UserPromptSubmit", prompt="Review that"),
        ),
    }
    for name, (ours, theirs) in pairs.items():
        one, other = side_by_side(ours, theirs, runs)
        print(f"{name}: {one / other:.2f} ({one:.3f} s)")
    print(person.faults() or "No hook gave up.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=5000)
    parser.add_argument("--files", type=int, default=100, help="that the branch changes")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with scratch_folder() as folder:
        measure(project(Path(folder), options.notes, options.files), options.runs)
