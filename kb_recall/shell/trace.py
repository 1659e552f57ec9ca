"""What has been learnt so far while following a line."""

from __future__ import annotations

import os
import time

from kb_recall.shell import quoting
from kb_recall.shell.effects import Effects, Place, TooLongError
from kb_recall.shell.flow import Fate
from kb_recall.shell.stored_text import StoredText
from kb_recall.shell.words import Scope

MAX_SPELLED_CHARS = 1_000_000


class Trace:
    def __init__(self, start: str, deadline: float, known_to_run: frozenset[str]) -> None:
        self.start = start  # the folder that the line starts in
        self.effects = Effects()
        self.stored = StoredText(known_to_run)
        self.listed: list[Place] = []  # the paths that the last command passed on
        self.piped_text = ""  # the text that it passed on, where that is known
        self.fate_of_input = Fate.SHOWN  # the most that any command so far does with its input
        self.acting_words: list[str] = []  # of the commands that may have made a folder
        self._deadline = deadline
        self._spelled_chars = 0

    def blank_copy(self) -> Trace:
        return Trace(self.start, self._deadline, self.stored.known_to_run)

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise TooLongError

    def spell(self, spellings: list[str]) -> None:
        self._spelled_chars += sum(map(len, spellings))
        if self._spelled_chars > MAX_SPELLED_CHARS:
            raise TooLongError
        self.effects.spellings += spellings

    def spell_words(self, forms: list[list[str]]) -> None:
        """`forms` are the ways to write one command."""
        self.spell(list(dict.fromkeys(map(" ".join, forms))))
        self.effects.plain_spellings += dict.fromkeys(map(quoting.of_words, forms))

    def spell_statements(self, statements: list[str]) -> None:
        self.spell(statements)
        line = "".join(statements)
        self.effects.lines.append(line)
        self.effects.plain_lines += _without_quoting(line)
        for statement in statements:
            self.effects.plain_spellings += _without_quoting(statement)

    def write(self, written: list[Place], scope: Scope) -> None:
        if not scope.is_remote:
            self.effects.written += written

    def undo_failed_cd(self, scope: Scope) -> None:
        """After `cd missing && make;`, the shell goes on where it was."""
        if "OLDPWD" not in scope.variables or "$" in scope.cwd or os.path.isdir(scope.cwd):
            return
        name = os.path.basename(scope.cwd)
        if not any(name in word for word in self.acting_words):
            scope.cwd = scope.variables["OLDPWD"]


def _without_quoting(command: str) -> list[str]:
    """For a pattern that has quotes, and for one that has none."""
    plain = quoting.plain_form(command)
    return [plain, plain.replace(quoting.GAP, " ")]
