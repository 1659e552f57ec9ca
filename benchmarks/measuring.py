"""Timing two things side by side, so that a busy machine slows both alike."""

import statistics
import subprocess
import sys
import time
from typing import NamedTuple

# A child's peak memory starts at its parent's, so a small process stands between.
_PEAK = (
    "import os,sys;print(os.wait4(os.posix_spawn(sys.argv[1],sys.argv[1:],os.environ),0)[2].ru_maxrss,file=sys.stderr)"
)


class Row(NamedTuple):
    group: str
    measure: str
    size: str
    figure: float
    target: float | None = None
    unit: str = ""  # empty for a ratio
    seconds: float | None = None  # our side's own time, for a sense of scale

    @property
    def is_met(self):
        return self.target is None or self.figure <= self.target


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def side_by_side(ours, theirs, runs, before=lambda: None):
    """The median time of each, taking turns. `before` runs untimed ahead of ours."""
    pairs = []
    for _ in range(runs):
        before()
        pairs.append((seconds(ours), seconds(theirs)))
    return tuple(statistics.median(times) for times in zip(*pairs, strict=True))


def run(person, *command, stdin=b""):
    command = [str(part) for part in command]
    return subprocess.run(
        command, cwd=person.project, env=person.env, input=stdin, capture_output=True, check=True
    ).stdout


def peak_megabytes(person, *command, stdin=""):
    done = person.run(sys.executable, "-IS", "-c", _PEAK, *command, stdin=stdin)
    return int(done.stderr.split()[-1]) / (2**20 if sys.platform == "darwin" else 2**10)
