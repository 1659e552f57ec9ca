"""`recall sync`: commit, pull and push. The store's lock is never held while the network or a person is waited for."""

from __future__ import annotations

import random
import time
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from kb_recall import git
from kb_recall.changes import after_purge, applying, feature_list, known_purges, link_branch
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.sharing import (
    first_send,
    folding,
    following,
    gathering,
    late_notes,
    losses,
    move_note,
    moves,
    namesakes,
    new_history,
    news,
    other_copies,
    outgoing,
    published,
    purged_history,
    recovery,
    rehashing,
    removals,
    vetting,
)
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.failures import BeatenError, NeedsPersonError, OtherHashError
from kb_recall.sharing.fetched import last_fetch
from kb_recall.sharing.losses import Loss
from kb_recall.sharing.remote import RemoteRefs
from kb_recall.sharing.report import Report
from kb_recall.sharing.upstream import Upstream
from kb_recall.sharing.working_copy import WorkingCopy
from kb_recall.store import files, git_setup, repository, secrets
from kb_recall.store.home import read_small
from kb_recall.store.project import PRIVATE_KBS

ATTEMPTS = 8
WAIT_SECONDS = 60  # for another sync to end
_DEALT_WITH = "fetched-tip"  # the last fetch of the KB's branch by the code's clone, once that can bring nothing new


class IfRewritten(Enum):
    """What to do if the remote lacks commits that it once had."""

    STOP = auto()
    SEND_AGAIN = auto()
    ACCEPT = auto()


class Options(NamedTuple):
    push: bool = True
    allow_secret: bool = False
    is_in_background: bool = False
    reach: git.Reach = git.Reach.NETWORK
    agrees_to_remove: Callable[[list[Loss]], bool] | None = None  # asks the person
    restore_from: str = ""  # a commit whose notes are to come back
    if_rewritten: IfRewritten = IfRewritten.STOP


def sync(index: Index, options: Options, listing: RemoteRefs | None = None) -> Report:
    """`listing` is the remote's, if it has only just been asked for."""
    project = index.project
    if not repository.has_remote(project):
        raise RefusedError("This project's KB is not shared. Run `recall share` or `recall join` first.")
    git.require_recent_version()
    with files.locked(project.state("sync.lock"), WAIT_SECONDS):
        work = Sync(index, options)
        try:
            work.run(listing)
        except RefusedError as refusal:
            # What has happened here is told even though the push has not.
            if options.is_in_background:
                news.tell(project, work.report.news())
            else:
                refusal.args = ("\n".join([*work.report.news(), *work.report.route_warning(), str(refusal)]),)
            raise
    if options.reach is not git.Reach.NOTHING:
        news.forget_failures(project)
    return work.report


def merge_fetched(index: Index, options: Options) -> Report | None:
    """Syncs with the KB's branch as the code's clone has it. None if that is not ahead of what is known here."""
    with files.locked(index.project.state("sync.lock"), WAIT_SECONDS):
        upstream = Upstream(Clone(index.project), git.Reach.NOTHING)
        following.follow_the_code(upstream, Report())
        fetch = last_fetch(index.project.path, upstream.remote.route)
        if not fetch or str(fetch) == read_small(index.project.state(_DEALT_WITH)):
            return None
        listing = upstream.remote.listing()
        with upstream.remote.candidate(listing) as theirs:
            if not upstream.is_behind(theirs, was_forced=fetch.was_forced):
                return None
            upstream.record_as_fetched(theirs)
        return sync(index, options, listing)


def sync_in_background(index: Index) -> Report:
    try:
        first_send.refuse_without_yes(index.project)
        report = sync(index, Options(is_in_background=True))
    except (RefusedError, OSError) as error:
        news.count_failure(index.project, error)
        raise
    news.tell(index.project, report.news())
    return report


class Sync:
    def __init__(self, index: Index, options: Options) -> None:
        self.index = index
        self.project = index.project
        self.options = options
        self.report = Report()
        self.clone = Clone(index.project)
        self.copy = WorkingCopy(self.clone)

    def run(self, listing: RemoteRefs | None) -> None:
        self._make_ready()
        upstream = Upstream(self.clone, self.options.reach)
        following.follow_the_code(upstream, self.report)
        tracked_before = upstream.branch
        # What the code's clone fetched before this exchange is no newer, and may have been taken off the remote since.
        fetched_before = last_fetch(self.project.path, upstream.remote.route)
        self._exchange_until_done(upstream, listing)
        if fetched_before and self.options.reach is not git.Reach.NOTHING:
            files.write_bytes(self.project.state(_DEALT_WITH), str(fetched_before).encode(), durable=False)
        self.index.refresh()  # or the next hook would pay for the new commits
        feature_list.rewrite(self.index)
        self._complete_report(upstream, tracked_before)

    def _exchange_until_done(self, upstream: Upstream, listing: RemoteRefs | None) -> None:
        times_beaten = 0
        has_switched_hash = False
        while True:
            try:
                self._exchange(upstream, listing or upstream.remote.listing())
                return
            except outgoing.SecretError as alarm:
                if not self.options.allow_secret:
                    raise
                secrets.allow_digest(self.project.home, alarm.digest)
            except OtherHashError:  # an empty remote shows its hash only by refusing the other
                if has_switched_hash:
                    raise
                has_switched_hash = True
                rehashing.switch(self.clone)
            except BeatenError:
                times_beaten += 1
                if times_beaten == ATTEMPTS:
                    raise
                time.sleep(random.uniform(0, 0.1 * times_beaten))
            listing = None

    def _complete_report(self, upstream: Upstream, tracked_before: str) -> None:
        if tracked_before and tracked_before != upstream.branch:
            self.report.new_branch = upstream.branch
        if upstream.branch != upstream.listing.default_branch and not vetting.is_the_codes_address(upstream.remote):
            self.report.side_branch = upstream.branch
        self.report.move = moves.away_from(upstream.remote.route, moves.here(self.project))
        self.report.other_copies = other_copies.to_tell_once(self.project)
        self.report.problems = self.index.problems()
        self.report.conflicts = [feature.slug for feature in self.index.features.with_conflicts()]

    def _make_ready(self) -> None:
        with applying.write_lock(self.project):
            git_setup.complete(self.project)
            if recovery.recover(self.copy, self.index, unattended=self.options.is_in_background):
                self.report.recovered = True
                self.index.refresh()
            repository.prepare(self.project)
            self._record_renames()

    def _record_renames(self) -> None:
        self.index.refresh()
        refs = git.ask(self.project.root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
        with suppress(RefusedError):
            applying.apply(self.index, link_branch.plan_renames(self.index, refs.splitlines()))

    def _exchange(self, upstream: Upstream, listing: RemoteRefs) -> None:
        theirs = upstream.fetch(listing)
        try:
            head = self._commit_and_merge(upstream, theirs, may_ask=True)
        except removals.UnagreedRemovalError as removal:
            if self.options.agrees_to_remove and self.options.agrees_to_remove(removal.losses):
                removals.agree(self.project, removal.losses)
            head = self._commit_and_merge(upstream, theirs, may_ask=False)
        if head == theirs:
            self._note_in_step(head)
        elif self.options.push:
            self._push(upstream, head, theirs)
        else:
            published.remember(self.clone, theirs)
            if not self.options.is_in_background:
                with suppress(NeedsPersonError):  # signed now if it can be, for a plain `git push`
                    self._unsent_commits(head, theirs)

    def _commit_and_merge(self, upstream: Upstream, theirs: str, *, may_ask: bool) -> str:
        """Returns the new HEAD."""
        with applying.write_lock(self.project):
            head = self.clone.commit_of("HEAD")
            base = self.clone.merge_base(head, theirs)
            had_unsent_commits = head != base
            dropped = ""
            if had_unsent_commits:
                dropped = upstream.dropped_commit(head, base, theirs)
            if head or not theirs:
                changed = self._changed_paths()
                if self._restore_unagreed_removals(dropped or base, head, changed, may_ask=may_ask):
                    changed = self._changed_paths()
                head = self.copy.commit(head, changed)
            if dropped:
                head = self._settle_rewrite(upstream, head, dropped, theirs)
                base = self.clone.merge_base(head, theirs)
            upstream.track()
            if head and theirs:
                head = self._keep_features_apart(head, base, theirs, had_unsent_commits=had_unsent_commits)
            if theirs != base:
                head = self._merge(head, base, theirs)
            if move_note.retire_those_leading_to(self.index, upstream.remote.route):
                head = self.copy.commit(head, self._changed_paths())
            if self.options.restore_from:
                self.report.brought_back += removals.bring_back(self.copy, self.options.restore_from, self._purged())
                head = self.copy.commit(head, self._changed_paths())
        return head

    def _settle_rewrite(self, upstream: Upstream, head: str, dropped: str, theirs: str) -> str:
        """Returns the new HEAD."""
        purged = self._purged() | purged_history.purged_in(self.clone, theirs)
        must_stop = self.options.if_rewritten is IfRewritten.STOP
        if not theirs or (must_stop and not purged_history.is_all_that_is_missing(self.clone, dropped, theirs)):
            raise upstream.refusal_to_send_again(dropped, theirs, purged)
        lost = removals.lost_between(self.clone, dropped, theirs, purged)
        if self.options.if_rewritten is IfRewritten.SEND_AGAIN:
            published.send_again(self.clone, dropped)
            self.report.brought_back = lost
            return head
        new_history.go_on_from(self.copy, theirs, with_changes_since=dropped)
        self.index.refresh()
        self.report.removed_by_others += lost
        self.report.commit_before_removal = dropped
        return self.copy.commit(theirs, self._changed_paths())

    def _keep_features_apart(self, head: str, base: str, theirs: str, *, had_unsent_commits: bool) -> str:
        """Returns the new HEAD."""
        if had_unsent_commits:
            head = self._commit_renamings(head, namesakes.after_unsent_merge(self.copy, head, theirs))
        if theirs != base:
            head = self._commit_renamings(head, namesakes.before_merge(self.copy, head, base, theirs))
        return head

    def _commit_renamings(self, head: str, renamings: list[namesakes.Renaming]) -> str:
        if not renamings:
            return head
        self.report.renamings += renamings
        self.index.refresh(own_write=True)
        return self.copy.commit(head, self._changed_paths())

    def _restore_unagreed_removals(self, base: str, head: str, changed: list[str], *, may_ask: bool) -> bool:
        """Returns whether there were any."""
        missing = removals.in_working_copy(self.clone, base, head, changed, self._purged())
        if not missing:
            return False
        if may_ask:
            raise removals.UnagreedRemovalError(missing)
        removals.restore(self.copy, missing, base)
        self.report.restored += missing
        self.index.refresh()
        return True

    def _changed_paths(self) -> list[str]:
        gathering.gather(self.index)
        # A purged note's text may have come back by a pull, an undo or a hand edit.
        after_purge.remove_purged_copies(self.index)
        repository.complete_ignore_rules(self.project)
        status = self.copy.status()
        self.report.withheld = status.withheld
        return status.changed

    def _merge(self, head: str, base: str, theirs: str) -> str:
        report = self.report
        new_commits = f"{head}..{theirs}" if head else theirs
        report.authors.update(self.clone.git("log", "--no-show-signature", "--format=%an", new_commits).splitlines())
        last_row = self.index.entries.last_row()
        merged, written = self.copy.merge(head, base, theirs)
        recovery.resolve_markers(self.clone, self.index)  # it refreshes the index
        arrived = self.index.notes.authors_after(last_row)
        report.notes.update((author, slug) for author, slug in arrived if slug not in PRIVATE_KBS)
        report.files.update(written)
        if removed := losses.find(written, self._purged()):
            report.removed_by_others += removed
            report.commit_before_removal = report.commit_before_removal or base
        gathering.gather(self.index)  # first, since what has followed a move is not late
        report.late_notes += late_notes.after_merge(self.index, self.clone, before=head)
        return self.copy.commit(merged, self._changed_paths())

    def _push(self, upstream: Upstream, head: str, theirs: str) -> None:
        vetting.refuse_code_in_unsent_history(self.clone, theirs)
        unsent = self._unsent_commits(head, theirs)
        outgoing.check_commits(self.project, unsent, published.on_earlier_remote(self.clone, theirs))
        upstream.remote.push(unsent[-1].id, upstream.branch)
        self.report.pushed = True
        self._note_in_step(unsent[-1].id)

    def _note_in_step(self, tip: str) -> None:
        """The remote has all that is here."""
        published.remember(self.clone, tip)
        removals.forget_marks(self.project)

    def _unsent_commits(self, head: str, theirs: str) -> list[outgoing.Commit]:
        """Signed where the person signs, and without the text of any note that was purged before it was sent."""
        not_theirs = [f"^{theirs}"] if theirs else []
        unsent = outgoing.read_commits(self.clone, head, *not_theirs)
        fit = folding.folded(self.copy.committer, unsent, theirs, self._purged(), self.options.reach)
        if fit == head:
            return unsent
        self.clone.git("update-ref", "-m", "Fold unsent commits", "HEAD", fit, head)
        return outgoing.read_commits(self.clone, fit, *not_theirs)

    def _purged(self) -> set[str]:
        return known_purges.ids(self.index)
