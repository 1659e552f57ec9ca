"""What commits, or the working tree, have changed, line by line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from kb_recall import git
from kb_recall.history import line_marks
from kb_recall.history.commit_graph import GIT_SECONDS
from kb_recall.store.project import Project

BATCH_COMMITS = 100
NEARBY_LINES = 100  # on each side of a change
# Whatever the user's settings say. A file too large for an agent to have typed counts as binary.
GIT_SETTINGS = ("core.quotePath=false", "core.bigFileThreshold=500k", "log.showSignature=false", "log.showRoot=true")
PLAIN_PATCH = ("-p", "-U0", "-M", "--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/")
_PATH = re.compile(r'^(?:--- "?a|\+\+\+ "?b)/(.*?)"?\t?$', re.MULTILINE)


class FileDiff:
    def __init__(self, patch: str) -> None:
        heading, _, hunks = patch.partition("\n@@")
        lines = hunks.split("\n")
        self.paths = set(_PATH.findall(heading))  # two, if it was renamed
        self.added = [line[1:] for line in lines if line.startswith("+")]
        self.removed = [line[1:] for line in lines if line.startswith("-")]
        self._nearby = [line[1:] for line in lines if line.startswith(" ")]

    @cached_property
    def added_marks(self) -> frozenset[int]:
        """Without the lines that were only moved or indented: an earlier commit brought those."""
        return line_marks.of_lines("\n".join(self.added)) - line_marks.of_lines("\n".join(self.removed))

    @cached_property
    def moved_marks(self) -> frozenset[int]:
        return line_marks.of_lines("\n".join(self.added)) - self.added_marks

    @cached_property
    def nearby_marks(self) -> frozenset[int]:
        """Of the unchanged lines around the change, as if they had been added."""
        return line_marks.of_lines("\n".join(self._nearby))

    @cached_property
    def marks(self) -> frozenset[int]:
        """A line that was moved counts as removed, and so goes to whoever took it from its old place."""
        return self.added_marks | line_marks.of_lines("", "\n".join(self.removed))

    @cached_property
    def token_marks(self) -> frozenset[int]:
        return line_marks.of_tokens(self.added, self.removed)


def git_text(project: Project, *arguments: str, stdin: str = "") -> str:
    output = git.run_bytes(project.root, *arguments, stdin=stdin.encode(), settings=GIT_SETTINGS, timeout=GIT_SECONDS)
    return output.decode(errors="replace")


def of_commits(project: Project, commits: list[str]) -> Iterator[tuple[str, list[FileDiff]]]:
    patch = (*PLAIN_PATCH, f"-U{NEARBY_LINES}")
    for start in range(0, len(commits), BATCH_COMMITS):
        batch = "\n".join(commits[start : start + BATCH_COMMITS])
        patches = git_text(project, "log", "--stdin", "--no-walk", "--format=%ncommit %H", *patch, stdin=batch)
        for entry in patches.split("\ncommit ")[1:]:
            yield entry.partition("\n")[0], _files_in(entry)


def uncommitted(project: Project, path: str) -> list[FileDiff] | None:
    """Under this path. None if git does not track it."""
    if not (project.checkout and project.checkout.commit() and git_text(project, "ls-files", "--", literal(path))):
        return None
    return _files_in("\n" + git_text(project, "diff", *PLAIN_PATCH, "HEAD", "--", literal(path)))


def of_new_file(path: str, lines: list[str]) -> FileDiff:
    return FileDiff("\n+".join([f"+++ b/{path}\n@@", *lines]))


def literal(path: str) -> str:
    """As a pathspec. The root is `.`."""
    return ":(top)" if path == "." else f":(top,literal){path}"


def _files_in(patch: str) -> list[FileDiff]:
    files = map(FileDiff, patch.split("\ndiff --git ")[1:])
    return [file for file in files if file.paths]
