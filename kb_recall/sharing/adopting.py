"""Making a remote that has answered the KB's own, and the first sync with it."""

from __future__ import annotations

from kb_recall.changes import applying, known_purges
from kb_recall.index.database import Index
from kb_recall.sharing import front_page, lacking_history, moves, origin, recovery, syncing, vetting
from kb_recall.sharing.lacking_history import Consent
from kb_recall.sharing.remote import Remote, RemoteRefs
from kb_recall.sharing.report import Report
from kb_recall.sharing.working_copy import WorkingCopy


def adopt(index: Index, remote: Remote, listing: RemoteRefs, options: syncing.Options, consent: Consent) -> Report:
    clone = remote.clone
    with remote.candidate(listing) as theirs:
        if theirs:
            _vet(remote, theirs, consent)
        with applying.write_lock(index.project):
            recovery.recover(WorkingCopy(clone), index)
            known_purges.remember(index)
            may_be_behind = lacking_history.settle(index, remote, theirs, consent)
            origin.point_at(clone, remote.route, listing.default_branch, theirs, may_be_behind=may_be_behind)
    if not options.push:
        return syncing.sync(index, options, listing)
    with front_page.fitted(index.project, remote.route, is_new=not theirs):
        return syncing.sync(index, options, listing)


def _vet(remote: Remote, theirs: str, consent: Consent) -> None:
    if consent.force:
        vetting.refuse_what_no_flag_allows(remote, theirs)
        return
    vetting.check_is_this_projects_kb(remote, theirs)
    if not consent.may_move_back:
        moves.refuse_if_left(remote.clone, remote.route, theirs)
