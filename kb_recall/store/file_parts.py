"""The ways in which a tool call, a command or a prompt says which part of a file it is about."""

from typing import NamedTuple


class Slices(NamedTuple):
    """Lines by their place. Each step chooses among the lines that the one before it left, as in `head | tail`."""

    steps: tuple[tuple[slice, ...], ...]

    @classmethod
    def between(cls, first: int, last: int | None) -> "Slices":
        return cls(((numbered(first, last),),))


class Replacement(NamedTuple):
    """An edit. The file holds `old` before it is made, and `new` afterwards."""

    old: str
    new: str
    below: str = ""  # a line above it, by which a patch tells like places apart


class LinesWith(NamedTuple):
    """The lines that hold any of these texts, as `grep` finds them."""

    texts: tuple[str, ...]


class Definition(NamedTuple):
    symbol: str


Locator = Slices | Replacement | LinesWith | Definition


class FilePart(NamedTuple):
    path: str  # absolute, or from the folder of the call
    locator: Locator | None = None  # None for all of the file


def numbered(first: int, last: int | None) -> slice:
    """Of lines that are counted from 1. With no `last`, to the end."""
    return slice(max(first, 1) - 1, last)
