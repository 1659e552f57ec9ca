"""Committing and merging a KB's files. Callers hold the store's lock.

We merge the files ourselves: git rewrites them in place, and a kill would leave them torn.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from kb_recall.sharing import commit_messages, driver, outgoing, paths
from kb_recall.sharing.clone import ABSENT, EXECUTABLE, LINK, SUBMODULE, Clone, Contents, PathChange
from kb_recall.sharing.commit_messages import CommitKind
from kb_recall.sharing.committer import Committer
from kb_recall.store import files, withheld

UNTRACKED, IGNORED = "??", "!!"  # in git's status


class Status(NamedTuple):
    changed: list[str]  # what the next commit would hold
    withheld: list[str]  # links, and files of a KB that the person has told this clone alone to ignore


class WorkingCopy:
    def __init__(self, clone: Clone) -> None:
        self.clone = clone

    @cached_property
    def committer(self) -> Committer:
        return Committer(self.clone)

    def status(self) -> Status:
        """A stray file, such as an editor's backup, is not ours to publish."""
        options = ["--porcelain", "-z", "--untracked-files=all", "--ignored", "--no-renames", "--ignore-submodules=all"]
        paths_by_state = defaultdict(list)
        for line in self.clone.git("status", *options).split("\0")[:-1]:
            paths_by_state[line[:2]].append(line[3:])
        untracked = [file for path in paths_by_state.pop(UNTRACKED, []) for file in self._files_at(path)]
        ignored = list(filter(self._is_ours_to_send, paths_by_state.pop(IGNORED, [])))
        ignored_on_purpose = withheld.ignored_on_purpose(self.clone.project, ignored)

        changed = list(filter(paths.is_safe, chain(*paths_by_state.values())))
        changed += filter(self._is_text_to_send, untracked)
        changed += [path for path in ignored if path not in ignored_on_purpose]
        links = list(filter(self._is_link_to_notes, untracked))
        return Status(list(dict.fromkeys(changed)), withheld=ignored_on_purpose + links)

    def _is_ours_to_send(self, path: str) -> bool:
        return paths.is_ours(path) and self.clone.may_write(path)

    def _is_text_to_send(self, path: str) -> bool:
        return paths.is_mergeable(path) and self.clone.may_write(path)

    def _files_at(self, path: str) -> list[str]:
        """Git does not look into a folder that has a .git of its own, and lists only the folder."""
        if not path.endswith("/"):
            return [path]
        inside = [path + name for name in os.listdir(os.path.join(self.clone.folder, path))]
        return list(filter(paths.is_ours, inside))

    def _is_link_to_notes(self, path: str) -> bool:
        full = os.path.join(self.clone.folder, path)
        return os.path.islink(full) and (paths.is_ours(path) or os.path.isdir(full))

    def commit(self, head: str, changed: list[str], merging: Iterable[str] = ()) -> str:
        """Commit these paths, once they are known to hold no secret. Returns the new HEAD."""
        other_parents = list(merging)
        if not changed and not other_parents:
            return head
        committed = self.clone.files_at(head, changed)
        present = {path: data for path in changed if (data := self.clone.read(path)) is not None}
        outgoing.check_files(self.clone.project, present, committed)
        # Where only git's view of a file's mode or line ends has changed, someone else's file is left as it was.
        untouched = {path for path in present if present[path] == committed.get(path) and not paths.is_ours(path)}
        to_stage = [path for path in changed if other_parents or path not in untouched]
        self._stage(to_stage)
        kind = CommitKind.MERGE if other_parents else CommitKind.SAVE
        contents = {path: (committed.get(path), present.get(path)) for path in to_stage}
        message = commit_messages.message(self.clone.project, kind, contents)
        return self._commit_index(message, head, [head, *other_parents])

    def commit_all(self, merging: Iterable[str] = ()) -> str:
        return self.commit(self.clone.commit_of("HEAD"), self.status().changed, merging)

    def _stage(self, changed: list[str]) -> None:
        shared = [path for path in changed if not paths.stays_local(path)]
        local = [path for path in changed if paths.stays_local(path)]
        if shared:
            self.clone.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=_listed(shared))
        if local:
            self.clone.git("update-index", "--force-remove", "-z", "--stdin", stdin=_listed(local))

    def _commit_index(self, message: str, head: str, parents: list[str]) -> str:
        tree = self.clone.git("write-tree")
        parents = [parent for parent in parents if parent]
        if len(parents) == 1 and self.clone.git("rev-parse", f"{parents[0]}^{{tree}}") == tree:
            commit = parents[0]
        else:
            commit = self.committer.commit(tree, message, parents)
        if commit != head:
            self.clone.git("update-ref", "-m", message.partition("\n")[0], "HEAD", commit, head)
        return commit

    def merge(self, head: str, base: str, theirs: str) -> tuple[str, dict[str, Contents]]:
        """Merge a commit into a clean clone. Returns the new HEAD and what was written. Safe to repeat if cut short."""
        if base == theirs:
            return head, {}
        changes = self.clone.changes(base, theirs)
        written = self.take(changes)
        if not head:  # with no commits of its own, a clone starts on their history, and its files are changes to that
            self.clone.git("read-tree", theirs)
            self.clone.git("update-ref", "HEAD", theirs)
            return theirs, written
        self._stage_merge(changes, written)
        parents = [theirs] if base == head else [head, theirs]
        message = commit_messages.message(self.clone.project, CommitKind.MERGE, {})
        return self._commit_index(message, head, parents), written

    def _stage_merge(self, changes: dict[str, PathChange], written: Iterable[str]) -> None:
        """Their versions go in as they are, bytes and modes, whatever this system makes of the files."""
        entries = []
        differing = [path for path in written if path not in changes]
        for path, (_, theirs) in changes.items():
            if paths.stays_local(path) or _is_link_in_a_kb(path, theirs.mode):
                entries.append(f"0 {theirs.object_id}\t{path}")
            else:
                entries.append(f"{theirs.mode} {theirs.object_id}\t{path}")
            if self.clone.may_write(path) and self.clone.read(path) != theirs.data:
                differing.append(path)
        self.clone.git("update-index", "-z", "--index-info", stdin=_listed(entries))
        self._stage(differing)

    def take(self, changes: dict[str, PathChange]) -> dict[str, Contents]:
        """Apply changes between two commits to the files here."""
        wanted = {path: change for path, change in changes.items() if not _is_link_in_a_kb(path, change.after.mode)}
        written = self.apply({path: (before.data, after.data) for path, (before, after) in wanted.items()})
        for path, (before, after) in wanted.items():
            full = os.path.join(self.clone.folder, path)
            if after.mode == SUBMODULE and self.clone.may_write(path):
                os.makedirs(full, exist_ok=True)
            elif after.mode != ABSENT and (before.mode == EXECUTABLE) != (after.mode == EXECUTABLE):
                self.set_executable(path, is_executable=after.mode == EXECUTABLE)
        return written

    def apply(self, edits: dict[str, Contents]) -> dict[str, Contents]:
        """Merge edits into the files here, and return what was written. Nothing is, unless all of it merges."""
        here = {path: self.clone.read(path) for path in edits if self.clone.may_write(path)}
        merged = {path: self.merged(path, edits[path][0], ours, edits[path][1]) for path, ours in here.items()}
        written = {path: (here[path], data) for path, data in merged.items() if data != here[path]}
        # Removals first, since a file may take a folder's name.
        for path in sorted(written, key=lambda path: merged[path] is not None):
            self._write(path, merged[path])
        return written

    def merged(self, path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None) -> bytes | None:
        if ours == theirs or theirs == base:
            return ours
        if _same_but_for_line_ends(ours, base) and path != paths.MANIFEST:
            return theirs
        if ours is None or theirs is None:  # a changed file outlives the other side's deletion of it
            return theirs if ours is None else ours
        # Of a file that was made twice, the team's version gives the name and the order.
        return driver.merge(path, base or b"", ours, theirs, theirs_leads=not base)

    def _write(self, path: str, data: bytes | None) -> None:
        full = os.path.join(self.clone.folder, path)
        if data is not None:
            files.write_bytes(full, data)
            return
        os.unlink(full)
        with suppress(OSError):
            os.removedirs(os.path.dirname(full))  # as git does; it stops at the first that is not empty

    def set_executable(self, path: str, *, is_executable: bool) -> None:
        if self.clone.read(path) is not None:
            full = os.path.join(self.clone.folder, path)
            mode = os.stat(full).st_mode
            readers = mode & 0o444
            os.chmod(full, mode | readers >> 2 if is_executable else mode & ~0o111)


def _listed(lines: list[str]) -> str:
    return "".join(f"{line}\0" for line in lines)


def _is_link_in_a_kb(path: str, mode: str) -> bool:
    return mode == LINK and paths.is_ours(path)


def _same_but_for_line_ends(one: bytes | None, other: bytes | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.replace(b"\r\n", b"\n") == other.replace(b"\r\n", b"\n")
