"""Tries the installed product on any system: `python tests/smoke.py`, with the Python that it is installed in.

It needs no pytest, shell or git, so that it runs under Wine too. Where there is git, it also shares a KB.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import traceback
from pathlib import Path

from support.mcp_client import McpClient

from kb_recall import git

SCRIPTS = sysconfig.get_path("scripts")
RECALL = shutil.which("recall", path=SCRIPTS)
# Stands in for a git that waits on an ssh. It never reads its input, and its orphaned grandchild holds its output open.
STUCK_GIT = """\
import pathlib, subprocess, sys, time
role, beat = sys.argv[1:3]
if role != "grandchild":
    subprocess.Popen([sys.executable, __file__, "child" if role == "git" else "grandchild", beat], stdout=sys.stdout)
for _ in range(0 if role == "child" else 600):
    if role == "grandchild":
        pathlib.Path(beat).write_text(str(time.time()))
    time.sleep(0.1)
"""
GIT_SECONDS = 8  # enough for three Pythons to start, under Wine too


class Machine:
    def __init__(self, home):
        self.home = home
        self.project = home / "café shop"
        self.project.mkdir(parents=True)
        self.env = {
            name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "CLAUDE", "CI"))
        }
        self.env |= {"HOME": str(home), "USERPROFILE": str(home), "RECALL_HOME": str(home / "our store")}
        self.env["PATH"] = os.pathsep.join([SCRIPTS, os.environ["PATH"]])
        (home / ".gitconfig").write_text("[user]\nname = Ana\nemail = ana@example.com\n")

    def run(self, *command, stdin="", check=True):
        done = subprocess.run(
            command, cwd=self.project, env=self.env, input=stdin, capture_output=True, encoding="utf-8", timeout=180
        )
        assert not (check and done.returncode), f"{command}: exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def recall(self, *arguments, **options):
        return self.run(RECALL, *arguments, **options)

    def hook(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": event, "cwd": str(self.project), **fields}
        return self.recall("hook", "claude", stdin=json.dumps(payload))

    def doctor_says(self):
        return "\n".join(
            check["message"] for check in json.loads(self.recall("doctor", "--json", check=False))["checks"]
        )


def notes_are_saved_found_and_delivered(machine):
    (machine.project / "pay.py").write_text("def charge():\n    return 1\n")
    machine.recall("setup", "--host", "claude")
    machine.recall("save", "[gotcha] Split refunds lose a cent", "--file", "pay.py::charge")
    machine.recall("save", "[rule] Never reset", "--guard", "--command", "make reset")
    assert "lose a cent" in machine.recall("search", "refunds")
    assert "lose a cent" in machine.hook("SessionStart")
    assert '"deny"' in machine.hook("PreToolUse", tool_name="Bash", tool_input={"command": "make reset"})
    (machine.project / "pay.py").write_text("def charge():\n    return 2\n")
    assert "changed: pay.py::charge" in machine.recall("check")
    with McpClient([shutil.which("recall-server", path=SCRIPTS)], machine.project, machine.env) as server:
        assert "lose a cent" in server.call("search_features", query="refunds")
    machine.recall("uninstall", "--yes")


def doctor_runs_the_hook_and_tells_of_a_dead_server(machine):
    machine.recall("setup", "--host", "claude")
    machine.recall("save", "[gotcha] Split refunds lose a cent")
    healthy = machine.doctor_says()
    assert "The hook delivers the KB" in healthy, healthy
    assert "The server offers" in healthy, healthy

    settings_path = machine.home / ".claude.json"
    settings = json.loads(settings_path.read_text("utf-8"))
    settings["mcpServers"]["recall"] |= {"command": sys.executable, "args": ["-c", "exit('No module named fastmcp')"]}
    settings_path.write_text(json.dumps(settings))
    dead = machine.doctor_says()
    assert f"The server {sys.executable} failed: No module named fastmcp" in dead, dead


def a_timeout_ends_git_and_all_that_it_started(machine):
    script = machine.home / "stuck_git.py"
    script.write_text(STUCK_GIT)
    beat = machine.home / "beat"
    start = git.ProcessTree
    git.ProcessTree = lambda _, *rest, **options: start(
        [sys.executable, str(script), "git", str(beat)], *rest, **options
    )
    started = time.monotonic()
    try:
        git.run_bytes(str(machine.project), "fetch", stdin=b"x" * 1_000_000, timeout=GIT_SECONDS)
    except git.GitError as error:
        assert "gave no answer" in str(error), error
    finally:
        git.ProcessTree = start
    assert time.monotonic() - started < 2 * GIT_SECONDS
    time.sleep(1)
    last_beat = beat.read_text()
    time.sleep(1)
    assert beat.read_text() == last_beat


def a_kb_is_shared_and_a_branch_reviewed(machine):
    remote = str(machine.home / "kb.git")
    machine.run("git", "init", "--bare", remote)
    machine.run("git", "init", "--initial-branch", "main")
    (machine.project / "pay.py").write_text("def charge():\n    return 1\n")
    machine.run("git", "add", "pay.py")
    machine.run("git", "commit", "--message", "Start")
    machine.recall("setup", "--host", "claude")
    machine.recall("save", "[gotcha] Split refunds lose a cent", "--file", "pay.py::charge")
    machine.recall("share", remote, "--yes")
    assert "lose a cent" in machine.run("git", "--git-dir", remote, "log", "--all", "--patch")
    machine.run("git", "switch", "--create", "feat/pay")
    (machine.project / "pay.py").write_text("def charge():\n    return 2\n")
    assert "+    return 2" in machine.recall("review")


def main():
    trials = [
        notes_are_saved_found_and_delivered,
        doctor_runs_the_hook_and_tells_of_a_dead_server,
        a_timeout_ends_git_and_all_that_it_started,
    ]
    if shutil.which("git"):
        trials.append(a_kb_is_shared_and_a_branch_reviewed)
    else:
        print("not run, for lack of git: sharing and review")
    failures = 0
    for trial in trials:
        name = trial.__name__.replace("_", " ")
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            try:
                trial(Machine(Path(folder).resolve()))
            except Exception:
                failures += 1
                print(f"FAILED: {name}\n{traceback.format_exc()}", flush=True)
            else:
                print(f"passed: {name}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
