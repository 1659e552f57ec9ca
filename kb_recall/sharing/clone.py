"""The local clone of a KB. We merge it ourselves: git rewrites files in place, and a kill would leave them torn."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatch

from kb_recall import git
from kb_recall.curation import writing
from kb_recall.sharing import driver, outgoing
from kb_recall.store import files, legacy
from kb_recall.store.home import read_small
from kb_recall.store.project import PRIVATE_KBS, README, Project
from kb_recall.store.repository import NEVER_SHARED

LOCAL_SECONDS = 120
MERGE_MESSAGE = "Merge notes"
_FILE_MODES = ("100644", "100755", "000000")  # not links or submodules

Changes = dict[str, tuple[bytes, bytes]]  # by path: the content before and after, empty where there is no file


def is_shared(path: str) -> bool:
    """Whether a path may leave this machine or be written by a pull, on any system's reading of it."""
    parts = [part.rstrip(". ") for part in path.lower().split("/")]
    if "\\" in path or parts[0] in PRIVATE_KBS or {"", ".git", "git~1"}.intersection(parts):
        return False
    if os.path.splitdrive(path)[0]:
        return False
    return not any(fnmatch("/" + path if rule[0] == "/" else os.path.basename(path), rule) for rule in NEVER_SHARED)


class Clone:
    """Callers hold the store's lock while anything here changes files."""

    def __init__(self, project: Project) -> None:
        self.project, self.folder = project, project.folder
        self.git_dir = os.path.join(project.folder, ".git")
        name = writing.username(project)
        self._identity = {"GIT_AUTHOR_NAME": name, "GIT_COMMITTER_NAME": name}
        self._identity["EMAIL"] = os.environ.get("EMAIL", "recall@localhost")  # git's last resort

    def git(self, *arguments: str, stdin: str = "") -> str:
        output = git.run_bytes(
            self.folder, *arguments, stdin=os.fsencode(stdin), timeout=LOCAL_SECONDS, env=self._identity
        )
        return os.fsdecode(output).rstrip("\n")

    def ask(self, *arguments: str) -> str:
        return git.ask(self.folder, *arguments, timeout=LOCAL_SECONDS)

    def commit_of(self, ref: str) -> str:
        """Empty if there is none. A ref that has just moved is a small file, which saves starting git."""
        target = read_small(os.path.join(self.git_dir, ref))
        if target.startswith("ref: "):
            target = read_small(os.path.join(self.git_dir, target.removeprefix("ref: ")))
        if re.fullmatch("[0-9a-f]{40,64}", target):
            return target
        return self.ask("rev-parse", "-q", "--verify", f"{ref}^{{commit}}")

    def blobs(self, names: Iterable[str]) -> dict[str, bytes]:
        """The content of each object; empty for one that does not exist."""
        names = list(dict.fromkeys(names))
        request = os.fsencode("".join(f"{name}\n" for name in names))
        output = git.run_bytes(self.folder, "cat-file", "--batch", stdin=request, timeout=LOCAL_SECONDS)
        found, at = {}, 0
        for name in names:
            end = output.index(b"\n", at)
            length = -1 if output.endswith(b" missing", at, end) else int(output[at:end].split()[-1])
            found[name], at = output[end + 1 : end + 1 + length], end + length + 2
        return found

    def read(self, path: str) -> bytes:
        full = os.path.join(self.folder, path)
        if not os.path.isfile(full):
            return b""
        with open(full, "rb") as file:
            return file.read()

    def changed_paths(self) -> list[str]:
        """What the next commit would hold. A stray file, such as an editor's backup, is not ours to publish."""
        listed = self.git("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames").split("\0")[:-1]
        ours = (".md", "kb.json", ".gitignore")
        return [line[3:] for line in listed if line[0] != "?" or (line.lower().endswith(ours) and is_shared(line[3:]))]

    def commit_changes(self, message: str = "Save notes", also_after: Iterable[str] = ()) -> None:
        """Commit what changed, once it is known to hold no secret. `also_after` are further parents."""
        paths, parents = self.changed_paths(), list(also_after)
        if paths or parents:
            head = self.commit_of("HEAD")
            before = self.blobs(f"{head or 'HEAD'}:{path}" for path in paths)
            for path, old in zip(paths, before.values(), strict=True):
                if self._may_write(path):
                    outgoing.check_file(self.project, path, old, self.read(path))
            self._commit(self._stage(paths), message, head, [head, *parents])

    def _stage(self, paths: list[str]) -> str:
        """Returns the tree."""
        for option, shared in (("--add", True), ("--force-remove", False)):
            if chosen := "".join(f"{path}\0" for path in paths if is_shared(path) == shared):
                self.git("update-index", option, "--remove", "-z", "--stdin", stdin=chosen)
        return self.git("write-tree")

    def _commit(self, tree: str, message: str, head: str, parents: list[str]) -> None:
        parents = list(filter(None, parents))
        if len(parents) == 1 and self.git("rev-parse", f"{parents[0]}^{{tree}}") == tree:
            commit = parents[0]
        else:
            commit = self.git("commit-tree", tree, "-m", message, *(f"-p{parent}" for parent in parents))
        self.git("update-ref", "-m", message, "HEAD", commit, head)

    def merge_base(self, theirs: str, ours: str = "HEAD") -> str:
        """Empty if they have no history in common."""
        return self.ask("merge-base", ours, theirs)

    def merge(self, base: str, theirs: str) -> list[str]:
        """Merge a commit into a clean clone, and return the paths that changed. Safe to repeat if it is cut short."""
        if base == theirs:
            return []
        head, paths = self.commit_of("HEAD"), self.take(self.changes(base, theirs))
        if head:
            self._commit(self._stage(paths), MERGE_MESSAGE, head, [theirs] if base == head else [head, theirs])
        else:  # with no commits of its own, a clone starts on their history, and its files are changes to that
            self.git("read-tree", theirs)
            self.git("update-ref", "HEAD", theirs)
        return paths

    def changes(self, before: str, after: str) -> Changes:
        """What happened to plain files between two commits."""
        listed = self.git("diff-tree", "-r", "-z", before or self.git("mktree"), after).split("\0")[:-1]
        names = {
            path: facts.split()[2:4]
            for facts, path in zip(listed[::2], listed[1::2], strict=True)
            if facts.split()[1] in _FILE_MODES
        }
        blobs = self.blobs(name for pair in names.values() for name in pair)
        return {path: (blobs[old], blobs[new]) for path, (old, new) in names.items()}

    def take(self, changes: Changes) -> list[str]:
        """Apply changes to the files here, and return the paths written. Nothing is written unless all of it merges."""
        merged = {
            path: self.merged(path, old, self.read(path), new)
            for path, (old, new) in changes.items()
            if self._may_write(path)
        }
        for path, (old, new) in _changed_rows(*changes.get(legacy.INDEX, (b"", b""))).items():
            ours = merged.get(path, self.read(path)) if self._may_write(path) else b""
            if ours and not legacy.is_old_readme(ours.decode(errors="replace")):
                merged[path] = self.merged(path, old, ours, new)
        return [path for path, data in merged.items() if self._write(path, data)]

    def merged(self, path: str, base: bytes, ours: bytes, theirs: bytes) -> bytes:
        """A changed file outlives the other side's deletion of it."""
        if ours.replace(b"\r\n", b"\n") == base.replace(b"\r\n", b"\n") and path != "kb.json":
            return theirs
        if not ours or not theirs or ours == theirs:
            return ours or theirs
        # Of a file that was made twice, the team's version gives the name and the order.
        return driver.merge(self.folder, path, base, ours, theirs, theirs_leads=not base)

    def _write(self, path: str, data: bytes) -> bool:
        """Empty data removes the file. Returns whether anything changed."""
        full = os.path.join(self.folder, path)
        if data == self.read(path):
            return False
        if data:
            files.write_bytes(full, data)
        else:
            os.unlink(full)
        return True

    def _may_write(self, path: str) -> bool:
        """Whether the path is shared, and has no link on the way."""
        top = os.path.realpath(self.folder)
        full = os.path.join(top, path)
        return is_shared(path) and os.path.realpath(full) == os.path.normpath(full)


def _changed_rows(before: bytes, after: bytes) -> Changes:
    """What a teammate on kb-recall 0.3.0 changed in its index, as changes to the READMEs' front matter."""
    old, new = (legacy.rows_of(data.decode(errors="replace")) for data in (before, after))
    return {
        f"{slug}/{README}": (legacy.with_row("", slug, old[slug]).encode(), legacy.with_row("", slug, row).encode())
        for slug, row in new.items()
        if old.get(slug, row) != row
    }
