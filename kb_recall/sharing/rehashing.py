"""Giving a KB's repository the hash that its remote uses. Git cannot exchange commits between SHA-1 and SHA-256."""

from __future__ import annotations

import os
import shutil
import tempfile

from kb_recall import git
from kb_recall.sharing.clone import LOCAL_SECONDS, Clone
from kb_recall.store import files

_OF_THE_FORMAT = ("core.repositoryformatversion", "extensions.")


def match(clone: Clone, hash_name: str) -> None:
    """An empty name matches any."""
    if hash_name and hash_name != hash_of_clone(clone):
        with files.locked(clone.project.home.lock_path):
            _convert(clone, hash_name)


def switch(clone: Clone) -> None:
    match(clone, "sha256" if hash_of_clone(clone) == "sha1" else "sha1")


def hash_of_clone(clone: Clone) -> str:
    return clone.setting("extensions.objectformat") or "sha1"


def _convert(clone: Clone, hash_name: str) -> None:
    """Branches, what was published, settings and hooks carry over, and no file of the KB is touched."""
    os.makedirs(clone.project.state(), exist_ok=True)
    work = tempfile.mkdtemp(prefix="before-rehashing-", dir=clone.project.state())
    new_git_dir = os.path.join(work, ".git")
    git.run(work, "init", "-q", f"--object-format={hash_name}", "-b", clone.git("symbolic-ref", "--short", "HEAD"))
    history = clone.git_bytes("fast-export", "--branches", "--glob=refs/recall", "--reencode=yes")
    git.run_bytes(work, "fast-import", "--quiet", stdin=history, timeout=LOCAL_SECONDS)
    if history:
        git.run(work, "read-tree", "HEAD", timeout=LOCAL_SECONDS)
    _copy_settings(clone, work)
    for name in os.listdir(clone.git_dir):
        if name in ("hooks", "info") or name.startswith("recall-"):
            _copy(os.path.join(clone.git_dir, name), os.path.join(new_git_dir, name))
    # The old repository is kept, for whatever else it held, such as a stash.
    shutil.move(clone.git_dir, os.path.join(work, "old.git"))
    shutil.move(new_git_dir, clone.git_dir)
    clone.forget_settings()


def _copy_settings(clone: Clone, work: str) -> None:
    copied = set()
    for setting in clone.settings:
        if setting.scope == "local" and not setting.name.startswith(_OF_THE_FORMAT):
            how = "--add" if setting.name in copied else "--replace-all"
            git.run(work, "config", how, setting.name, setting.value)
            copied.add(setting.name)


def _copy(source: str, target: str) -> None:
    if os.path.isdir(source):
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.copy(source, target)
