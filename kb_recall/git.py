"""The one module that runs git."""

from __future__ import annotations

import enum
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from kb_recall.errors import RefusedError
from kb_recall.process_tree import ProcessTree

OLDEST_VERSION = (2, 29)  # the first that can choose a repository's hash
# Set when we run inside someone's git hook or merge; they would point git at another repository.
REPOSITORY_VARIABLES = frozenset({
    "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_WORK_TREE",
})  # fmt: skip
_PREDICTABLE = {"GIT_EDITOR": "true", "LC_ALL": "C"}
# A partial clone fetches whatever it lacks. Older versions of git know only the second way to stop that.
_NO_NETWORK = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}


class Reach(enum.Enum):
    """What a git command may turn to, beyond its repository."""

    NOTHING = enum.auto()
    NETWORK = enum.auto()
    NETWORK_AND_PERSON = enum.auto()  # it may ask in the terminal, for as long as the person likes


class GitError(RefusedError):
    """Git failed, hung or is missing."""


class GitFailedError(GitError):
    """Git ran, and said no."""

    def __init__(self, command: str, said: str) -> None:
        super().__init__(f"git {command} failed: {said}")
        self.said = said


def run_bytes(
    folder: str,
    *arguments: str,
    stdin: bytes = b"",
    timeout: float = 10,
    env: dict[str, str] | None = None,
    settings: Sequence[str] = (),
    reach: Reach = Reach.NOTHING,
    allows_progress: bool = True,
) -> bytes:
    """Git's output. It is stopped once it has reported nothing for `timeout` seconds. `settings` are `name=value`.

    Without `allows_progress`, it is stopped after `timeout` seconds whatever it reports.
    """
    has_person = reach is Reach.NETWORK_AND_PERSON
    options = [option for setting in settings for option in ("-c", setting)]
    command = ["git", "-C", folder, *options, *arguments]
    # Not a pipe: an ssh or credential helper that outlives git would hold it open.
    with tempfile.TemporaryFile() as errors, _as_input(stdin) as given:
        try:
            tree = ProcessTree(command, given, errors, _environment(reach) | (env or {}), keeps_terminal=has_person)
        except OSError as error:
            raise _not_started(error) from None
        with tree:
            try:
                output = _output_of(tree.process, errors, None if has_person else timeout, allows_progress)
            except subprocess.TimeoutExpired:
                tree.kill()
                raise GitError(f"git {arguments[0]} gave no answer within {timeout:g} seconds.") from None
        if tree.process.returncode:
            errors.seek(0)
            raise GitFailedError(arguments[0], (errors.read() or output).decode(errors="replace").strip())
    return output


def start(folder: str, *arguments: str) -> ProcessTree:
    """A git that answers on its output what it is asked on its input. The caller ends it."""
    environment = _environment(Reach.NOTHING) | {"GIT_FLUSH": "1"}
    try:
        return ProcessTree(["git", "-C", folder, *arguments], subprocess.PIPE, subprocess.DEVNULL, environment)
    except OSError as error:
        raise _not_started(error) from None


def _not_started(error: OSError) -> GitError:
    return GitError(f"git could not be started ({error.strerror}). Install git and put it on PATH.")


@contextmanager
def _as_input(data: bytes) -> Iterator[int | IO[bytes]]:
    """Not a pipe: on Windows no timeout ends a write to one that git does not read."""
    if not data:
        yield subprocess.DEVNULL
        return
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        yield file


def _environment(reach: Reach) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    environment |= _PREDICTABLE
    if reach is Reach.NOTHING:
        environment |= _NO_NETWORK
    if reach is not Reach.NETWORK_AND_PERSON:
        environment |= _NO_PROMPTS
        # CI and cloud editors log in through GIT_ASKPASS. Left unset, git would fall back on a desktop's dialog.
        environment.setdefault("GIT_ASKPASS", "")
    return environment


def _output_of(
    process: subprocess.Popen[bytes], errors: IO[bytes], timeout: float | None, allows_progress: bool
) -> bytes:
    """A transfer may take any time, as long as it goes on reporting progress."""
    reported = 0
    while True:
        try:
            return process.communicate(timeout=timeout)[0]
        except subprocess.TimeoutExpired:
            size = os.fstat(errors.fileno()).st_size
            if size == reported or not allows_progress:
                raise
            reported = size


def run(folder: str, *arguments: str, timeout: float = 10, env: dict[str, str] | None = None) -> str:
    return run_bytes(folder, *arguments, timeout=timeout, env=env).decode(errors="replace").rstrip("\n")


def ask(folder: str, *arguments: str, timeout: float = 5) -> str:
    """Git's answer to a question that may have none: empty on any failure."""
    try:
        return run(folder, *arguments, timeout=timeout)
    except GitError:
        return ""


def require_recent_version(timeout: float = 10) -> None:
    said = run(os.curdir, "version", timeout=timeout)
    found = re.search(r"(\d+)\.(\d+)", said)
    if found and (int(found[1]), int(found[2])) < OLDEST_VERSION:
        needed = ".".join(map(str, OLDEST_VERSION))
        raise RefusedError(f"This is {said}, and sharing a KB needs git {needed} or later. Upgrade git.")
