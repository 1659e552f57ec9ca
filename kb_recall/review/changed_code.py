"""The files and symbols that differ between a base and the working tree."""

from __future__ import annotations

import re
from typing import NamedTuple

from kb_recall import git
from kb_recall.anchors.fingerprints import Fingerprint, SavedFingerprint, exists_in
from kb_recall.anchors.history import ProjectHistory
from kb_recall.anchors.source import Source
from kb_recall.anchors.worktree import Worktree
from kb_recall.store.anchor import Anchor, LineRange

DIFF_SECONDS = 120
_HUNK_HEADING = re.compile(r"^@@ -\S+ \+(?P<first>\d+)(?:,(?P<count>\d+))? @@", re.MULTILINE)


class ChangedFile(NamedTuple):
    """Paths are from the project's root. They differ only after a rename."""

    old_path: str
    path: str


class ChangedCode:
    def __init__(self, root: str, base_commit: str) -> None:
        self._root = root
        self._base = base_commit
        self._history = ProjectHistory(Worktree(root))
        self.files = self._changed_files()
        self.by_path = {path: file for file in self.files for path in file}  # a renamed file is there twice

    def touches(self, anchor: Anchor, saved: SavedFingerprint, file: ChangedFile) -> bool:
        """Whether the change to a file reaches what the anchor names there. If that cannot be told, it does."""
        if not (anchor.symbol or anchor.lines) or file.old_path != file.path:
            return True
        old = self._history.at(self._base, file.path)
        new = self._history.worktree.source(file.path)
        if not old or not new:
            return True
        if anchor.lines:
            fingerprint = Fingerprint.read(saved)
            return not (fingerprint.lines_in(old, anchor.lines) and fingerprint.lines_in(new, anchor.lines))
        if not new.language or not (exists_in(old, anchor) and exists_in(new, anchor)):
            return True
        return _symbol_digests(old, anchor) != _symbol_digests(new, anchor)

    def first_changed_line(self, anchor: Anchor, file: ChangedFile) -> int | None:
        """In the file as it is now, and within what the anchor names if possible. None for a deleted file."""
        source = self._history.worktree.source(file.path)
        if not source:
            return None
        hunks = self._hunks(file)
        if named := _lines_named(source, anchor):
            for hunk in hunks:
                if hunk.first <= named.last and named.first <= hunk.last:
                    return max(hunk.first, named.first)
        return hunks[0].first if hunks else 1

    def _changed_files(self) -> list[ChangedFile]:
        try:
            listing = self._diff("--name-status", "-z", "--find-renames", self._base, "--")
        except git.GitFailedError:  # a partial clone may lack the old files, by which renames are found
            listing = self._diff("--name-status", "-z", "--no-renames", self._base, "--")
        files = []
        fields = iter(listing.split("\0")[:-1])
        for status in fields:
            old_path = next(fields)
            path = next(fields) if status.startswith("R") else old_path
            files.append(ChangedFile(old_path, path))
        return files

    def _hunks(self, file: ChangedFile) -> list[LineRange]:
        """Lines that were only removed are stood for by the line above them."""
        options = ("--unified=0", "--inter-hunk-context=0", "--find-renames", "--no-color", "--no-textconv")
        try:
            patch = self._diff(*options, self._base, "--", *(f":(literal){path}" for path in file))
        except git.GitFailedError:
            return []
        hunks = []
        for heading in _HUNK_HEADING.finditer(patch):
            first = max(int(heading["first"]), 1)
            count = max(int(heading["count"] or 1), 1)
            hunks.append(LineRange(first, first + count - 1))
        return hunks

    def _diff(self, *arguments: str) -> str:
        return git.run(self._root, "diff", "--relative", "--no-ext-diff", *arguments, timeout=DIFF_SECONDS)


def _symbol_digests(source: Source, anchor: Anchor) -> list[str]:
    return [source.symbol_digest(name) for name in Fingerprint().names_in(source, anchor.symbol)]


def _lines_named(source: Source, anchor: Anchor) -> LineRange | None:
    if not anchor.symbol:
        return anchor.lines
    names = Fingerprint().names_in(source, anchor.symbol)
    if not names:
        return None
    span = source.symbols[names[0]][0].range()
    return LineRange(span.start.line + 1, span.end.line + 1)
