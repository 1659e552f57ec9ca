"""The branch on which something was said. Gemini records none, and Codex only that of the start."""

from __future__ import annotations

import os
from bisect import bisect_right

from kb_recall.hosts.readers.turns import Turn
from kb_recall.store import reflogs
from kb_recall.store.checkout import Checkout
from kb_recall.store.reflogs import Switch


class BranchTimes:
    def __init__(self) -> None:
        self._switches: dict[str, list[Switch]] = {}  # by folder

    def branch_of(self, turn: Turn, folder: str) -> str:
        """Empty if it is unknown, or if HEAD was detached."""
        scene = turn.scene
        if scene.branch_time >= turn.time:
            return scene.branch
        if folder not in self._switches:
            self._switches[folder] = _switches_in(folder)
        switches = self._switches[folder]
        earlier = bisect_right(switches, turn.time, key=lambda switch: switch.time)
        if earlier and switches[earlier - 1].time > scene.branch_time:
            last = switches[earlier - 1]
            is_detached = last.entered.startswith("HEAD") or last.commit.startswith(last.entered)
            return "" if is_detached else last.entered
        if scene.branch_time or not switches:
            return scene.branch
        return "" if reflogs.is_commit_id(switches[0].left) else switches[0].left


def _switches_in(folder: str) -> list[Switch]:
    """Oldest first. A checkout that has never switched counts as having entered its branch at the beginning."""
    checkout = Checkout.around(folder) if os.path.isdir(folder) else None
    if checkout is None:
        return []
    branch = checkout.branch()
    return reflogs.switches(checkout) or [Switch(left=branch, entered=branch, commit="", time=0)]
