"""The branch on which something was said. Gemini records none, and Codex only that of the start."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from typing import NamedTuple

from kb_recall import git
from kb_recall.hosts.readers.turns import Turn
from kb_recall.store.checkout import Checkout

_SWITCH = re.compile(r"^HEAD@\{(\d+)\} checkout: moving from (\S+) to (\S+)$", re.MULTILINE)
_DETACHED = re.compile(r"[0-9a-f]{7,64}|HEAD.*")


class BranchSwitch(NamedTuple):
    time: int
    left: str
    entered: str


class BranchTimes:
    def __init__(self) -> None:
        self._switches: dict[str, list[BranchSwitch]] = {}  # by folder, oldest first

    def branch_of(self, turn: Turn, folder: str) -> str:
        scene = turn.scene
        if scene.branch_time >= turn.time:
            return scene.branch
        if folder not in self._switches:
            self._switches[folder] = _switches_in(folder)
        switches = self._switches[folder]
        earlier = bisect_right(switches, turn.time, key=lambda switch: switch.time)
        if earlier and switches[earlier - 1].time > scene.branch_time:
            return switches[earlier - 1].entered
        if scene.branch_time:
            return scene.branch
        if switches:
            return switches[0].left
        checkout = Checkout.around(folder) if os.path.isdir(folder) else None
        return checkout.branch() if checkout else ""


def _switches_in(folder: str) -> list[BranchSwitch]:
    if not os.path.isdir(folder):
        return []
    log = git.ask(folder, "reflog", "show", "--date=unix", "--format=%gd %gs", "HEAD", "--")
    found = reversed(_SWITCH.findall(log))
    return [BranchSwitch(int(time), _as_branch(left), _as_branch(entered)) for time, left, entered in found]


def _as_branch(name: str) -> str:
    return "" if _DETACHED.fullmatch(name) else name
