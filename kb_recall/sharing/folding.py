"""Making unsent commits fit to send, by folding into one those that should not go as they are."""

from __future__ import annotations

from collections.abc import Container

from kb_recall import git
from kb_recall.sharing import published
from kb_recall.sharing.committer import Committer
from kb_recall.sharing.outgoing import Commit
from kb_recall.sharing.working_copy import OUR_MESSAGES, SAVE_MESSAGE


def folded(committer: Committer, unsent: list[Commit], theirs: str, purged: Container[str], reach: git.Reach) -> str:
    """A commit with the same files as the last of `unsent`, or that very one if all may go as they are.

    Signing may wait for a PIN, so the caller does not hold the write lock.
    """
    replaced = _unfit(committer, unsent, theirs, purged)
    if not replaced:
        return unsent[-1].id
    parents = _parents_without(replaced, unsent, theirs)
    if committer.signs:
        return committer.signed_commit(unsent[-1].tree, SAVE_MESSAGE, parents, reach)
    return committer.commit(unsent[-1].tree, SAVE_MESSAGE, parents)


def _parents_without(unfit: set[str], unsent: list[Commit], theirs: str) -> list[str]:
    """The tips of the history that is left once the unfit commits, and all that were built on them, are taken out."""
    gone = set(unfit)
    tips = [theirs] if theirs else []
    for commit in unsent:
        if commit.id in gone or gone.intersection(commit.parents):
            gone.add(commit.id)
        else:
            tips = [tip for tip in tips if tip not in commit.parents]
            tips.append(commit.id)
    return tips


def _unfit(committer: Committer, unsent: list[Commit], theirs: str, purged: Container[str]) -> set[str]:
    unfit = {commit.id for commit in unsent if purged and commit.holds_text_of(purged)}
    own = {commit.id for commit in unsent if commit.message in OUR_MESSAGES and commit.committer == committer.name}
    own -= published.on_earlier_remote(committer.clone, theirs)
    # Ours are made unsigned. And one left by a failed push may hold what the person has since thought better of.
    own_saves = [commit for commit in unsent if commit.id in own and commit.message == SAVE_MESSAGE]
    if committer.signs or len(own_saves) > 1:
        unfit |= own
    return unfit
