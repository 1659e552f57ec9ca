"""Making unsent commits fit to send, by folding into one those that should not go as they are."""

from __future__ import annotations

from collections.abc import Container

from kb_recall import git
from kb_recall.sharing import commit_messages, published, removals
from kb_recall.sharing.commit_messages import CommitKind
from kb_recall.sharing.committer import Committer
from kb_recall.sharing.outgoing import Commit


def folded(committer: Committer, unsent: list[Commit], theirs: str, purged: Container[str], reach: git.Reach) -> str:
    """A commit with the same files as the last of `unsent`, or that very one if all may go as they are.

    Signing may wait for a PIN, so the caller does not hold the write lock.
    """
    replaced = _unfit(committer, unsent, theirs, purged)
    if not replaced:
        return unsent[-1].id
    parents = _parents_without(replaced, unsent, theirs)
    clone = committer.clone
    changed = removals.contents_between(clone, parents[0] if parents else "", unsent[-1].id)
    message = commit_messages.message(clone.project, CommitKind.SAVE, changed)
    return committer.commit_to_send(unsent[-1].tree, message, parents, reach)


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
    kinds = {each.id: commit_messages.kind_of(each.message) for each in unsent if each.committer == committer.name}
    own = {commit for commit, kind in kinds.items() if kind in (CommitKind.SAVE, CommitKind.MERGE)}
    own -= published.on_earlier_remote(committer.clone, theirs)
    # Ours are made unsigned. And one left by a failed push may hold what the person has since thought better of.
    own_saves = [commit for commit in own if kinds[commit] is CommitKind.SAVE]
    if committer.signs or len(own_saves) > 1:
        unfit |= own
    return unfit
