"""The work that a note was saved on, for as long as that may still change the note's code."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from kb_recall.anchors.fingerprints import Fingerprint
from kb_recall.anchors.history import ProjectHistory
from kb_recall.anchors.mainline import Mainline
from kb_recall.anchors.work_commits import WorkCommits
from kb_recall.git import GitError
from kb_recall.index import which_kb
from kb_recall.index.database import Index
from kb_recall.index.records import Feature, FeatureStatus, Knowledge
from kb_recall.quantities import as_timestamp
from kb_recall.store.project import PROJECT_KB, STANDING_KBS

_TAGS_OF_INTENT = ("decision", "rule")


def branch_that_carries_out(entry: Knowledge, fingerprint: Fingerprint) -> str:
    """For a note of the project's KB that says how the code should be, the branch that it was saved on.

    A warning says how the code is, and a guard is there to stop a change, so no branch carries those out.
    """
    if entry.slug == PROJECT_KB and entry.tag in _TAGS_OF_INTENT and not entry.flags.guard:
        return fingerprint.branch
    return ""


class NotesWork(NamedTuple):
    branches: tuple[str, ...]
    is_checked_out: bool


class OpenWork:
    def __init__(self, index: Index, history: ProjectHistory) -> None:
        self._index = index
        self._history = history
        self._features = {feature.slug: feature for feature in index.features.all()}
        self._landed = {slug for slug, landing in index.features.landings().items() if landing.commits}
        self.here = which_kb.current_work(index)
        self.mainline = Mainline(history, index.project.is_trunk)
        self.commits = WorkCommits(history, self.mainline, index.project.checkout)

    @cached_property
    def slug_here(self) -> str:
        """The feature that is checked out, even if it was finished ahead of its merge. Empty if there is none."""
        if self.here.slug:
            return "" if self.here.slug in STANDING_KBS else self.here.slug
        ended = self._features.get(self.here.ended)
        with suppress(GitError, OSError):
            if ended and self._awaits_its_merge(ended) and self._was_begun_before_finishing(ended):
                return ended.slug
        return ""

    def of(self, entry: Knowledge, fingerprint: Fingerprint) -> NotesWork | None:
        """None for a note that was saved on no work, or whose work is over."""
        if branch := branch_that_carries_out(entry, fingerprint):
            return self._of_branch(branch, fingerprint.commit, as_timestamp(entry.time) or 0)
        feature = self._features.get(entry.slug)
        if not feature or feature.slug in STANDING_KBS:
            return None
        if feature.is_active or feature.slug == self.slug_here:
            return NotesWork(feature.branches, feature.slug == self.slug_here)
        if self._awaits_its_merge(feature):
            return NotesWork(self._unless_reused(feature.branches, fingerprint.commit, _last_active(feature)), False)
        return None

    def _of_branch(self, branch: str, saved_at: str, seconds: float) -> NotesWork:
        feature_here = self._features.get(self.slug_here)
        names_here = (self.here.branch, *(feature_here.branches if feature_here else ()))
        if branch in names_here and self._is_same_work(self._history.head, (branch,), saved_at, seconds):
            return NotesWork((branch,), True)
        return NotesWork(self._unless_reused((branch,), saved_at, seconds), False)

    def _unless_reused(self, branches: tuple[str, ...], saved_at: str, seconds: float) -> tuple[str, ...]:
        """No feature under way holds these names, so later work may have taken them."""
        tips = [self._history.tips[ref] for ref in self._history.refs_of(branches)]
        if all(self._is_same_work(tip, branches, saved_at, seconds) for tip in tips):
            return branches
        return ()

    def _is_same_work(self, tip: str, branches: tuple[str, ...], saved_at: str, seconds: float) -> bool:
        """Whether `tip` goes on from what was checked out at that commit and time."""
        return (
            self.mainline.fork_of(tip) in (tip, self.mainline.fork_of(saved_at))
            or self.commits.were_here_by(branches, seconds)
            or self._was_begun_by(tip, seconds)
        )

    def _awaits_its_merge(self, feature: Feature) -> bool:
        return feature.status is FeatureStatus.FINISHED and feature.slug not in self._landed

    def _was_begun_before_finishing(self, feature: Feature) -> bool:
        """Otherwise the checked-out branch has only reused the name. Finishing writes the README."""
        head = self._history.head
        if self._was_begun_by(head, _last_active(feature)):
            return True
        if self.mainline.tips_merged_as(self.here.branch):
            return False
        return self._was_begun_by(head, os.path.getmtime(self._index.project.readme_path(feature.slug)))

    def _was_begun_by(self, tip: str, seconds: float) -> bool:
        commits = map(self._history.commit, self.mainline.own_commits_of(tip))
        return any(commit and commit.seconds <= seconds for commit in commits)


def _last_active(feature: Feature) -> float:
    return as_timestamp(feature.activity) or 0
