"""An anchor names code: `path`, a glob, `path::symbol` or `path:10-20`, from the project's root."""

from __future__ import annotations

import os
import posixpath
import re
from typing import NamedTuple

_LINES = re.compile(r"(?P<path>.+?)(?::|#L)(?P<first>\d{1,9})(?:-L?(?P<last>\d{1,9}))?")


class LineRange(NamedTuple):
    """One-based and inclusive."""

    first: int
    last: int


class Anchor(NamedTuple):
    path: str
    symbol: str = ""
    lines: LineRange | None = None

    @classmethod
    def parse(cls, spelling: str) -> Anchor:
        path, _, symbol = without_backslashes(spelling.strip()).partition("::")
        if not symbol and (ranged := _LINES.fullmatch(path)):
            lines = LineRange(int(ranged["first"]), int(ranged["last"] or ranged["first"]))
            return cls(posixpath.normpath(ranged["path"]), lines=lines)
        return cls(posixpath.normpath(path), symbol.strip())

    def __str__(self) -> str:
        if self.lines:
            return f"{self.path}:{self.lines.first}-{self.lines.last}"
        if self.symbol:
            return f"{self.path}::{self.symbol}"
        return self.path

    @property
    def is_whole(self) -> bool:
        return not self.symbol and not self.lines

    @property
    def may_be_glob(self) -> bool:
        """A literal file comes first: `app/[id]/page.tsx` names itself."""
        return any(sign in self.path for sign in "*?[{")

    @property
    def is_glob_in_the_root(self) -> bool:
        """As in `.gitignore`, `/*.md` leaves out the files in folders."""
        return self.may_be_glob and self.path.rfind("/") == 0

    def file_in(self, root: str) -> str | None:
        """Its real path, or None if that is outside the project, as by `..` or a link."""
        path = self.path.removeprefix("/") if self.is_glob_in_the_root else self.path
        real = os.path.realpath(os.path.join(root, path))
        if _is_within(real, root) or _is_within(real, os.path.realpath(root)):  # most roots are real paths already
            return real
        return None


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def without_backslashes(spelling: str) -> str:
    r"""They separate folders, as on Windows, unless they escape the signs in `app/\[id\]` or `routes/\$id`."""
    if any(escape in spelling for escape in ("\\]", "\\)", "\\}", "/\\")):
        spelling = re.sub(r"\\([][(){}$@])", r"\1", spelling)
    return spelling.replace("\\", "/")
