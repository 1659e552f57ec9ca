"""Reading a long line in a process of its own.

On some broken text the parser's time grows with the square of its length. It cannot be interrupted, and it keeps even
the hook's deadline from being noticed. A process can be ended.
"""

from __future__ import annotations

import pickle
import subprocess
import sys

from kb_recall.shell.effects import Effects
from kb_recall.shell.walker import effects_of

MOST_SECONDS = 0.4
MAX_PARSED_CHARS = 200_000
_SERVE = "import sys; sys.path[:] = sys.argv[1:]; from kb_recall.shell.isolation import serve; serve()"


def effects_read_apart(line: str, cwd: str) -> Effects | None:
    """None if that takes too long."""
    try:
        done = subprocess.run(
            [sys.executable, "-I", "-S", "-c", _SERVE, *sys.path],
            input=pickle.dumps((line, cwd)),
            capture_output=True,
            check=True,
            timeout=MOST_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.SubprocessError):
        return None
    effects: Effects = pickle.loads(done.stdout)
    return effects


def serve() -> None:
    line, cwd = pickle.load(sys.stdin.buffer)
    pickle.dump(effects_of(line, cwd, MAX_PARSED_CHARS), sys.stdout.buffer)
