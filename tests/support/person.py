"""One person's machine: a throwaway HOME, an empty environment and a checkout of the project `shop`."""

import contextlib
import json
import os
import pty
import selectors
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from support.mcp_client import McpClient

SCRIPTS = Path(sysconfig.get_path("scripts"))
PAY = "RETRIES = 1\n\n\ndef charge(amount):\n    return amount * 100\n\n\ndef refund(amount):\n    return -amount\n"
# Those announced for Git 3. `.ci/run` repeats the sharing tests with them, under a git that knows them.
GIT_3_DEFAULTS = """\
[init]
defaultRefFormat = reftable
defaultObjectFormat = sha256
defaultBranch = main
[safe]
bareRepository = explicit
"""
# Git tidies up after a commit or a push. In the background, it would still be writing while a test moves the folder.
NO_BACKGROUND_GIT = """\
[maintenance]
autoDetach = false
[gc]
autoDetach = false
"""
GIT_DEFAULTS = NO_BACKGROUND_GIT + (GIT_3_DEFAULTS if os.environ.get("RECALL_TEST_GIT_3") else "")
# Under `pytest --cov`, this variable has each Python process that a test starts measure itself.
COVERAGE_VARIABLE = "COVERAGE_PROCESS_CONFIG"


class Heard(dict):
    """A hook's reply in Claude Code's form."""

    @property
    def context(self):
        return self.get("hookSpecificOutput", {}).get("additionalContext", "")

    @property
    def decision(self):
        return self.get("hookSpecificOutput", {}).get("permissionDecision", "")

    @property
    def reason(self):
        return self.get("hookSpecificOutput", {}).get("permissionDecisionReason", "") or self.get("reason", "")

    @property
    def notice(self):
        return self.get("systemMessage", "")


def scratch_folder():
    """For a script's throwaway homes. A background job may still be writing in one when the script ends."""
    return tempfile.TemporaryDirectory(ignore_cleanup_errors=True)


def _shown_on(terminal):
    """What a command prints, piece by piece, until it ends or is silent for a minute."""
    with selectors.DefaultSelector() as selector:
        selector.register(terminal, selectors.EVENT_READ)
        with contextlib.suppress(OSError):  # how Linux says that the command has ended
            while selector.select(60) and (shown := os.read(terminal, 4096)):
                yield shown.decode(errors="replace")


class Person:
    def __init__(self, home, name="Ana", clone_of=None, scripts=SCRIPTS):
        self.home, self.scripts = Path(home), Path(scripts)
        self.project, self.store = self.home / "shop", self.home / ".recall-mcp"
        self.kb = self.store / "shop"
        path = os.pathsep.join([str(scripts), os.path.dirname(shutil.which("git")), os.defpath])
        self.env = {"HOME": str(self.home), "PATH": path, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
        if COVERAGE_VARIABLE in os.environ:
            self.env[COVERAGE_VARIABLE] = os.environ[COVERAGE_VARIABLE]
        self.write(self.home / ".gitconfig", f'[user]\nname = "{name}"\nemail = dev@example.com\n{GIT_DEFAULTS}')
        if clone_of:
            self.git("clone", "-q", "-b", "main", str(clone_of), "shop", cwd=self.home)
            self.git("remote", "set-head", "origin", "main")
        else:
            self.write("src/pay.py", PAY)
            self.git("init", "-qb", "main")
            self.commit("Start")

    def register(self, **settings):
        """List the project in config.json, as a person may by hand. No agent is set up."""
        settings = {"projects": [str(self.project)], "auto_check": False} | settings
        self.write(self.store / "config.json", json.dumps(settings))
        return self

    def write(self, path, content):
        path = self.project / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def write_script(self, path, commands):
        path = self.write(path, f"#!/bin/sh\n{commands}\n")
        path.chmod(0o755)
        return path

    def run(self, *command, cwd=None, stdin="", env=None, code=0):
        """`code=None` accepts any exit code."""
        done = subprocess.run(
            [str(part) for part in command],
            cwd=cwd or self.project,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert code in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def git(self, *arguments, **options):
        return self.run("git", *arguments, **options).stdout.strip()

    def commit(self, message="Work", **options):
        self.git("add", "-A", **options)
        self.git("commit", "-qm", message, "--allow-empty", **options)

    def switch(self, branch):
        exists = self.git("branch", "--list", branch)
        self.git("switch", "-q", *([] if exists else ["-c"]), branch)
        return self

    def recall(self, *arguments, **options):
        return self.run(self.scripts / "recall", *arguments, **options).stdout

    def refusal(self, *arguments, **options):
        message = self.run(self.scripts / "recall", *arguments, code=1, **options).stderr
        assert "Traceback" not in message, message
        return message

    def in_terminal(self, *arguments, answer=None):
        """Run `recall` in a terminal of its own, and return its screen. `answer(screen)` gives what to type, if any."""
        keyboard, terminal = pty.openpty()
        command = ["setsid", "--ctty", "--wait", self.scripts / "recall", *arguments]
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        screen = unanswered = ""
        process = subprocess.Popen(command, cwd=self.project, env=self.env, **streams)
        os.close(terminal)
        try:
            for shown in _shown_on(keyboard):
                screen += shown
                unanswered += shown
                if answer and (typed := answer(unanswered)):
                    os.write(keyboard, f"{typed}\n".encode())
                    unanswered = ""
            process.wait(10)
        finally:
            process.kill()  # or a command that waits for an answer would hold up the whole run
            process.wait()
            os.close(keyboard)
        return screen

    def json(self, *arguments, **options):
        return json.loads(self.recall(*arguments, "--json", **options))

    def save(self, text, *arguments, **options):
        return self.json("save", "-", *arguments, stdin=text, **options)["id"]

    def titles(self, *arguments):
        return [note["title"] for note in self.json("log", *arguments)]

    def server(self, cwd=None, env=None):
        return McpClient([self.scripts / "recall-server"], cwd or self.project, self.env | (env or {}))

    def hook(self, event, session="one", cwd=None, env=None, **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(cwd or self.project), **fields}
        return Heard(json.loads(self.recall("hook", "claude", stdin=json.dumps(payload), env=env) or "{}"))

    def opening(self, session=None, **options):
        """What a new conversation is given."""
        return self.hook("SessionStart", session or os.urandom(4).hex(), source="startup", **options).context

    def prompt(self, text="carry on", **options):
        return self.hook("UserPromptSubmit", prompt=text, **options)

    def tool(self, name, event="PreToolUse", session="one", error="", agent_id="", **arguments):
        return self.hook(event, session, tool_name=name, tool_input=arguments, error=error, agent_id=agent_id)

    def stored(self):
        """Every file of the store that is not a cache, a log or git's."""
        skipped = {".cache", ".state", ".git", "usage.log", "usage.jsonl"}
        files = (path for path in self.store.rglob("*") if path.is_file() and not skipped & set(path.parts))
        return {path: path.read_bytes() for path in files}

    def delete_cache(self):
        """In one step, since a running server adds and removes files there."""
        aside = (self.store / ".cache").rename(self.home / f"deleted-{os.urandom(4).hex()}")
        shutil.rmtree(aside, ignore_errors=True)

    def faults(self):
        log = self.store / ".state" / "faults.log"
        return log.read_text() if log.exists() else ""
