"""What surrounds a command: its script, its shell, and where its output goes."""

from __future__ import annotations

import re
from typing import NamedTuple

from ast_grep_py import SgNode

from kb_recall.shell.syntax import Script
from kb_recall.shell.words import Scope

# Where text goes: to the agent or a file, to a program that may act on it, or to a shell.
SHOWN, PASSED_ON, RUN = "shown", "passed on", "run"
_NAMES_A_SHELL = re.compile(r"(?<![\w.-])(?:(?:ba|z|da|k|s)?sh|eval|source|iex|xargs)(?![\w.-])|^\.(?: |$)")


class Flow(NamedTuple):
    script: Script
    scope: Scope
    output: str = SHOWN
    redirects: tuple[SgNode, ...] = ()  # the grammar puts most on a statement around the command

    def in_subshell(self) -> Flow:
        return self._replace(scope=self.scope.copy())

    def within(self, folder: str) -> Flow:
        """For one command that is run in another folder, as by `git -C`."""
        if folder == ".":
            return self
        flow = self.in_subshell()
        flow.scope.enter(folder)
        return flow


def output_into(receivers: str) -> str:
    """What becomes of text that is handed to these commands."""
    return RUN if _NAMES_A_SHELL.search(receivers) else PASSED_ON
