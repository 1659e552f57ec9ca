"""What reading a line yields."""

import os
from typing import NamedTuple


class TooLongError(Exception):
    """The line cannot be read within a hook's time."""


class TooLongToParseError(TooLongError):
    pass


class Command(NamedTuple):
    words: list[str]  # from its program on, without wrappers such as `sudo`
    cwd: str
    input_files: tuple[str, ...] = ()  # given with `<`
    is_piped: bool = False  # its output goes into a pipe or a substitution


class NameTest(NamedTuple):
    pattern: str  # a regular expression, sought in a path as its lister prints it
    is_negated: bool = False

    def negated(self) -> "NameTest":
        return NameTest(self.pattern, not self.is_negated)


class Listing(NamedTuple):
    """Which of the paths in a place a program such as `find` gives."""

    printed_as: str = ""  # the place itself, at the start of each path
    tests: tuple[NameTest, ...] = ()
    has_files: bool = True
    has_folders: bool = True  # each with all that is in it


class Place(NamedTuple):
    """An absolute path."""

    path: str
    is_whole: bool = False  # if it is a folder, the files in it are meant too
    listing: Listing | None = None  # only those of them that this gives

    def narrowed(self, *tests: NameTest) -> "Place":
        if not self.listing:
            return self
        return self._replace(listing=self.listing._replace(tests=self.listing.tests + tests))


class Mention(NamedTuple):
    """A command that only reads, prints or records its text."""

    head: str  # up to and with its program, as `sudo cat` or `git commit`
    whole: str


class Effects:
    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.entered: list[str] = []  # by `cd` or an option, or by running a script that lies there
        self.spellings: list[str] = []  # of each statement and command, without what is merely mentioned
        self.lines: list[str] = []  # the same for the whole line, and for each script within it
        self.plain_spellings: list[str] = []  # these two again, without their quoting
        self.plain_lines: list[str] = []
        self.mentions: list[Mention] = []
        self.written: list[Place] = []  # moved and deleted too
        self.is_complete = True  # false if the line was too long to read to its end
        self.was_too_long_to_parse = False

    def folders(self) -> list[str]:
        folders = [command.cwd for command in self.commands] + self.entered
        for place in self.written:
            folders.append(place.path if os.path.isdir(place.path) else os.path.dirname(place.path))
        return list(dict.fromkeys(folders))
