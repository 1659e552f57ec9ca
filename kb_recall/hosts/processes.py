"""Whether an agent is still running. A crash or a kill sends no event, so only the system can say."""

import os
import sys
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kb_recall.store.home import read_small

PARENT_VARIABLE = "RECALL_HOOK_PARENT"  # set by the relay, since a warm worker is no child of the agent's
_STARTING_WORDS = 4  # of a command line: an interpreter and its options may stand before the program


class AgentProcess(NamedTuple):
    id: int = 0  # 0 if it is not known
    started: str = ""  # tells it from a later process with the same id, where the system has /proc

    @classmethod
    def with_id(cls, process_id: int) -> "AgentProcess":
        return cls(process_id, _start_time(process_id))

    def is_alive(self) -> bool:
        if self.id <= 0 or sys.platform == "win32":  # there, any signal ends the process
            return False
        if _has_proc():
            return bool(self.started) and self.started == _start_time(self.id)
        try:
            os.kill(self.id, 0)
        except (OSError, OverflowError):
            return False
        return True


def parent_of_hook(programs: Iterable[str], environment: Mapping[str, str]) -> AgentProcess:
    """Unknown if it is plainly none of these programs, as when a script stands between the agent and the hook."""
    parent = int(environment.get(PARENT_VARIABLE) or os.getppid())
    if not _has_proc():
        return AgentProcess(parent)
    words = read_small(f"/proc/{parent}/cmdline").split("\0")[:_STARTING_WORDS]
    names = {os.path.basename(word).partition(".")[0] for word in words}
    if names.isdisjoint(programs):
        return AgentProcess()
    return AgentProcess.with_id(parent)


def is_locked(path: str) -> bool:
    """Whether another process holds the file's `flock`."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        with open(path, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:
        return False
    return False


def _has_proc() -> bool:
    return os.path.exists("/proc/self/stat")


def _start_time(process_id: int) -> str:
    """Empty for a process that has ended, even if its parent has not collected it."""
    fields = read_small(f"/proc/{process_id}/stat").rpartition(")")[2].split()
    if not fields or fields[0] == "Z":
        return ""
    return fields[19]
