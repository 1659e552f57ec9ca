"""What others ask about anchors: the verdict on each, the diff of its code, and whether a branch touched it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Self

from kb_recall.anchors import absence, moves
from kb_recall.anchors.code_changes import changes_between
from kb_recall.anchors.fingerprints import Fingerprint, SavedFingerprint
from kb_recall.anchors.history import ProjectHistory
from kb_recall.anchors.judging import Judge
from kb_recall.anchors.narrowing import Wording, narrowed
from kb_recall.anchors.recent_files import RecentFiles
from kb_recall.anchors.source import Source
from kb_recall.anchors.verdict import GIT_FAILED, AnchorState, AnchorVerdict
from kb_recall.anchors.verdict_cache import CachedVerdict, VerdictCache
from kb_recall.anchors.worktree import Worktree
from kb_recall.git import GitError
from kb_recall.store.anchor import Anchor


class Checker:
    """One run over the project. It reads each file once, so it does not see later edits."""

    def __init__(self, worktree: Worktree, cache_path: str) -> None:
        self._worktree = worktree
        self.history = ProjectHistory(self._worktree)
        self._recent = RecentFiles(self.history)
        self._cache = VerdictCache(cache_path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cache.save()

    def narrowed(self, spelling: str, saved: SavedFingerprint, wording: Wording) -> SavedFingerprint:
        """The fingerprint to judge by. One of a whole file must say which symbols its note names."""
        anchor = Anchor.parse(spelling)
        fingerprint = Fingerprint.read(saved)
        if not fingerprint.is_too_wide_for(anchor) or not self._worktree.holds(anchor):
            return saved
        try:
            return {**saved, **narrowed(self.history, self._cache, anchor.path, fingerprint, wording).as_json()}
        except GitError:
            return saved

    def check(
        self, spelling: str, saved: SavedFingerprint, branches: Sequence[str] = (), *, is_from_elsewhere: bool = False
    ) -> AnchorVerdict:
        """`branches` are those of the note's own feature, where its code may be waiting to be merged.

        A note `is_from_elsewhere` if it may have been written beside code that this clone has never seen.
        """
        anchor = Anchor.parse(spelling)
        key = f"{spelling} {saved!r} {' '.join(branches)} {is_from_elsewhere}"
        try:
            cached = self._cache.get(key)
            if not cached or not self._still_holds(cached, anchor):
                cached = self._judged(anchor, saved, branches, is_from_elsewhere)
                self._cache.put(key, cached)
        except GitError:
            return self._verdict_without_git(anchor, Fingerprint.read(saved))
        return cached.verdict

    def remembered(self, question: str, anchor: Anchor, find_answer: Callable[[], str]) -> str:
        """For an answer that rests only on git's history and on the anchor's own file."""
        stamp = self._blob_of(anchor) + self.history.stamp
        answer = self._cache.get_answer(question, stamp)
        if answer is None:
            answer = find_answer()
            self._cache.put_answer(question, stamp, answer)
        return answer

    def _still_holds(self, cached: CachedVerdict, anchor: Anchor) -> bool:
        if cached.blob != self._blob_of(anchor):
            return False
        return not cached.stamp or cached.stamp == self._stamp()

    def _blob_of(self, anchor: Anchor) -> str:
        source = self._worktree.source(anchor.path)
        return source.blob if source else "missing"

    def _stamp(self) -> str:
        return self._worktree.stamp + self.history.stamp

    def _judged(
        self, anchor: Anchor, saved: SavedFingerprint, branches: Sequence[str], is_from_elsewhere: bool
    ) -> CachedVerdict:
        fingerprint = Fingerprint.read(saved)
        source = self._worktree.source(anchor.path)
        judge = Judge(self.history, self._recent, anchor, fingerprint)
        verdict = judge.in_place(source)
        stamp = ""
        if not verdict or (verdict.state is not AnchorState.CURRENT and branches):
            verdict = judge.widely(source, branches)
            if doubt := absence.doubt(self.history, anchor, fingerprint, verdict, is_from_elsewhere):
                verdict = AnchorVerdict(AnchorState.UNKNOWN, detail=doubt)
            # A verdict that needed more than the anchor's own file lasts only while nothing else changes.
            stamp = self._stamp()
        if _is_unreadable(saved, fingerprint):
            verdict = verdict.noting("its fingerprint cannot be read, so only existence was checked")
        return CachedVerdict(verdict, self._blob_of(anchor), stamp)

    def _verdict_without_git(self, anchor: Anchor, fingerprint: Fingerprint) -> AnchorVerdict:
        source = self._worktree.read(anchor.path) if self._worktree.is_on_disk else None
        verdict = Judge(self.history, self._recent, anchor, fingerprint).in_place(source)
        if verdict and verdict.state is not AnchorState.GONE:
            return verdict
        return GIT_FAILED

    def diff(self, spelling: str, saved: SavedFingerprint, verdict: AnchorVerdict) -> str:
        """From the code as it was fingerprinted to the code now; empty if git does not have the old code."""
        anchor = Anchor.parse(spelling)
        fingerprint = Fingerprint.read(saved)
        if verdict.state not in (AnchorState.CHANGED, AnchorState.GONE):
            return ""
        old = self._original(anchor, fingerprint)
        if not old:
            return ""
        target = Anchor.parse(verdict.moved_to or spelling)
        new = self._worktree.source(target.path) if verdict.state is AnchorState.CHANGED else None
        return "".join(change.diff for change in changes_between(old, anchor, new, target, fingerprint))

    def present_place(self, spelling: str, saved: SavedFingerprint, verdict: AnchorVerdict) -> str:
        """The anchor for where its code now is. Lines that were edited may have drifted too."""
        present = verdict.moved_to or spelling
        anchor = Anchor.parse(spelling)
        if not anchor.lines or verdict.state is not AnchorState.CHANGED:
            return present
        fingerprint = Fingerprint.read(saved)
        old = self._original(anchor, fingerprint)
        new = self._worktree.source(Anchor.parse(present).path)
        if not old or not new:
            return present
        lines = moves.edited_lines(old, fingerprint.lines_in(old, anchor.lines) or anchor.lines, new)
        if lines in (None, anchor.lines):
            return present
        return str(Anchor(new.path, lines=lines))

    def _original(self, anchor: Anchor, fingerprint: Fingerprint) -> Source | None:
        if not fingerprint.digest or not self._worktree.holds(anchor):
            return None
        try:
            return self.history.original(anchor, fingerprint)
        except GitError:
            return None

    def is_surely_removed(self, spelling: str, is_trunk: Callable[[str], bool]) -> bool:
        """For an anchor that is gone here: whether it is for everyone, and not by unmerged or uncommitted work."""
        try:
            return not self.history.is_committed(Anchor.parse(spelling), is_trunk)
        except GitError:
            return False


def _is_unreadable(saved: SavedFingerprint, fingerprint: Fingerprint) -> bool:
    has_only_commit = isinstance(saved, Mapping) and list(saved) == ["commit"]
    return bool(saved) and not has_only_commit and not fingerprint.digest
