"""Text that a line puts into a file or a variable. It is a mention only if nothing later on the line may run it."""

from __future__ import annotations

import re

from kb_recall.shell.flow import Fate
from kb_recall.shell.options import program_name
from kb_recall.shell.programs import FOLDER_CHANGERS

_RUN_NO_FILES = (*FOLDER_CHANGERS, "popd", "chown", "rm", "mkdir", "touch", "sleep", "exit", "git", "gh")
_PROSE = (".md", ".rst", ".adoc")  # no program runs one without being given its name
_NOT_FOR_A_SHELL = re.compile(r"\.(?!(?:sh|bash|zsh|ps1)$)\w+$")


class StoredText:
    """A file goes by its last name, and a variable by its name with a `=`.

    `known_to_run` holds those that an earlier reading of the same line found to be run.
    """

    def __init__(self, known_to_run: frozenset[str]) -> None:
        self.known_to_run = known_to_run
        self.found_to_run: set[str] = set()
        self._files: dict[str, str] = {}  # each with its text, where that is known
        self._not_yet_run: set[str] = set()

    def put_in_variable(self, name: str) -> Fate:
        self._not_yet_run.add(f"{name}=")
        return Fate.PASSED_ON if f"{name}=" in self.known_to_run else Fate.SHOWN

    def put_in_file(self, path: str) -> Fate:
        if path.startswith("/dev/"):
            return Fate.SHOWN
        name = _last_name(path)
        self._not_yet_run.add(name)
        if name not in self.known_to_run:
            return Fate.SHOWN
        return Fate.PASSED_ON if _NOT_FOR_A_SHELL.search(name) else Fate.RUN

    def keep(self, path: str, text: str) -> None:
        self._files[_last_name(path)] = text

    def text_of(self, path: str) -> str:
        return self._files.get(_last_name(path), "")

    def note_command(self, words: list[str]) -> None:
        """For one that is no known reader."""
        if not self._not_yet_run or program_name(words[0]) in _RUN_NO_FILES:
            return
        self._note_run({name for name in self._not_yet_run if not name.endswith(_PROSE)})
        self.note_named(" ".join(words))

    def note_named(self, text: str) -> None:
        self._note_run({name for name in self._not_yet_run if name in text or "*" in text})

    def _note_run(self, names: set[str]) -> None:
        self.found_to_run |= names
        self._not_yet_run -= names


def _last_name(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]
