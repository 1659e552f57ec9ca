"""The one module that runs git."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile

from kb_recall.errors import RefusedError

# Set when we run inside someone's git hook or merge; they would point git at another repository.
REPOSITORY_VARIABLES = frozenset({
    "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_WORK_TREE",
})  # fmt: skip
NEVER_ASK = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "GIT_EDITOR": "true", "LC_ALL": "C"}


class GitError(RefusedError):
    """Git failed, hung or is missing."""


def run_bytes(
    folder: str, *arguments: str, stdin: bytes = b"", timeout: float = 10, env: dict[str, str] | None = None
) -> bytes:
    """Git's output. It has no terminal to ask for a password on, and is stopped after `timeout` seconds."""
    inherited = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    # Not a pipe: an ssh or credential helper that outlives git would hold it open.
    with tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                ["git", "-C", folder, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=inherited | NEVER_ASK | (env or {}),
                start_new_session=True,
            )
        except OSError as error:
            raise GitError(f"git could not be started ({error.strerror}). Install git and put it on PATH.") from None
        with process:
            try:
                output, _ = process.communicate(stdin, timeout)
            except subprocess.TimeoutExpired:
                stop(process)
                raise GitError(f"git {arguments[0]} gave no answer within {timeout:g} seconds.") from None
        if process.returncode:
            errors.seek(0)
            raise GitError(f"git {arguments[0]} failed: {(errors.read() or output).decode(errors='replace').strip()}")
    return output


def run(folder: str, *arguments: str, timeout: float = 10, env: dict[str, str] | None = None) -> str:
    return run_bytes(folder, *arguments, timeout=timeout, env=env).decode(errors="replace").rstrip("\n")


def ask(folder: str, *arguments: str, timeout: float = 5) -> str:
    """Git's answer to a question that may have none: empty on any failure."""
    try:
        return run(folder, *arguments, timeout=timeout)
    except GitError:
        return ""


def stop(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)
