"""Whether an agent is still running. A crash or a kill sends no event, so only the system can say."""

import os
import sys
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kb_recall.store.home import read_small

PARENT_VARIABLE = "RECALL_HOOK_PARENT"  # set by the relay, since a warm worker is no child of the agent's
_STARTING_WORDS = 4  # of a command line: an interpreter and its options may stand before the program


class _ProcessStatus(NamedTuple):
    parent: int = 0
    started: str = ""


class AgentProcess(NamedTuple):
    id: int = 0  # 0 if it is not known
    started: str = ""  # tells it from a later process with the same id, where the system has /proc

    @classmethod
    def with_id(cls, process_id: int) -> "AgentProcess":
        return cls(process_id, _status(process_id).started)

    def is_alive(self) -> bool:
        if self.id <= 0 or sys.platform == "win32":  # there, any signal ends the process
            return False
        if os.path.exists("/proc/self/stat"):
            return bool(self.started) and self.started == _status(self.id).started
        try:
            os.kill(self.id, 0)
        except (OSError, OverflowError):
            return False
        return True


def parent_of_hook(programs: Iterable[str], environment: Mapping[str, str]) -> AgentProcess:
    """Beyond the shell that runs it. Unknown if that is none of these programs, or the system has no /proc."""
    parent = int(environment.get(PARENT_VARIABLE) or os.getppid())
    if not {"-c", "-lc"}.isdisjoint(_starting_words(parent)):
        parent = _status(parent).parent
    names = {os.path.basename(word).partition(".")[0] for word in _starting_words(parent)}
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


def _starting_words(process_id: int) -> list[str]:
    return read_small(f"/proc/{process_id}/cmdline").split("\0")[:_STARTING_WORDS]


def _status(process_id: int) -> _ProcessStatus:
    """Empty for a process that has ended, even if its parent has not collected it."""
    fields = read_small(f"/proc/{process_id}/stat").rpartition(")")[2].split()
    if not fields or fields[0] == "Z":
        return _ProcessStatus()
    return _ProcessStatus(parent=int(fields[1]), started=fields[19])
