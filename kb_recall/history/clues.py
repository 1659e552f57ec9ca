"""What shows that a conversation was about this repository, where its folder does not."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property

from kb_recall import git
from kb_recall.history import commit_graph
from kb_recall.history.discovery import TranscriptFile, TranscriptStart
from kb_recall.hosts.readers.turns import Scene, Turn, TurnKind
from kb_recall.store.project import Project

MOST_CLUES = 50
ENOUGH_FILES = 3
_NEW_COMMIT = re.compile(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,64})\] (.+)$", re.MULTILINE)  # as `git commit` reports it
# The start of a file's name, up to its first dot. Unrelated projects have these in common.
_STOCK_NAMES = frozenset(
    """__init__ agents app build cargo changelog claude config conftest contributing docker-compose dockerfile gemfile
    gemini globals go index layout lib license main makefile manage mod models next package package-lock page pom
    pyproject readme requirements server settings setup styles tsconfig types urls utils views vite""".split()  # noqa: SIM905
)


class Clues:
    def __init__(self, project: Project) -> None:
        self._project = project

    def show_a_lost_worktree(self, file: TranscriptFile, start: Scene) -> bool:
        """Git forgets a worktree that is removed, so only what happened in it can show that it was ours."""
        return self._has_our_commit(file, start) or self._is_our_branch(file, start)

    def show_an_earlier_checkout(self, file: TranscriptFile, start: TranscriptStart, root: str) -> bool:
        """Whether what stood at `root` before the present checkout was this project too."""
        if self._has_our_files(file, start, root):
            return True
        return self._has_our_commit(file, start.scene)

    def show_another_project(self, file: TranscriptFile, start: TranscriptStart, root: str) -> bool:
        """Whether it worked on files, of which this project has none, and made none of its commits."""
        paths = set(_telling_paths(file, root))
        if not paths or any(map(self._has_file, paths)):
            return False
        return not self._has_our_commit(file, start.scene)

    def _has_our_files(self, file: TranscriptFile, start: TranscriptStart, root: str) -> bool:
        """Whether most of the files that it worked on are here. The reading stops as soon as that is plain."""
        is_older_than_the_project = start.time < self._first_commit_time
        if is_older_than_the_project and start.scene.branch:  # with no branch, it may be from before `git init`
            return False
        lead = 0
        for path in _telling_paths(file, root):
            lead += 1 if self._has_file(path) else -1
            if lead == ENOUGH_FILES:
                break
        return lead > 0

    def _has_file(self, path: str) -> bool:
        return os.path.isfile(os.path.join(self._project.root, path))

    @cached_property
    def _first_commit_time(self) -> float:
        times = git.ask(self._project.root, "rev-list", "--max-parents=0", "--no-commit-header", "--format=%at", "HEAD")
        return min(map(float, times.split()), default=0)

    def _has_our_commit(self, file: TranscriptFile, start: Scene) -> bool:
        """Whether it started on one, or made one. A short hash may match by chance, but not with its subject."""
        if start.commit and all(self._exist([f"{start.commit}^{{commit}}"])):
            return True
        subjects: dict[str, str] = {}
        for turn in _turns_in(file, start.cwd):
            if "git commit" in turn.text:
                subjects.update(_NEW_COMMIT.findall(turn.output))
        try:
            messages = commit_graph.messages(self._project, list(subjects)[:MOST_CLUES])
        except git.GitError:
            return False
        return any(message.text.partition("\n")[0] in subjects.values() for message in messages)

    def _is_our_branch(self, file: TranscriptFile, start: Scene) -> bool:
        """Projects may share a branch's name, so the files, or else the folder's name, must fit too."""
        branch = start.branch
        if not branch or self._project.is_trunk(branch) or not all(self._exist([f"refs/heads/{branch}"])):
            return False
        paths = [path for turn in _turns_in(file, start.cwd) if (path := _path_within(turn, start.cwd))]
        if paths:
            return all(self._exist([f"refs/heads/{branch}:{path}" for path in paths]))
        folder = os.path.basename(start.cwd)
        return folder.startswith(os.path.basename(self._project.path)) or folder.endswith(branch.rpartition("/")[2])

    def _exist(self, objects: list[str]) -> list[bool]:
        asked = "".join(f"{name}\n" for name in objects[:MOST_CLUES]).encode(errors="replace")
        try:
            answers = git.run_bytes(self._project.root, "cat-file", "--batch-check=found", stdin=asked)
        except git.GitError:
            return [False]
        return [answer == b"found" for answer in answers.splitlines()]


def _turns_in(file: TranscriptFile, folder: str) -> Iterator[Turn]:
    return (turn for turn in file.reader().turns() if turn.scene.cwd == folder)


def _telling_paths(file: TranscriptFile, root: str) -> Iterator[str]:
    """Each file that it read or edited under `root`, once, but for those that any project might have."""
    seen = set()
    for turn in file.reader().turns():
        path = _path_within(turn, root)
        name = os.path.basename(path).partition(".")[0].lower()
        if name and name not in _STOCK_NAMES and not path.startswith(".") and path not in seen:
            seen.add(path)
            yield path


def _path_within(turn: Turn, folder: str) -> str:
    if turn.kind not in (TurnKind.READ, TurnKind.EDIT) or turn.has_failed:
        return ""
    full = os.path.normpath(os.path.join(turn.scene.cwd or folder, turn.path))
    if not full.startswith(os.path.join(folder, "")):
        return ""
    return os.path.relpath(full, folder).replace(os.sep, "/")
