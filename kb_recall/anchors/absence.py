"""Telling code that was removed from code that is merely not in this checkout. Each answer is a reason, or empty."""

from __future__ import annotations

from kb_recall.anchors.fingerprints import Fingerprint
from kb_recall.anchors.history import ProjectHistory
from kb_recall.anchors.symbols import split_name
from kb_recall.anchors.verdict import AnchorState, AnchorVerdict
from kb_recall.store.anchor import Anchor


def doubt(
    history: ProjectHistory, anchor: Anchor, fingerprint: Fingerprint, verdict: AnchorVerdict, is_from_elsewhere: bool
) -> str:
    """Why code that is not in its place may have been neither removed nor moved."""
    is_gone = verdict.state is AnchorState.GONE
    has_moved = verdict.state is not AnchorState.CURRENT and bool(verdict.moved_to)
    if not (is_gone or has_moved) or not history.worktree.holds(anchor):
        return ""
    if reason := _where_else(history, anchor, fingerprint):
        return reason
    if is_gone and (reason := _unsearched_file(history, anchor)):
        return reason
    is_same_code = verdict.state is AnchorState.MOVED and bool(fingerprint.digest)
    if is_same_code and not is_from_elsewhere:
        return ""
    return _yet_to_arrive(history, anchor, fingerprint, is_from_elsewhere)


def _where_else(history: ProjectHistory, anchor: Anchor, fingerprint: Fingerprint) -> str:
    """Where the code is, if that is somewhere other than this checkout's files."""
    worktree = history.worktree
    if not worktree.source(anchor.path):
        if submodule := worktree.closed_submodule_around(anchor):
            return f"the submodule {submodule} is not checked out"
        if worktree.ignores(anchor.path):
            return "git ignores it, so it may be in other checkouts"
    another_branch_had_it = history.has_held(history.log_of_other_branches, anchor, fingerprint)
    if another_branch_had_it and not history.has_held(history.log, anchor, fingerprint):
        return "it is only on another branch"
    return ""


def _unsearched_file(history: ProjectHistory, anchor: Anchor) -> str:
    """A file that a symbol may have moved to unseen."""
    name = split_name(anchor.symbol)
    if name and (path := history.worktree.left_out_file_with(name[-1], anchor.path)):
        return f"it may be in {path}, which is not checked out"
    return ""


def _yet_to_arrive(history: ProjectHistory, anchor: Anchor, fingerprint: Fingerprint, is_from_elsewhere: bool) -> str:
    """If our own history once had the code, it has been removed."""
    if not history.head:
        return ""
    is_unseen_commit = bool(fingerprint.commit) and not history.contains(fingerprint.commit)
    may_be_unseen = bool(history.gap) or is_from_elsewhere or is_unseen_commit
    if not may_be_unseen or history.has_held(history.log, anchor, fingerprint):
        return ""
    if history.gap:
        return f"{history.gap} cannot tell whether it was removed"
    return "this branch never had it, and another may"
