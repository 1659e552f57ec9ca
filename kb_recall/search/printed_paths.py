"""Which of the project's files a path in a command's output means."""

from __future__ import annotations

import os
import posixpath
import re
from functools import cached_property

from kb_recall import shell
from kb_recall.index.database import Index
from kb_recall.store.anchor import Anchor

MOST_SIBLINGS = 200
_LIBRARY = r"(?:^|/)(?:node_modules|site-packages|dist-packages|\.cargo|rustc|pkg/mod|lib/python[\d.]*)/"


class PrintedPaths:
    """A tool prints a path from the folder that it ran in, which in a monorepo only its runner may know."""

    def __init__(self, index: Index, command: str, cwd: str, output: str) -> None:
        self._index = index
        self._project = index.project
        self._command = command
        self._cwd = cwd
        self._output = output
        self._known: dict[str, str] = {}

    def resolve(self, printed: str) -> str:
        """From the project's root; empty for a file that is not the project's, or that cannot be told."""
        if printed not in self._known:
            self._known[printed] = self._resolve(posixpath.normpath(printed.replace("\\", "/")))
        return self._known[printed]

    def _resolve(self, path: str) -> str:
        if path == "." or re.search(_LIBRARY, path):
            return ""
        for folder in self._folders:
            if os.path.isfile(os.path.join(folder, path)):
                return self._project.relative(path, folder)
        return self._among_anchored(path.lstrip("./"))

    @cached_property
    def _folders(self) -> list[str]:
        entered = []
        if re.search(r"\b(?:cd|pushd) | -C|--(?:prefix|cwd|dir)", self._command):  # the parser is slow to load
            effects = shell.read(self._command, self._cwd)
            entered = [*effects.entered, *(command.cwd for command in effects.commands)]
        return list(dict.fromkeys([*reversed(entered), self._cwd, self._project.root]))

    def _among_anchored(self, path: str) -> str:
        """The one that it is the end of, or that ends it, as when the project is at /app in a container."""
        anchors = self._index.triggers.file_anchors_named(posixpath.basename(path).lower())
        files = sorted({Anchor.parse(anchor).path for anchor in anchors}, key=len, reverse=True)
        for file in files:
            if f"/{path}".endswith(f"/{file}"):
                return file
        folders = [file.removesuffix(f"/{path}") for file in files if file.endswith(f"/{path}")]
        named = [folder for folder in folders if self._is_named(folder)]
        likely = named or [folder for folder in folders if not self._has_rival(folder, path)]
        return f"{likely[0]}/{path}" if len(likely) == 1 else ""

    def _is_named(self, folder: str) -> bool:
        """As by `pnpm --filter api`, or by the package on go's last line."""
        name = re.escape(posixpath.basename(folder))
        return bool(re.search(rf"(?<![\w-]){name}/?(?![\w/.-])", f"{self._command}\n{self._output}"))

    def _has_rival(self, folder: str, path: str) -> bool:
        """Whether a package beside this one has such a file too."""
        parent, own = os.path.split(os.path.join(self._project.root, folder))
        try:
            siblings = [name for name in os.listdir(parent)[:MOST_SIBLINGS] if name != own]
        except OSError:
            return False
        return any(os.path.isfile(os.path.join(parent, sibling, path)) for sibling in siblings)
