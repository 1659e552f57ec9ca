"""Finishing what plain git or a killed sync left half done, keeping both sides."""

from __future__ import annotations

import os
import time
from pathlib import Path

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.sharing import driver
from kb_recall.sharing.clone import MERGE_MESSAGE, Clone, is_shared
from kb_recall.store import files, legacy
from kb_recall.store.home import read_small
from kb_recall.store.markdown import CONFLICT_ADVICE

LOCK_PATIENCE_SECONDS = 2
EDITING_SECONDS = 600  # `git commit` holds a lock while its message is typed
_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def recover(clone: Clone, index: Index, *, unattended: bool = False) -> bool:
    """Returns whether there was anything to mend. Only a person can know that what git began is not their own work."""
    git_dir = Path(clone.git_dir)
    locks = _lasting_locks(git_dir)
    if unattended and (
        any((git_dir / name).exists() for name in _UNDER_WAY)
        or any(time.time() - lock.stat().st_mtime < EDITING_SECONDS for lock in locks)
    ):
        raise RefusedError(f"A git command is unfinished in {clone.folder}. Finish it, or run `recall sync`.")
    for lock in locks:
        lock.unlink(missing_ok=True)
    mended = [_resolve_unmerged(clone), resolve_markers(index), _finish_merge(clone), _finish_rebase(clone)]
    return any([*mended, _redo_one_sided_merges(clone)])


def _lasting_locks(git_dir: Path) -> list[Path]:
    """A busy git lets go within moments. One that was killed never does."""
    locks = [*git_dir.glob("*.lock"), *git_dir.glob("refs/**/*.lock")]
    deadline = time.monotonic() + LOCK_PATIENCE_SECONDS
    while (locks := [lock for lock in locks if lock.exists()]) and time.monotonic() < deadline:
        time.sleep(0.05)
    return locks


def _resolve_unmerged(clone: Clone) -> bool:
    """A driver that could not start leaves our side in the file, and theirs only in git's index."""
    stages: dict[str, dict[str, str]] = {}
    for line in clone.git("ls-files", "--unmerged", "-z").split("\0")[:-1]:
        facts, _, path = line.partition("\t")
        _, blob, number = facts.split()
        stages.setdefault(path, {})[number] = blob
    for path, stage in stages.items():
        if is_shared(path) and not driver.can_merge(path):
            raise RefusedError(f"{path} is not part of a KB. Merge it by hand in {clone.folder}, then `git add` it.")
        blobs = clone.blobs(stage.values())
        # A rebase swaps the sides, so the old index, which we delete, may have their change as stage 2.
        theirs = stage.get("3") or (stage.get("2") if path == legacy.INDEX else "")
        clone.take({path: (blobs.get(stage.get("1", ""), b""), blobs.get(theirs or "", b""))})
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
        name = os.path.relpath(path, index.project.folder).replace(os.sep, "/")
        file.write(driver.unmarked(index.project.folder, name, file.text))
    if paths:
        index.refresh()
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
                clone.merge(clone.merge_base(before), before)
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
        clone.take(clone.changes(f"{stash}^", stash))


def _redo_one_sided_merges(clone: Clone) -> bool:
    """Committing a failed merge as it stands keeps our side of a file and silently drops theirs."""
    restored = []
    for line in clone.ask("log", "--merges", "--format=%H %P %s", "HEAD", "--not", "--remotes").splitlines():
        merge, ours, theirs, subject = [*line.split(" ", 3), ""][:4]
        if subject != MERGE_MESSAGE:
            taken = clone.changes(ours, merge)
            dropped = {
                path: change
                for path, change in clone.changes(clone.merge_base(theirs, ours), theirs).items()
                if path not in taken and is_shared(path) and driver.can_merge(path)
            }
            kept = clone.blobs(f"{ours}:{path}" for path in dropped)
            # Our side may have held all of theirs already. Only what a true merge adds to it was lost.
            due = {
                path: (mine, clone.merged(path, old, mine, new))
                for (path, (old, new)), mine in zip(dropped.items(), kept.values(), strict=True)
            }
            restored += clone.take({path: (mine, whole) for path, (mine, whole) in due.items() if whole != mine})
    return bool(restored)
