"""The project's files as they are now. Each is read at most once.

What needs git's list of files raises GitError if git cannot give it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from kb_recall import git
from kb_recall.anchors.dialogue import GitObjects, IgnoreRules
from kb_recall.anchors.languages import family_of
from kb_recall.anchors.source import Source
from kb_recall.anchors.tokens import digest
from kb_recall.errors import RefusedError
from kb_recall.store.anchor import Anchor
from kb_recall.store.checkout import Checkout, file_stamp
from kb_recall.store.path_set import PathSet

MAX_FILES_WITHOUT_GIT = 50_000
LISTING_SECONDS = 30
_DEPENDENCY_FOLDERS = {"node_modules", "__pycache__", "site-packages", "venv"}
NO_FETCH = {"GIT_NO_LAZY_FETCH": "1"}
_SUBMODULE_MODE = "160000"
_UNTRACKED_TAG = "? "
_SKIP_WORKTREE_TAG = "S"


class _Listing(NamedTuple):
    paths: list[str]  # tracked or not, but never ignored
    skipped: dict[str, str]  # the blob of each file that git need not put on disk, as in a sparse checkout
    closed_submodules: list[str]


class Worktree:
    revision = "HEAD"  # the commit that its history leads up to
    is_on_disk = True

    def __init__(self, root: str) -> None:
        self.root = root
        self.objects = GitObjects(root)
        self._ignore_rules = IgnoreRules(root)
        self._sources: dict[str, Source | None] = {}
        self._real_folders: dict[str, str | None] = {}

    def source(self, path: str) -> Source | None:
        """A file that a sparse checkout leaves out is read from git."""
        if path not in self._sources:
            source = self.read(path)
            if not source and (blob := self._left_out.get(path)):
                source = Source(path, self.objects.blob(blob))
            self._sources[path] = source
        return self._sources[path]

    def read(self, path: str) -> Source | None:
        """A file on disk, without keeping it and without asking git."""
        return self._sources.get(path) or Source.read(self._real_path(path), path)

    def _real_path(self, path: str) -> str | None:
        """As `Anchor.file_in`, but each folder is resolved only once."""
        if "\0" in path:
            return None
        folder, _, name = path.rpartition("/")
        if not folder or name == ".." or os.path.islink(os.path.join(self.root, path)):
            return Anchor(path).file_in(self.root)
        if folder not in self._real_folders:
            self._real_folders[folder] = Anchor(folder).file_in(self.root)
        real_folder = self._real_folders[folder]
        return os.path.join(real_folder, name) if real_folder else None

    def source_in_other_case(self, path: str) -> Source | None:
        """The file that `path` names if letter case is ignored, as triggers and some file systems ignore it."""
        if real_path := self._paths_by_lower_case.get(path.lower()):
            return self.source(real_path)
        return None

    def holds(self, anchor: Anchor) -> bool:
        """Whether its path stays inside the project."""
        return self._real_path(anchor.path) is not None

    def ignores(self, path: str) -> bool:
        """Git never ignores a file that it tracks."""
        return bool(self._listing.paths) and path not in self._listed and self._ignore_rules.cover(path)

    def has_folder_or_match(self, anchor: Anchor) -> bool:
        real = self._real_path(anchor.path)
        return bool(real and os.path.isdir(real)) or self._path_set.has_any_under(anchor)

    def closed_submodule_around(self, anchor: Anchor) -> str:
        """A submodule that is not checked out, and in which the anchor could lie."""
        folder = _fixed_part(anchor) + "/"
        for submodule in self._listing.closed_submodules:
            is_inside_it = folder.startswith(f"{submodule}/")
            glob_reaches_it = anchor.may_be_glob and (folder == "./" or submodule.startswith(folder))
            if is_inside_it or glob_reaches_it:
                return submodule
        return ""

    def left_out_file_with(self, word: str, like: str) -> str:
        """A file of the same language as `like` that is not on disk, and has `word` in it."""
        candidates = {path for path in self._left_out if family_of(path) == family_of(like)} - {like}
        if not candidates:
            return ""
        # Asked which files have the word, git would fail if none has, just as when it cannot read them.
        search = ("grep", "--cached", "-z", "--fixed-strings", "--word-regexp", "-e", word)
        without = git.run(self.root, *search, "--files-without-match", timeout=LISTING_SECONDS, env=NO_FETCH)
        return min(candidates - set(without.split("\0")), default="")

    @property
    def paths(self) -> Collection[str]:
        """Of the files that are at hand: those on disk."""
        return self._stamps

    @cached_property
    def stamp(self) -> str:
        """Differs once any file is added, removed or written."""
        return digest([*self._stamps, *self._stamps.values(), *self._left_out, *self._left_out.values()])

    @cached_property
    def _stamps(self) -> dict[str, str]:
        paths = self._listing.paths or islice(self._walk(), MAX_FILES_WITHOUT_GIT)
        return {path: stamp for path in paths if (stamp := file_stamp(f"{self.root}/{path}"))}

    @cached_property
    def _listed(self) -> set[str]:
        return set(self._listing.paths)

    @cached_property
    def _path_set(self) -> PathSet:
        return PathSet([*self.paths, *self._left_out])

    @cached_property
    def _paths_by_lower_case(self) -> dict[str, str]:
        return {path.lower(): path for path in [*self.paths, *self._left_out]}

    @cached_property
    def _left_out(self) -> dict[str, str]:
        skipped = self._listing.skipped
        return {path: blob for path, blob in skipped.items() if path not in self.paths}

    @property
    def _listing(self) -> _Listing:
        if isinstance(self._listing_or_error, git.GitError):
            raise git.GitError(str(self._listing_or_error))
        return self._listing_or_error

    @cached_property
    def _listing_or_error(self) -> _Listing | git.GitError:
        """A git that hangs is waited for only once."""
        listing = _Listing([], {}, [])
        try:
            if Checkout.around(self.root):
                self._list_into(listing, "")
        except git.GitError as error:
            return error
        return listing

    def _list_into(self, listing: _Listing, prefix: str) -> None:
        """`prefix` is a submodule's folder with its slash, or empty."""
        folder = os.path.join(self.root, prefix)
        options = ("-z", "-t", "--stage", "--cached", "--others", "--exclude-standard")
        entries = git.run(folder, "ls-files", *options, timeout=LISTING_SECONDS, env=NO_FETCH)
        for entry in entries.split("\0")[:-1]:
            if entry.startswith(_UNTRACKED_TAG):
                listing.paths.append(prefix + entry.removeprefix(_UNTRACKED_TAG))
                continue
            facts, _, name = entry.partition("\t")
            tag, mode, blob, _ = facts.split()
            path = prefix + name
            listing.paths.append(path)
            if mode == _SUBMODULE_MODE and Checkout.at(os.path.join(self.root, path)):
                self._list_into(listing, f"{path}/")
            elif mode == _SUBMODULE_MODE:
                listing.closed_submodules.append(path)
            elif tag == _SKIP_WORKTREE_TAG:
                listing.skipped[path] = blob

    def _walk(self) -> Iterator[str]:
        for folder, folders, names in os.walk(self.root):
            folders[:] = sorted(name for name in folders if _is_own_folder(name))
            for name in sorted(names):
                yield os.path.relpath(os.path.join(folder, name), self.root).replace(os.sep, "/")


class CommitTree(Worktree):
    """The project's files as a commit has them."""

    is_on_disk = False

    def __init__(self, root: str, revision: str) -> None:
        super().__init__(root)
        self.revision = revision

    def read(self, path: str) -> Source | None:
        blob = self._listing.skipped.get(path)
        return Source(path, self.objects.blob(blob)) if blob else None

    def has_folder_or_match(self, anchor: Anchor) -> bool:
        return self._path_set.has_any_under(anchor)

    @property
    def paths(self) -> Collection[str]:
        return self._listing.skipped

    @cached_property
    def stamp(self) -> str:
        return self.revision

    def _list_into(self, listing: _Listing, prefix: str) -> None:
        entries = git.run(self.root, "ls-tree", "-r", "-z", self.revision, timeout=LISTING_SECONDS, env=NO_FETCH)
        for entry in entries.split("\0")[:-1]:
            facts, _, path = entry.partition("\t")
            mode, _, blob = facts.split()
            if mode == _SUBMODULE_MODE:
                listing.closed_submodules.append(path)
            else:
                listing.paths.append(path)
                listing.skipped[path] = blob


def commit_tree(root: str, ref: str) -> CommitTree:
    may_be_a_ref = not ref.startswith("-") and "\0" not in ref
    if may_be_a_ref and (commit := git.ask(root, "rev-parse", "--quiet", "--verify", f"{ref}^{{commit}}")):
        return CommitTree(root, commit)
    raise RefusedError(f"{ref!r} is not in this clone. Name a branch or a commit, and fetch it.")


def _is_own_folder(name: str) -> bool:
    return not name.startswith(".") and name not in _DEPENDENCY_FOLDERS


def _fixed_part(anchor: Anchor) -> str:
    """The anchor's path, or of a glob the folder that holds all its matches."""
    if not anchor.may_be_glob:
        return anchor.path
    before_wildcard = re.split(r"[*?\[{]", anchor.path)[0]
    return before_wildcard.rpartition("/")[0] or "."
