"""What surrounds a command: its script, its shell, and where its output goes."""

from __future__ import annotations

import re
from enum import IntEnum
from typing import NamedTuple

from ast_grep_py import SgNode

from kb_recall.shell.syntax import Script
from kb_recall.shell.words import Scope

_NAMES_A_SHELL = re.compile(r"(?<![\w.-])(?:(?:ba|z|da|k|s)?sh|eval|source|iex|xargs)(?![\w.-])|^\.(?: |$)")


class Fate(IntEnum):
    """What becomes of a text."""

    SHOWN = 1  # it reaches only the agent, readers, and files that nothing runs
    PASSED_ON = 2  # to a program that may act on it
    RUN = 3  # by a shell


class Flow(NamedTuple):
    script: Script
    scope: Scope
    output: Fate = Fate.SHOWN
    is_captured: bool = False  # its output goes into a pipe or a substitution
    output_file: str = ""  # the file that its output is redirected to
    redirects: tuple[SgNode, ...] = ()  # the grammar puts most on a statement around the command

    def in_subshell(self) -> Flow:
        return self._replace(scope=self.scope.copy())

    def also_to(self, fate: Fate) -> Flow:
        return self._replace(output=max(self.output, fate))

    def within(self, folder: str) -> Flow:
        """For one command that is run in another folder, as by `git -C`."""
        if folder == ".":
            return self
        flow = self.in_subshell()
        flow.scope.enter(folder)
        return flow


def output_into(receivers: str) -> Fate:
    """What becomes of text that is handed to these commands."""
    return Fate.RUN if _NAMES_A_SHELL.search(receivers) else Fate.PASSED_ON
