"""Finishing what plain git or a killed sync left half done, keeping both sides."""

from __future__ import annotations

import os
import time
from pathlib import Path

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.sharing import driver
from kb_recall.sharing.clone import MERGE_MESSAGE, Clone, is_shared
from kb_recall.store import files
from kb_recall.store.home import read_small
from kb_recall.store.markdown import CONFLICT_ADVICE

LOCK_PATIENCE_SECONDS = 2


def recover(clone: Clone, index: Index) -> bool:
    """Returns whether there was anything to mend."""
    _remove_dead_locks(Path(clone.git_dir))
    mended = [_resolve_unmerged(clone), resolve_markers(index), _finish_merge(clone), _finish_rebase(clone)]
    return any([*mended, _redo_one_sided_merges(clone)])


def _remove_dead_locks(git_dir: Path) -> None:
    """A live git lets go within moments. One that was killed never does."""
    locks = [*git_dir.glob("*.lock"), *git_dir.glob("refs/**/*.lock")]
    deadline = time.monotonic() + LOCK_PATIENCE_SECONDS
    while (locks := [lock for lock in locks if lock.exists()]) and time.monotonic() < deadline:
        time.sleep(0.05)
    for lock in locks:
        lock.unlink(missing_ok=True)


def _resolve_unmerged(clone: Clone) -> bool:
    """A driver that could not start leaves our side in the file, and theirs only in git's index."""
    stages: dict[str, dict[str, str]] = {}
    for line in clone.git("ls-files", "--unmerged", "-z").split("\0")[:-1]:
        facts, _, path = line.partition("\t")
        _, blob, number = facts.split()
        stages.setdefault(path, {})[number] = blob
    for path, stage in stages.items():
        if is_shared(path):
            blobs = clone.blobs(stage.values())
            clone.write(path, clone.merged(path, *(blobs.get(stage.get(side, ""), b"") for side in "13")))
    return bool(stages)


def resolve_markers(index: Index) -> bool:
    index.refresh()
    marked = index.query("SELECT kb, name FROM files WHERE instr(problem, ?)", CONFLICT_ADVICE.format(""))
    paths = [os.path.join(index.project.kb_folder(kb), name) for kb, name in marked]
    for name in ("kb.json", ".gitignore"):
        if "<<<<<<<" in read_small(path := os.path.join(index.project.folder, name)):
            paths.append(path)
    for path in paths:
        file = files.read_in_store(path)
        file.write(driver.unmarked(os.path.relpath(path, index.project.folder).replace(os.sep, "/"), file.text))
    return bool(paths)


def _finish_merge(clone: Clone) -> bool:
    theirs = read_small(os.path.join(clone.git_dir, "MERGE_HEAD")).split()
    if theirs:
        _restore_stash(clone, read_small(os.path.join(clone.git_dir, "MERGE_AUTOSTASH")))
        clone.commit_changes(MERGE_MESSAGE, also_after=theirs)
        clone.git("merge", "--quit")
    return bool(theirs)


def _finish_rebase(clone: Clone) -> bool:
    """What the rebase has done so far is merged with the branch as it was, which has all that it had yet to do."""
    for name in ("rebase-merge", "rebase-apply"):
        state = os.path.join(clone.git_dir, name)
        if os.path.isdir(state):
            branch, before = (read_small(os.path.join(state, each)) for each in ("head-name", "orig-head"))
            clone.commit_changes()
            if before:
                clone.merge(before)
            _restore_stash(clone, read_small(os.path.join(state, "autostash")))
            if branch.startswith("refs/heads/"):
                clone.git("update-ref", branch, "HEAD")
                clone.git("symbolic-ref", "HEAD", branch)
            clone.git("rebase", "--quit")
            return True
    if not read_small(os.path.join(clone.git_dir, "HEAD")).startswith("ref:"):
        raise RefusedError(f"{clone.folder} is on no branch. Check out its branch there, then sync again.")
    return False


def _restore_stash(clone: Clone, stash: str) -> None:
    if stash:
        clone.take_changes(f"{stash}^", stash)


def _redo_one_sided_merges(clone: Clone) -> bool:
    """Committing a failed merge as it stands keeps our side of a file and silently drops theirs."""
    restored = []
    for line in clone.ask("log", "--merges", "--format=%H %P %s", "HEAD", "--not", "--remotes").splitlines():
        merge, ours, theirs, subject = [*line.split(" ", 3), ""][:4]
        if subject != MERGE_MESSAGE:
            base = clone.ask("merge-base", ours, theirs)
            theirs_changed, taken = (
                set(clone.git("diff-tree", "-r", "-z", "--name-only", *pair).split("\0"))
                for pair in ((base or clone.git("mktree"), theirs), (ours, merge))
            )
            restored += clone.take_changes(base, theirs, only=theirs_changed - taken)
    return bool(restored)
