"""The commits that shaped a file, a folder or some lines, through renames and moves."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from typing import NamedTuple

from kb_recall import git
from kb_recall.history import diffs
from kb_recall.history.diffs import git_text, literal
from kb_recall.store.anchor import LineRange
from kb_recall.store.project import Project

_FORMAT = "--format=%x01%H %at %ct%n%aN%n%s%n"
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_BLAMED = re.compile(r"^([0-9a-f]{40,64}) \d+ \d+", re.MULTILINE)


class ShapingCommit(NamedTuple):
    id: str
    written_at: float
    committed_at: float
    author: str
    subject: str


class Shaping(NamedTuple):
    commits: list[ShapingCommit]  # newest first
    paths: frozenset[str]  # every name that the code has had


def of_path(project: Project, path: str) -> Shaping:
    if not (project.checkout and project.checkout.commit()):
        return Shaping([], frozenset([path]))
    is_folder = os.path.isdir(os.path.join(project.root, path))
    in_head = literal(_name_in_head(project, path))
    log = git_text(project, "log", "--no-merges", "--name-only", _FORMAT, "HEAD", "--", in_head)
    if not is_folder:  # following a rename can lose a commit of another branch, so both are asked for
        log += git_text(project, "log", "--no-merges", "--name-only", "--follow", _FORMAT, "HEAD", "--", in_head)
    names = {name for entry in log.split("\x01") for name in entry.split("\n")[3:] if name}
    return Shaping(_commits_in(log), frozenset({path, *names}))


def _name_in_head(project: Project, path: str) -> str:
    """Another, if the file's renaming is staged and not yet committed."""
    fields = git_text(project, "diff", "--cached", "-M", "--diff-filter=R", "--name-status", "-z").split("\0")
    former_names = dict(zip(fields[2::3], fields[1::3], strict=True))
    return former_names.get(path, path)


def of_lines(project: Project, path: str, ranges: list[LineRange]) -> Shaping:
    """The lines are those of the working tree."""
    whole = of_path(project, path)
    log = ""
    with suppress(git.GitFailedError):  # HEAD does not have the file
        changes = git_text(project, "diff", *diffs.PLAIN_PATCH, "HEAD", "--", literal(path))
        committed = filter(None, (_before(changes, lines) for lines in ranges))
        if options := [f"-L{lines.first},{lines.last}:{path}" for lines in committed]:
            log = git_text(project, "log", "--no-merges", "--no-patch", _FORMAT, *options, "HEAD")
    with suppress(git.GitFailedError):  # git does not track it
        options = [f"-L{lines.first},{lines.last}" for lines in ranges]
        blame = git_text(project, "blame", "--porcelain", "--ignore-revs-file=", "-w", "-M", "-C", *options, "--", path)
        if origins := "\n".join({commit for commit in _BLAMED.findall(blame) if commit.strip("0")}):
            log += git_text(project, "log", "--stdin", "--no-walk", _FORMAT, stdin=origins)
        moved_from = re.findall(r"^filename (.*)", blame, re.MULTILINE)
        whole = whole._replace(paths=whole.paths.union(moved_from))
    return whole._replace(commits=_commits_in(log))


def _commits_in(log: str) -> list[ShapingCommit]:
    commits = {}
    for entry in re.split(r"(?:^|\n)\x01", log)[1:]:
        numbers, author, subject, *_ = entry.split("\n")
        commit, written_at, committed_at = numbers.split(" ")
        commits[commit] = ShapingCommit(commit, float(written_at or 0), float(committed_at or 0), author, subject)
    return sorted(commits.values(), key=lambda commit: -commit.committed_at)


def _before(changes: str, lines: LineRange) -> LineRange | None:
    """Where the lines, or those that they replaced, stood before these changes. None if all are new."""
    first, last = lines
    for old_start, old_count, new_start, new_count in _hunks_in(changes):
        growth = new_count - old_count
        if lines.first >= new_start + new_count:
            first -= growth
        elif lines.first >= new_start:
            first = old_start
        if lines.last >= new_start + new_count:
            last -= growth
        elif lines.last >= new_start:
            last = old_start + old_count - 1
    return LineRange(first, last) if first <= last else None


def _hunks_in(changes: str) -> list[tuple[int, int, int, int]]:
    """Git gives an empty side the number of the line before it. Here it has that of the line after it."""
    hunks = []
    for old_start, old_lines, new_start, new_lines in _HUNK.findall(changes):
        old_count = int(old_lines or 1)
        new_count = int(new_lines or 1)
        hunks.append((int(old_start) + (old_count == 0), old_count, int(new_start) + (new_count == 0), new_count))
    return hunks
