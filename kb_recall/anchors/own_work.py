"""The work that a note was saved on may change its code. What that work brought is then the note's baseline."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from kb_recall.anchors.comparing import followed_into, is_same_code
from kb_recall.anchors.fingerprints import Fingerprint, SavedFingerprint, fingerprint_in
from kb_recall.anchors.history import MAX_VERSIONS, ProjectHistory
from kb_recall.anchors.open_work import NotesWork, OpenWork
from kb_recall.anchors.source import Source
from kb_recall.anchors.work_commits import WorkTrace
from kb_recall.index.records import Knowledge, Note
from kb_recall.quantities import as_timestamp
from kb_recall.store import journal
from kb_recall.store.anchor import Anchor


class AnchoredCode:
    """One anchor's code, as any commit has it."""

    def __init__(self, history: ProjectHistory, spelling: str, saved: SavedFingerprint) -> None:
        self._history = history
        self.anchor = Anchor.parse(spelling)
        self.fingerprint = Fingerprint.read(saved)
        self.saved_at = self.fingerprint.commit

    def is_same_at(self, one: str, other: str) -> bool:
        return self._agree(self._at(one), self._at(other))

    def is_still_as_at(self, commit: str) -> bool:
        today = self._history.worktree.source(self.anchor.path)
        return bool(commit) and self._agree(self._at(commit), today)

    def is_as_saved_at(self, commit: str) -> bool:
        source = self._at(commit)
        return source is not None and self.fingerprint.is_in(source, self.anchor)

    def fingerprint_at(self, commit: str, text: str) -> SavedFingerprint:
        """Empty if that commit lacks the code. `text` is the note's."""
        source = self._at(commit)
        if not source:
            return {}
        taken = fingerprint_in(source, followed_into(source, self.anchor, self.fingerprint), text).fingerprint
        return taken and taken | {"commit": commit}

    def _agree(self, one: Source | None, other: Source | None) -> bool:
        if not is_same_code(one, other, self.anchor, self.fingerprint):
            return False
        # That passes over a named symbol which only the second version has.
        return not self.anchor.is_whole or is_same_code(other, one, self.anchor, self.fingerprint)

    def _at(self, commit: str) -> Source | None:
        return self._history.at(commit, self.anchor.path)


class _OwnChange(NamedTuple):
    commit: str
    parent: str


class OwnWork:
    """What one note's work did to the code of one of its anchors."""

    def __init__(
        self, history: ProjectHistory, open_work: OpenWork, work: NotesWork, entry: Knowledge, code: AnchoredCode
    ) -> None:
        self._history = history
        self._open_work = open_work
        self._mainline = open_work.mainline
        self._work = work
        self._entry = entry
        self._code = code

    @cached_property
    def _trace(self) -> WorkTrace:
        return self._open_work.commits.of(self._work.branches, self._code.saved_at)

    @cached_property
    def _start(self) -> str:
        """Where the work had left the trunk when the note was saved. Empty if this clone lacks the note's commit."""
        return self._mainline.fork_of(self._code.saved_at)

    def explains_todays_code(self) -> bool:
        """For code that is not as it was saved: whether nobody but the note's own work made it so."""
        if self._work.is_checked_out:
            return self._open_work.here.is_trunk or self._was_changed_on_this_branch()
        if baseline := self._last_to_arrive(self._changes()):
            return self._code.is_still_as_at(baseline)
        if not self._trace.tips:
            return False
        # None of the work's changes is here yet, so the code should be as the work found it.
        return self._code.is_still_as_at(self._start or self._mainline.fork_of(self._trace.tips[-1]))

    def undone_commit(self) -> str:
        """For code that is as it was saved: the commit that carried the note out, if others have taken that back."""
        if self._work.is_checked_out or self._history.head.startswith(self._code.saved_at):
            return ""
        before_saving = self._mainline.own_commits_of(self._code.saved_at)
        changes = [change for change in self._changes() if change.commit not in before_saving]
        if not any(self._code.is_as_saved_at(change.parent) for change in changes):
            return ""
        baseline = self._last_to_arrive(changes)
        return "" if self._code.is_still_as_at(baseline) else baseline

    def _was_changed_on_this_branch(self) -> bool:
        fork = self._mainline.fork_of(self._history.head)
        if not self._start:  # all that can be known is whether the branch touched it
            return not self._code.is_still_as_at(fork)
        return self._is_free_of_others(fork, []) or self._is_free_of_others(fork, self._changes())

    def _is_free_of_others(self, fork: str, changes: list[_OwnChange]) -> bool:
        """Whether the trunk, at `fork`, has the code as the work found it or made it."""
        if not self._start or not fork:
            return True
        known = [self._start, self._code.saved_at, *(change.commit for change in changes)]
        return any(self._code.is_same_at(commit, fork) for commit in known)

    def _changes(self) -> list[_OwnChange]:
        """Oldest first. One that builds on somebody else's change to the code is not the work's alone."""
        commits = self._trace.commits or self._likely_commits()
        changes: list[_OwnChange] = []
        for change in filter(None, map(self._change_by, commits)):
            fork = self._mainline.fork_of(change.parent)
            if self._is_since_the_start(change) and self._is_free_of_others(fork, changes):
                changes.append(change)
        return changes

    def _is_since_the_start(self, change: _OwnChange) -> bool:
        """One that the trunk already had when the note was saved, or last confirmed, is past."""
        if not self._history.contains(change.commit):
            return True
        return not self._history.contains(self._start) or change.commit in self._later_commits()

    def _change_by(self, commit_id: str) -> _OwnChange | None:
        commit = self._history.commit(commit_id)
        if not commit or len(commit.parents) != 1:
            return None
        if self._code.is_same_at(commit.parents[0], commit.id):
            return None
        return _OwnChange(commit.id, commit.parents[0])

    def _likely_commits(self) -> list[str]:
        """After a squash or a fast-forward, a teammate's clone does not say which commits were the branch's.

        The trunk's first change to the code since the note is taken for the work's, if the note's author made it.
        """
        branches = self._work.branches
        if not branches or self._open_work.commits.were_here_by(branches, as_timestamp(self._entry.time) or 0):
            return []
        later = self._later_commits()[:MAX_VERSIONS]
        if not any(map(self._is_by_author_on_trunk, later)):
            return []
        first = next(filter(self._change_by, later), "")
        return [first] if first and self._is_by_author_on_trunk(first) else []

    def _is_by_author_on_trunk(self, commit: str) -> bool:
        authors_journal = journal.file_name(self._history.log.author_of(commit))
        is_by_author = isinstance(self._entry, Note) and self._entry.file == authors_journal
        return is_by_author and self._mainline.fork_of(commit) == commit

    def _last_to_arrive(self, changes: list[_OwnChange]) -> str:
        """The last whose code our own history has had, whether by a merge, a squash or a rebase."""
        for change in reversed(changes):
            if self._history.contains(change.commit):
                return change.commit
            if any(self._code.is_same_at(change.commit, ours) for ours in self._later_commits()[:MAX_VERSIONS]):
                return change.commit
        return ""

    def _later_commits(self) -> list[str]:
        """Those of ours that touched the file after the work had begun, oldest first."""
        log = self._history.log
        events = log.events_since(self._code.anchor.path, self._start, self._entry.time)
        return [log.commits[event.age].id for event in reversed(events)]
