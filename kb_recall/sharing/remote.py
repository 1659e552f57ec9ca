"""Talking to a KB's remote, and checking that it is one."""

from __future__ import annotations

import json
import os
import tempfile

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.sharing.clone import Clone
from kb_recall.store import repository, secrets
from kb_recall.store.home import read_small
from kb_recall.store.project import FORMAT, is_journal

ANSWER_SECONDS, PUSH_SECONDS, TRANSFER_SECONDS = 15, 60, 300
_NO_PASSWORD_DIALOGS = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never"}
_NEEDS_LOGIN = ("could not read username", "could not read password", "authentication failed", "permission denied (")
_WAS_BEATEN = ("fetch first", "non-fast-forward", "cannot lock ref", "failed to update ref", "incorrect old value")


class BeatenError(RefusedError):
    """Someone else pushed first."""


def call(clone: Clone, *arguments: str, seconds: float = ANSWER_SECONDS) -> str:
    try:
        return git.run(clone.folder, *arguments, timeout=seconds, env=_NO_PASSWORD_DIALOGS)
    except git.GitError as error:
        said = " ".join(line for line in str(error).splitlines() if not line.startswith("hint:"))
        said = "git gave an error that holds a password." if any(secrets.find(said)) else " ".join(said.split())[:500]
        if any(sign in said.lower() for sign in _WAS_BEATEN):
            raise BeatenError(f"Others kept pushing first. Your notes are safe here; sync again. ({said})") from None
        if any(sign in said.lower() for sign in _NEEDS_LOGIN):
            advice = (
                "The remote wants a password, which recall never asks for. Set up a git credential helper or ssh key"
            )
        elif "rejected" in said:
            advice = "The remote rejected the push. Check that you may push to that branch"
        else:
            advice = "The remote could not be reached. Check its address and your network"
        raise RefusedError(f"{advice}, then try again. Your notes are safe here. ({said})") from None


def checked_url(typed: str) -> str:
    if not typed.strip() or typed.startswith("-") or "::" in typed.partition("/")[0].partition("[")[0]:
        raise RefusedError("That is not a git URL. Give an https or ssh address, or a path.")
    if any(secrets.find(typed)):
        raise RefusedError("The URL holds a password or token. Leave it out, and use a git credential helper.")
    return os.path.abspath(typed) if os.path.exists(typed) else typed


def default_branch(clone: Clone, url: str) -> tuple[str, bool]:
    """The remote's branch, and whether it has commits yet."""
    refs = [line.split("\t") for line in call(clone, "ls-remote", "--symref", "--", url).splitlines()]
    heads = [name.removeprefix("refs/heads/") for _, name in refs if name.startswith("refs/heads/")]
    named = [target.removeprefix("ref: refs/heads/") for target, name in refs if name == "HEAD"]
    if heads:
        return next(branch for branch in (*named, "main", *heads) if branch in heads), True
    with tempfile.TemporaryDirectory() as scratch:  # only a clone learns which branch an empty remote expects
        call(clone, "-c", "init.defaultBranch=main", "clone", "-q", "--bare", "--", url, scratch)
        return git.run(scratch, "symbolic-ref", "--short", "HEAD"), False


def check_not_rewritten(clone: Clone, tracking_ref: str, theirs: str) -> None:
    """A forced push may have cleaned the history or destroyed notes, and only a person can tell which."""
    moves = read_small(os.path.join(clone.git_dir, "logs", tracking_ref)).split("\n")
    for former in (move.partition(" ")[0] for move in reversed(moves) if move.endswith("forced-update")):
        pulled = clone.merge_base(former)
        if pulled and clone.merge_base(theirs, pulled) != pulled:
            raise RefusedError(
                "Someone rewrote the shared KB's history, and a sync would bring the old one back, so nothing was "
                f"sent. To go on from the new history with your own changes, run in {clone.folder}: "
                f"`git rebase --onto {theirs[:12]} {pulled[:12]}`. If the rewrite was a mistake, run "
                "`git pull --allow-unrelated-histories` and `git push` there instead."
            )


def check_is_ours(clone: Clone, commit: str, *, force: bool) -> None:
    """Before the first merge with it: the remote must hold a KB, and one for this code."""
    try:
        manifest = json.loads(clone.blobs([f"{commit}:kb.json"])[f"{commit}:kb.json"] or b"{}")
    except ValueError:
        manifest = {}
    manifest = manifest if isinstance(manifest, dict) else {}
    if "format" in manifest and manifest["format"] != FORMAT:
        raise RefusedError("The remote KB is in a format that this release does not know. Upgrade kb-recall.")
    if force:
        return
    paths = clone.git("ls-tree", "-r", "-z", "--name-only", commit).split("\0")
    if "format" not in manifest and not any(is_journal(os.path.basename(path)) for path in paths):
        raise RefusedError("The remote holds something that is not a KB. Use an empty repository, or add --force.")
    ours, theirs = repository.identity(clone.project.path), manifest.get("repository")
    if (
        isinstance(theirs, dict)
        and ours["roots"]
        and theirs.get("roots")
        and not repository.share_history(ours, theirs)
    ):
        raise RefusedError(
            "The remote KB is for a code repository that has no history in common with this one. "
            "Check the URL, or add --force."
        )
