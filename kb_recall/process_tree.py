"""A program that can be killed together with all that it starts. A survivor would hold its pipes open."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import TracebackType
from typing import IO, Self

if sys.platform == "win32":
    from kb_recall.windows_job import CREATE_SUSPENDED, WindowsJob


class ProcessTree:
    def __init__(
        self,
        command: Sequence[str],
        stdin: int | IO[bytes],
        stderr: int | IO[bytes],
        environment: Mapping[str, str],
        *,
        keeps_terminal: bool = False,
    ) -> None:
        """Starts it, with a pipe for its output. Raises OSError. One that `keeps_terminal` must not be killed."""
        creation_flags = 0
        if sys.platform == "win32":
            creation_flags = CREATE_SUSPENDED
        self.process = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=environment,
            start_new_session=not keeps_terminal,  # a session is a process group, with no terminal to ask on
            creationflags=creation_flags,
        )
        if sys.platform == "win32":
            self._job = WindowsJob(self.process.pid)

    def kill(self) -> None:
        if sys.platform == "win32":
            self._job.kill()
            self.process.kill()  # in case it could not be put in the job
        else:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        """Waits for the program itself. What it has left running, such as a credential cache, stays."""
        self.process.__exit__(kind, error, trace)
        if sys.platform == "win32":
            self._job.close()
