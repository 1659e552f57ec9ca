"""Which conversations, and which of their turns, are this project's."""

from __future__ import annotations

import hashlib
import json
import os
import re
import zlib
from enum import Enum, auto
from functools import cached_property

from kb_recall import git
from kb_recall.history import commit_graph, places
from kb_recall.history.discovery import TranscriptFile
from kb_recall.hosts.readers.turns import Scene, Turn, TurnKind
from kb_recall.store.checkout import Checkout, ancestors
from kb_recall.store.project import Project
from kb_recall.store.registry import registered_around
from kb_recall.store.store_names import store_names

CHUNK_BYTES = 1_000_000
MOST_CLUES = 50
_END_OF_FOLDER = rb'["/\\]'
_NEW_COMMIT = re.compile(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,64})\] (.+)$", re.MULTILINE)  # as `git commit` reports it


class Whose(Enum):
    """What a folder is part of."""

    OURS = auto()
    ANOTHERS = auto()  # another repository or project
    NOBODYS = auto()
    UNKNOWN = auto()  # it is gone, and was not in any repository that is still there


class Belonging:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.roots = places.roots_of(project)
        self._by_folder: dict[str, Whose] = {}
        self._relative_paths: dict[tuple[str, str], str] = {}

    def boundary(self) -> int:
        """Changes when a clone joins the project, or a folder inside it becomes a project of its own."""
        names = store_names(self._project.home)
        inside = [(path, name) for path, name in names.items() if self._root_around(path)]
        return zlib.crc32(repr(sorted(inside)).encode(errors="replace"))

    def folder_of(self, scene: Scene) -> str:
        return scene.cwd or self._roots_by_hash.get(scene.cwd_hash, "")

    @cached_property
    def _roots_by_hash(self) -> dict[str, str]:
        return {hashlib.sha256(os.fsencode(root)).hexdigest(): root for root in self.roots}

    def whose(self, scene: Scene) -> Whose:
        folder = self.folder_of(scene)
        if folder not in self._by_folder:
            self._by_folder[folder] = self._whose(folder)
        return self._by_folder[folder]

    def _whose(self, folder: str) -> Whose:
        if not os.path.isabs(folder) or "\0" in folder:
            return Whose.NOBODYS
        is_gone = not os.path.isdir(folder)
        if is_gone and self._was_in_a_worktree(folder):
            return Whose.OURS
        if project := registered_around(self._project.home, folder):
            return Whose.OURS if project.name == self._project.name else Whose.ANOTHERS
        if is_gone:
            return Whose.UNKNOWN
        return Whose.ANOTHERS if Checkout.around(folder) else Whose.NOBODYS

    def _was_in_a_worktree(self, folder: str) -> bool:
        return any(each in self.roots and not os.path.isdir(each) for each in ancestors(os.path.realpath(folder)))

    def stays_ours(self, scene: Scene, *, was_ours: bool) -> bool:
        """A conversation that steps into a folder such as /tmp is still about the project that it came from."""
        whose = self.whose(scene)
        if whose in (Whose.NOBODYS, Whose.UNKNOWN):
            return was_ours
        return whose is Whose.OURS

    def is_named_in(self, file: TranscriptFile, offset: int) -> bool:
        """A quick look at the bytes of a conversation that began elsewhere, and may have moved here."""
        signs = {json.dumps(root, ensure_ascii=False)[:-1].encode(errors="replace") for root in self._outermost_roots}
        overlap = max(map(len, signs)) + 1
        with open(file.path, "rb") as opened:
            for position in range(max(offset - overlap, 0), file.size, CHUNK_BYTES):
                opened.seek(position)
                chunk = opened.read(CHUNK_BYTES + overlap)
                if any(sign in chunk and re.search(re.escape(sign) + _END_OF_FOLDER, chunk) for sign in signs):
                    return True
        return False

    @cached_property
    def _outermost_roots(self) -> list[str]:
        return [root for root in self.roots if self.roots.isdisjoint(ancestors(root)[1:])]

    def was_held_in_a_lost_worktree(self, file: TranscriptFile, start: Scene) -> bool:
        """Git forgets a worktree that is removed, so only what happened in it can show that it was ours."""
        if start.commit and all(self._exist([f"{start.commit}^{{commit}}"])):
            return True
        subjects: dict[str, str] = {}
        paths = []
        for turn in file.reader().turns():
            if turn.scene.cwd != start.cwd:
                continue
            if "git commit" in turn.text:
                subjects.update(_NEW_COMMIT.findall(turn.output))
            if path := _path_within(turn, start.cwd):
                paths.append(path)
        return self._has_any_commit(subjects) or self._is_our_branch(start, paths)

    def _has_any_commit(self, subjects: dict[str, str]) -> bool:
        """`subjects` is by short hash. That may match another project's commit by chance, but not with its subject."""
        try:
            messages = commit_graph.messages(self._project, list(subjects)[:MOST_CLUES])
        except git.GitError:
            return False
        return any(message.text.partition("\n")[0] in subjects.values() for message in messages)

    def _is_our_branch(self, start: Scene, paths: list[str]) -> bool:
        """Projects may share a branch's name, so the files, or else the folder's name, must fit too."""
        branch = start.branch
        if not branch or self._project.is_trunk(branch) or not all(self._exist([f"refs/heads/{branch}"])):
            return False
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

    def relative(self, path: str, scene: Scene) -> str:
        """A file's path from the root of its worktree; empty if it lies outside the project."""
        place = (self.folder_of(scene), path)
        if place not in self._relative_paths:
            self._relative_paths[place] = self._relative(*place)
        return self._relative_paths[place]

    def _relative(self, folder: str, path: str) -> str:
        full = os.path.normpath(os.path.join(folder, path))
        root = self._root_around(os.path.dirname(full))
        if not root and full.startswith(os.path.join(folder, "")) and self._whose(folder) is not Whose.NOBODYS:
            root = folder  # a lost worktree, or the project by way of a link
        if not root:
            return ""
        return full[len(root) :].lstrip(os.sep).replace(os.sep, "/")

    def _root_around(self, folder: str) -> str:
        holding = [root for root in self.roots if folder == root or folder.startswith(root + os.sep)]
        return max(holding, key=len, default="")


def _path_within(turn: Turn, folder: str) -> str:
    if turn.kind not in (TurnKind.READ, TurnKind.EDIT) or turn.has_failed:
        return ""
    full = os.path.normpath(os.path.join(folder, turn.path))
    if not full.startswith(os.path.join(folder, "")):
        return ""
    return os.path.relpath(full, folder).replace(os.sep, "/")
