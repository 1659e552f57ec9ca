"""Telling a feature's own changes from other people's. Doing the work does not make its notes stale."""

from __future__ import annotations

from kb_recall.anchors.code_changes import is_same_code
from kb_recall.anchors.fingerprints import Fingerprint, SavedFingerprint
from kb_recall.anchors.history import ProjectHistory
from kb_recall.anchors.mainline import Mainline
from kb_recall.git import GitError
from kb_recall.index.database import Index
from kb_recall.index.work import Work
from kb_recall.store.anchor import Anchor
from kb_recall.store.project import STANDING_KBS


class AnchoredCode:
    """One anchor's code, as any commit has it."""

    def __init__(self, history: ProjectHistory, spelling: str, saved: SavedFingerprint) -> None:
        self._history = history
        self._anchor = Anchor.parse(spelling)
        self._fingerprint = Fingerprint.read(saved)
        self.saved_at = self._fingerprint.commit

    def is_same_at(self, one: str, other: str) -> bool:
        old = self._history.at(one, self._anchor.path)
        new = self._history.at(other, self._anchor.path)
        return is_same_code(old, new, self._anchor, self._fingerprint)

    def is_still_as_at(self, commit: str) -> bool:
        old = self._history.at(commit, self._anchor.path)
        today = self._history.worktree.source(self._anchor.path)
        return bool(commit) and is_same_code(old, today, self._anchor, self._fingerprint)

    def was_ever_here_as_at(self, commit: str) -> bool:
        """Whether our own history has that commit's version of the file, as after a squash."""
        theirs = self._history.at(commit, self._anchor.path)
        writes = self._history.log.writes(self._anchor.path)
        return theirs is not None and any(write.blob.startswith(theirs.blob) for write in writes)


class OwnWork:
    def __init__(self, index: Index, history: ProjectHistory, work: Work | None) -> None:
        """`work` is what the history's checkout is on, if it is one."""
        self._history = history
        self._work = work
        self._mainline = Mainline(history, index.project.is_trunk)
        self._branches = {feature.slug: feature.branches for feature in index.features.all() if feature.is_active}

    def explains(self, slug: str, spelling: str, saved: SavedFingerprint) -> bool:
        """For an anchor whose code is not as it was saved: whether nobody but its own feature made it so."""
        if slug in STANDING_KBS or slug not in self._branches:
            return False
        code = AnchoredCode(self._history, spelling, saved)
        try:
            if self._work and slug == self._work.slug:
                return self._work.is_trunk or self._was_changed_on_this_branch(code)
            return self._is_as_its_feature_left_it(code, self._tip_of(slug))
        except GitError:
            return False

    def _tip_of(self, slug: str) -> str:
        refs = self._history.refs_of(self._branches[slug])
        return self._history.tips[refs[0]] if refs else ""

    def _was_changed_on_this_branch(self, code: AnchoredCode) -> bool:
        fork = self._mainline.fork_of(self._history.head)
        if not self._mainline.fork_of(code.saved_at):  # all that can be known is whether the branch touched it
            return not code.is_still_as_at(fork)
        return not self._took_in_a_change(code, fork)

    def _is_as_its_feature_left_it(self, code: AnchoredCode, tip: str) -> bool:
        """Seen from a trunk, before or after its merge, or from another feature, such as one stacked on it."""
        merge = self._mainline.merge_of(tip or code.saved_at)
        if self._history.contains(merge) and code.is_still_as_at(merge):
            return True
        if not tip:
            return False
        fork = self._mainline.fork_of(tip)
        if fork != tip and self._took_in_a_change(code, fork):
            return False
        if code.is_still_as_at(tip):
            return True
        return code.is_still_as_at(self._mainline.shared_with_head(tip)) and not code.was_ever_here_as_at(tip)

    def _took_in_a_change(self, code: AnchoredCode, fork: str) -> bool:
        """Whether a rebase or merge since the note was saved has brought the branch a trunk's change to the code."""
        fork_then = self._mainline.fork_of(code.saved_at)
        if not fork_then or not fork:
            return False
        return not code.is_same_at(fork_then, fork) and not code.is_same_at(code.saved_at, fork)
