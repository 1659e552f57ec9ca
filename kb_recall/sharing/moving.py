"""Moving a KB to another remote, and following one that has moved."""

from __future__ import annotations

from contextlib import suppress

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.sharing import adopting, move_note, moves, origin, published, rehashing, syncing
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.lacking_history import Consent, LacksHistoryError
from kb_recall.sharing.moves import KbMove
from kb_recall.sharing.remote import Remote, RemoteRefs
from kb_recall.sharing.report import Report
from kb_recall.sharing.upstream import RewrittenError, Upstream
from kb_recall.store.code_repository import without_login


def was_cleaned_here(clone: Clone) -> bool:
    """Whether the history here lacks what the remote had, as it does to be rid of a secret. A pull would undo that."""
    upstream = Upstream(clone, git.Reach.NOTHING)
    last_tip = clone.commit_of(published.LAST_TIP) or clone.commit_of(upstream.tracking_ref(upstream.branch))
    return not last_tip or clone.merge_base("HEAD", last_tip) != last_tip


def pull_from_old_remote(index: Index, options: syncing.Options, *, force: bool) -> Report:
    if was_cleaned_here(Clone(index.project)):
        return Report()
    try:
        return syncing.sync(index, options._replace(push=False))
    except RewrittenError:  # what someone cleaned out must not reach new readers unasked
        if not force:
            raise
    except RefusedError:
        pass  # the old remote may be gone, which is one reason to move
    return Report()


def follow(index: Index, new: Remote, listing: RemoteRefs, options: syncing.Options, consent: Consent) -> Report:
    with suppress(LacksHistoryError):
        return _follow(index, new, listing, options, consent)
    pull_from_old_remote(index, options, force=True)  # it may have the record of a move, which explains the lack
    new.clone.forget_settings()
    return _follow(index, new, listing, options, consent)


def _follow(index: Index, new: Remote, listing: RemoteRefs, options: syncing.Options, consent: Consent) -> Report:
    followed = moves.here(index.project)
    report = adopting.adopt(index, new, listing, options, consent)
    move_note.retire(index, followed)
    report.move = moves.away_from(new.route, moves.here(index.project))
    return report


def move(
    index: Index, old: Upstream, new: Remote, listing: RemoteRefs, options: syncing.Options, consent: Consent
) -> Report:
    """Nothing is pulled from the old remote now, so that no more goes than the preview showed."""
    clone, old_route = new.clone, old.remote.route
    old_tip = clone.commit_of(old.tracking_ref(old.branch))
    last_merged = clone.commit_of(published.LAST_TIP) or old_tip
    try:
        report = adopting.adopt(index, new, listing, options, consent._replace(may_move_back=True))
    except RefusedError:
        clone.forget_settings()
        if old.remote.name == "origin" and moves.is_a_move(origin.route_of(clone), old_route):
            origin.point_at(clone, old_route, old.branch, clone.commit_of(old_tip), may_be_behind=False)
        raise
    clone.forget_settings()
    new_hash = rehashing.hash_of_clone(clone)
    old_remote = Remote(clone, old_route.url, old_route, options.reach)
    _tell_old_remote(index, old_remote, old.branch, KbMove.to(new.route, last_merged), report)
    if moves.here(index.project) or rehashing.hash_of_clone(clone) != new_hash:
        declare_home(index, options, report)
    return report


def declare_home(index: Index, options: syncing.Options, report: Report) -> None:
    """The KB has come back to a remote that it once left, which must stop sending teammates away."""
    move_note.retire(index, moves.here(index.project))
    syncing.sync(index, options)
    report.move = None


def _tell_old_remote(index: Index, old: Remote, branch: str, move: KbMove, report: Report) -> None:
    """The move stands even if this fails."""
    report.old_remote = str(old.route._replace(url=without_login(old.url)))
    try:
        move_note.leave(index, old, branch, move)
    except RefusedError as refusal:
        report.old_remote_fault = str(refusal)
