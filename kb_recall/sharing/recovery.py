"""Finishing what plain git or a killed sync left half done, keeping both sides."""

from __future__ import annotations

import os
import time
from pathlib import Path

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.sharing import commit_messages, driver, paths
from kb_recall.sharing.clone import Clone, Contents
from kb_recall.sharing.working_copy import WorkingCopy
from kb_recall.store import files
from kb_recall.store.home import read_small

LOCK_PATIENCE_SECONDS = 2
EDITING_SECONDS = 600  # `git commit` holds a lock while its message is typed
RECENT_MERGES = 20
_LOCKS = ("*.lock", "refs/**/*.lock", "logs/**/*.lock", "reftable/*.lock")
_REBASE_FOLDERS = ("rebase-merge", "rebase-apply")
_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


def recover(copy: WorkingCopy, index: Index, *, unattended: bool = False) -> bool:
    """Returns whether there was anything to mend. Only a person can know that what git began is not their own work."""
    locks = _lasting_locks(Path(copy.clone.git_dir))
    if unattended and _may_be_in_use(copy.clone, locks):
        raise RefusedError(f"A git command is unfinished in {copy.clone.folder}. Finish it, or run `recall sync`.")
    for lock in locks:
        lock.unlink(missing_ok=True)
    mended = [
        _resolve_unmerged(copy),
        resolve_markers(copy.clone, index),
        _finish_merge(copy),
        _finish_rebase(copy),
        _redo_one_sided_merges(copy),
    ]
    return any(mended)


def _may_be_in_use(clone: Clone, locks: list[Path]) -> bool:
    return (
        any(time.time() - lock.stat().st_mtime < EDITING_SECONDS for lock in locks)
        or any(Path(clone.git_dir, name).exists() for name in _REBASE_FOLDERS)
        or bool(clone.blobs(_UNDER_WAY))
    )


def _lasting_locks(git_dir: Path) -> list[Path]:
    """A busy git lets go within moments. One that was killed never does."""
    locks = [lock for pattern in _LOCKS for lock in git_dir.glob(pattern)]
    deadline = time.monotonic() + LOCK_PATIENCE_SECONDS
    while (locks := [lock for lock in locks if lock.exists()]) and time.monotonic() < deadline:
        time.sleep(0.05)
    return locks


def _resolve_unmerged(copy: WorkingCopy) -> bool:
    """A driver that could not start leaves our side in the file, and theirs only in git's index."""
    clone = copy.clone
    stages: dict[str, dict[str, str]] = {}
    for line in clone.git("ls-files", "--unmerged", "-z").split("\0")[:-1]:
        facts, _, path = line.partition("\t")
        _, blob, number = facts.split()
        stages.setdefault(path, {})[number] = blob
    for path, stage in stages.items():
        if clone.may_write(path) and not paths.is_mergeable(path):
            raise RefusedError(f"{path} is not part of a KB. Merge it by hand in {clone.folder}, then `git add` it.")
        blobs = clone.blobs(stage.values())
        copy.apply({path: (blobs.get(stage.get("1", "")), blobs.get(stage.get("3", "")))})
    return bool(stages)


def resolve_markers(clone: Clone, index: Index) -> bool:
    index.refresh()
    marked = [file for file in index.files.faulty() if file.has_conflict_markers]
    conflicted = [os.path.join(index.project.kb_folder(file.slug), file.name) for file in marked]
    for name in ("kb.json", ".gitignore"):
        if "<<<<<<<" in read_small(path := os.path.join(index.project.folder, name)):
            conflicted.append(path)
    for path in conflicted:
        file = files.read_in_store(path)
        name = os.path.relpath(path, index.project.folder).replace(os.sep, "/")
        file.write(driver.without_markers(name, file.text, _ancestor(clone, name)))
    if conflicted:
        index.refresh()
    return bool(conflicted)


def _ancestor(clone: Clone, path: str) -> str | None:
    """A file as it was before the merge that left markers in it. None if no such merge is found."""
    sides = ["HEAD", clone.commit_of("MERGE_HEAD")]
    for line in clone.ask("rev-list", "--merges", "--parents", f"--max-count={RECENT_MERGES}", "HEAD").splitlines():
        merge, *parents = line.split()
        if b"<<<<<<<" in clone.files_at(merge, [path]).get(path, b""):
            sides = parents[:2]
            break
    base = clone.merge_base(*sides)
    if not base:
        return None
    return driver.lenient_text(clone.files_at(base, [path]).get(path, b""))


def _finish_merge(copy: WorkingCopy) -> bool:
    clone = copy.clone
    theirs = read_small(os.path.join(clone.git_dir, "MERGE_HEAD")).split()  # a file, however refs are kept
    if theirs:
        _restore_stash(copy, clone.commit_of("MERGE_AUTOSTASH"))
        copy.commit_all(merging=theirs)
        clone.git("merge", "--quit")
    return bool(theirs)


def _finish_rebase(copy: WorkingCopy) -> bool:
    """What the rebase has done so far is merged with the branch as it was, which has all that it had yet to do."""
    clone = copy.clone
    for name in _REBASE_FOLDERS:
        state = os.path.join(clone.git_dir, name)
        if os.path.isdir(state):
            head = copy.commit_all()
            if before := read_small(os.path.join(state, "orig-head")):
                copy.merge(head, clone.merge_base(head, before), before)
            _restore_stash(copy, read_small(os.path.join(state, "autostash")))
            branch = read_small(os.path.join(state, "head-name"))
            if branch.startswith("refs/heads/"):
                clone.git("update-ref", branch, "HEAD")
                clone.git("symbolic-ref", "HEAD", branch)
            clone.git("rebase", "--quit")
            return True
    return False


def _restore_stash(copy: WorkingCopy, stash: str) -> None:
    if stash:
        copy.take(copy.clone.changes(f"{stash}^", stash))


def _redo_one_sided_merges(copy: WorkingCopy) -> bool:
    """Committing a failed merge as it stands keeps our side of a file and silently drops theirs."""
    was_mended = False
    unsent_merges = ["--merges", "--no-show-signature", "-z", "--format=%H %P%n%B", "HEAD", "--not", "--remotes"]
    for entry in copy.clone.ask("log", *unsent_merges).split("\0")[:-1]:
        commits, _, message = entry.partition("\n")
        merge, ours, theirs = commits.split()[:3]
        if not commit_messages.kind_of(message) and copy.apply(_dropped_by(copy, merge, ours, theirs)):
            was_mended = True
    return was_mended


def _dropped_by(copy: WorkingCopy, merge: str, ours: str, theirs: str) -> dict[str, Contents]:
    """For each file that a merge left as ours, the edit that a true merge would have made."""
    clone = copy.clone
    taken = clone.changes(ours, merge)
    ignored = {
        path: change
        for path, change in clone.changes(clone.merge_base(ours, theirs), theirs).items()
        if path not in taken and clone.may_write(path) and paths.is_mergeable(path)
    }
    kept = clone.files_at(ours, ignored)
    edits = {}
    for path, (before, after) in ignored.items():
        whole = copy.merged(path, before.data, kept.get(path), after.data)
        if whole != kept.get(path):  # our side may have held all of theirs already
            edits[path] = (kept.get(path), whole)
    return edits
