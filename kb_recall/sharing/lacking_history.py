"""A new remote that lacks commits of the present one. It may be behind, or may have been cleaned of a secret."""

from __future__ import annotations

import posixpath
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.quantities import counted
from kb_recall.safe_text import clipped
from kb_recall.sharing import losses, moves, new_history, origin, paths, published, removals
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.losses import Loss
from kb_recall.sharing.moves import KbMove
from kb_recall.sharing.remote import Remote
from kb_recall.sharing.working_copy import WorkingCopy
from kb_recall.store import journal
from kb_recall.store.author import username
from kb_recall.store.route import Route

MOST_NOTES_NAMED = 10


class Consent(NamedTuple):
    """What the person has allowed."""

    force: bool = False  # the remote gets all that it lacks
    only_mine: bool = False  # it gets the person's own notes, and the rest is left behind
    may_move_back: bool = False  # it may be one that the KB has left


class LacksHistoryError(RefusedError):
    """No record of a move says why, so only a person can tell."""


def settle(index: Index, remote: Remote, theirs: str, consent: Consent) -> bool:
    """Returns whether the remote may lack what the team had. The caller holds the write lock."""
    clone = remote.clone
    dropped = _commit_that_it_lacks(remote, theirs)
    if not dropped:
        return consent.force
    for move in moves.at(clone, dropped).values():
        moved_at = _last_commit(clone, move, dropped)
        if _has(clone, theirs, moved_at):
            return True
        if move.leads_to(remote.route) and _has(clone, dropped, moved_at):  # the move replaced the history
            new_history.go_on_from(WorkingCopy(clone), theirs, with_changes_since=moved_at)
            return True
    if consent.force or (consent.may_move_back and _moved_from_there(clone, theirs, dropped)):
        return True
    lost = removals.lost_between(clone, dropped, theirs, index.amendments.purged_ids())
    own = _of_own_notes(clone, lost)
    if not consent.only_mine:
        raise _refusal(remote.route, lost, own)
    new_history.go_on_from(WorkingCopy(clone), theirs, with_changes_since=dropped)
    removals.restore(WorkingCopy(clone), own, dropped)
    return True


def _commit_that_it_lacks(remote: Remote, theirs: str) -> str:
    """Of those that the team had on the present remote. Empty if it has them all, or is a new and empty home."""
    clone = remote.clone
    if not (theirs and clone.setting("remote.origin.url")) or origin.is_at(clone, remote.route):
        return ""
    once_had = [published.LAST_TIP, clone.commit_of("@{upstream}")]
    return published.dropped_commit(clone, "HEAD", filter(None, once_had), still_has=[theirs])


def _last_commit(clone: Clone, move: KbMove, tip: str) -> str:
    """A move to the other hash gives every commit a new id. The note's own place in the history then tells."""
    if recorded := clone.commit_of(move.last_commit):
        return recorded
    note_commit = clone.git("rev-list", "-1", tip, "--", moves.JOURNAL)
    return clone.commit_of(f"{note_commit}^")


def _has(clone: Clone, tip: str, commit: str) -> bool:
    return bool(commit) and clone.merge_base(commit, tip) == commit


def _moved_from_there(clone: Clone, theirs: str, present_tip: str) -> bool:
    return any(
        move.leads_to(origin.route_of(clone)) or _has(clone, present_tip, _last_commit(clone, move, theirs))
        for move in moves.at(clone, theirs).values()
    )


def _of_own_notes(clone: Clone, lost: list[Loss]) -> list[Loss]:
    """The person's journals, and the READMEs that make KBs of their folders."""
    own_journal = journal.file_name(username(clone.project))
    journals = [loss for loss in lost if posixpath.basename(loss.path) == own_journal]
    slugs = {paths.slug_of(loss.path) for loss in journals}
    return journals + [loss for loss in lost if paths.is_kb_readme(loss.path) and paths.slug_of(loss.path) in slugs]


def _refusal(route: Route, lost: list[Loss], own: list[Loss]) -> LacksHistoryError:
    lines = [
        f"That remote lacks {losses.described(lost) or 'commits'} that your present one has, so nothing was changed.",
        "If it is only behind, add --force, and it gets what it lacks. So too if your present remote is a fork.",
        f"If its history was cleaned on purpose, take along only your own notes: {route.command('join')} --only-mine",
    ]
    if notes := [note for loss in own for note in loss.notes]:
        lines.append(
            f"Either way it gets {counted(len(notes), 'note')} of yours. "
            "If one was taken out on purpose, run `recall forget ID --purge` first."
        )
        lines += [f"  [id:{note.id}] {clipped(note.text.title, 100)}" for note in notes[:MOST_NOTES_NAMED]]
    return LacksHistoryError("\n".join(lines))
