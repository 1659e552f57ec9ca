"""An anchor names code: `path`, a glob, `path::symbol` or `path:10-20`, from the project's root."""

from __future__ import annotations

import os
import posixpath
import re
from typing import NamedTuple

_LINES = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?")


class Anchor(NamedTuple):
    path: str
    symbol: str = ""
    lines: tuple[int, int] | None = None  # one-based, inclusive

    @classmethod
    def parse(cls, spelling: str) -> Anchor:
        path, _, symbol = spelling.strip().replace("\\", "/").partition("::")
        if not symbol and (ranged := _LINES.fullmatch(path)):
            return cls(posixpath.normpath(ranged[1]), "", (int(ranged[2]), int(ranged[3] or ranged[2])))
        return cls(posixpath.normpath(path), symbol.strip())

    def __str__(self) -> str:
        if self.lines:
            return f"{self.path}:{self.lines[0]}-{self.lines[1]}"
        return f"{self.path}::{self.symbol}" if self.symbol else self.path

    @property
    def may_be_glob(self) -> bool:
        """A literal file comes first: `app/[id]/page.tsx` names itself."""
        return any(sign in self.path for sign in "*?[{")

    def file_in(self, root: str) -> str | None:
        """Its real path, or None if that is outside the project, as by `..` or a link."""
        real, top = os.path.realpath(os.path.join(root, self.path)), os.path.realpath(root)
        return real if real == top or real.startswith(os.path.join(top, "")) else None
