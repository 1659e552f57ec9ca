"""Telling code that was removed from code that is merely not in this checkout. Each answer is a reason, or empty."""

from __future__ import annotations

from kb_recall import git
from kb_recall.anchors.fingerprints import Recorded
from kb_recall.anchors.history import OTHER_BRANCHES, OUR_BRANCH, History
from kb_recall.anchors.symbols import split_name
from kb_recall.store.anchor import Anchor


def where_else(history: History, anchor: Anchor, recorded: Recorded) -> str:
    """Where the code is, if that is somewhere other than this checkout's files."""
    worktree = history.worktree
    if not worktree.source(anchor.path):
        if submodule := worktree.closed_submodule_around(anchor):
            return f"the submodule {submodule} is not checked out"
        if git.ask(worktree.root, "check-ignore", "--", f"./{anchor.path}", f"./{anchor.path}/"):
            return "git ignores it, so it may be in other checkouts"
    if history.has_held(OTHER_BRANCHES, anchor, recorded) and not history.has_held(OUR_BRANCH, anchor, recorded):
        return "it is only on another branch"
    return ""


def unsearched_file(history: History, anchor: Anchor) -> str:
    """A file that a symbol may have moved to unseen."""
    names = split_name(anchor.symbol)
    if names and (path := history.worktree.left_out_file_with(names[-1], anchor.path)):
        return f"it may be in {path}, which is not checked out"
    return ""


def never_seen(history: History, anchor: Anchor, recorded: Recorded, is_from_elsewhere: bool) -> str:
    """Why the code may be yet to arrive. If our own history once had it, it has been removed."""
    if not history.head:
        return ""
    is_unseen_commit = bool(recorded.commit) and not history.contains(recorded.commit)
    if not (history.gap or is_from_elsewhere or is_unseen_commit) or history.has_held(OUR_BRANCH, anchor, recorded):
        return ""
    if history.gap:
        return f"{history.gap} cannot tell whether it was removed"
    return "this branch never had it, and another may"
