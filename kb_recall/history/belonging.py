"""Which conversations, and which of their turns, are this project's."""

from __future__ import annotations

import hashlib
import json
import os
import re
import zlib
from enum import Enum, auto
from functools import cached_property

from kb_recall.history import places, stays
from kb_recall.history.clues import Clues
from kb_recall.history.discovery import TranscriptFile, TranscriptStart
from kb_recall.history.stays import Stay
from kb_recall.hosts.readers.turns import Scene, Turn
from kb_recall.store.checkout import Checkout, ancestors
from kb_recall.store.project import Project
from kb_recall.store.registry import registered_around
from kb_recall.store.store_names import store_names

CHUNK_BYTES = 1_000_000
_END_OF_FOLDER = rb'["/\\]'


class Whose(Enum):
    """What a folder is part of."""

    OURS = auto()
    ANOTHERS = auto()  # another repository or project
    NOBODYS = auto()
    UNKNOWN = auto()  # it is gone, or has changed hands since, so only the conversation itself can tell


class Belonging:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.roots = places.roots_of(project)
        self._stays = stays.look_at(project.home, self.roots)
        self._clues = Clues(project)
        self._stays_by_folder: dict[str, list[Stay]] = {}
        self._by_folder: dict[str, Whose] = {}
        self._relative_paths: dict[tuple[str, str], str] = {}

    def boundary(self) -> int:
        """Changes when a clone joins the project, a folder inside it becomes a project, or a root changes hands."""
        inside = [(path, name) for path, name in self._store_names.items() if self._root_around(path)]
        here = [stay for stay in self._stays if stay.root in self.roots]
        successors = {stay.since for place, stay in enumerate(here) if stays.last_at(here[:place], stay.root)}
        return zlib.crc32(repr([sorted(inside), sorted(successors)]).encode(errors="replace"))

    def folder_of(self, scene: Scene) -> str:
        return scene.cwd or self._roots_by_hash.get(scene.cwd_hash, "")

    @cached_property
    def _roots_by_hash(self) -> dict[str, str]:
        return {hashlib.sha256(os.fsencode(root)).hexdigest(): root for root in self.roots}

    def is_ours_at_start(self, file: TranscriptFile, start: TranscriptStart) -> bool:
        """Raises OSError."""
        whose = self.whose(start.scene, start.time)
        if whose is not Whose.UNKNOWN:
            return whose is Whose.OURS
        folder = self.folder_of(start.scene)
        here = self._stays_around(folder)
        if not here:
            return self._clues.show_a_lost_worktree(file, start.scene)
        latest = here[-1]
        then = _stay_at(here, start.time)
        if then and then.store == self._project.name:  # another may have come and gone unseen
            return not self._clues.show_another_project(file, start, latest.root)
        is_copied_or_resumed = then is None and file.changed >= latest.since
        if is_copied_or_resumed and latest.store == self._project.name:
            return True
        return self._clues.show_an_earlier_checkout(file, start, latest.root)

    def whose(self, scene: Scene, time: float) -> Whose:
        """Whose the folder was at that time."""
        folder = self.folder_of(scene)
        here = self._stays_around(folder)
        then = _stay_at(here, time)
        if then and then.store not in ("", self._project.name):
            return Whose.ANOTHERS
        if here and time < here[-1].since:
            return Whose.UNKNOWN
        if then and not then.store:
            return Whose.ANOTHERS if then.birthmark else Whose.NOBODYS
        if folder not in self._by_folder:
            self._by_folder[folder] = self._whose(folder)
        return self._by_folder[folder]

    def _stays_around(self, folder: str) -> list[Stay]:
        """Those at the root of ours that holds the folder. There are none if a nearer project or repository does."""
        if folder not in self._stays_by_folder:
            root = self._nearest_root(folder)
            self._stays_by_folder[folder] = [stay for stay in self._stays if stay.root == root]
        return self._stays_by_folder[folder]

    def _nearest_root(self, folder: str) -> str:
        if not _is_a_path(folder):
            return ""
        for each in ancestors(os.path.realpath(folder)):
            if each in self.roots:
                return each
            checkout = Checkout.at(each)
            if each in self._store_names or (checkout and not checkout.is_submodule):
                break
        return ""

    @cached_property
    def _store_names(self) -> dict[str, str]:
        return store_names(self._project.home)

    def _whose(self, folder: str) -> Whose:
        """Today."""
        if not _is_a_path(folder):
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

    def remains_ours(self, turn: Turn, *, was_ours: bool) -> bool:
        """A conversation that steps into a folder such as /tmp is still about the project that it came from."""
        whose = self.whose(turn.scene, turn.time)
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


def _stay_at(at_one_root: list[Stay], time: float) -> Stay | None:
    for stay in reversed(at_one_root):
        if stay.since <= time:
            return stay
    return None


def _is_a_path(folder: str) -> bool:
    return os.path.isabs(folder) and "\0" not in folder
