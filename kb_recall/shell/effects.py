"""What reading a line yields."""

from __future__ import annotations

import os
from typing import NamedTuple


class TooLongError(Exception):
    """The line cannot be read within a hook's time."""


class TooLongToParseError(TooLongError):
    pass


class Command(NamedTuple):
    words: list[str]  # from its program on, without wrappers such as `sudo`
    cwd: str


class Place(NamedTuple):
    """An absolute path."""

    path: str
    is_whole: bool = False  # if it is a folder, the files in it are meant too
    names: tuple[str, ...] = ()  # only those of them whose name or path matches one of these globs


class Mention(NamedTuple):
    """A command that only reads, prints or records its text."""

    head: str  # up to and with its program, as `sudo cat` or `git commit`
    whole: str


class Effects:
    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.entered: list[str] = []  # by `cd`
        self.spellings: list[str] = []  # of the line and of each command, without what is merely mentioned
        self.mentions: list[Mention] = []
        self.written: list[Place] = []  # moved and deleted too
        self.is_complete = True  # false if the line was too long to read to its end
        self.was_too_long_to_parse = False

    def folders(self) -> list[str]:
        folders = [command.cwd for command in self.commands] + self.entered
        for place in self.written:
            folders.append(place.path if os.path.isdir(place.path) else os.path.dirname(place.path))
        return list(dict.fromkeys(folders))
