"""Which notes the code has left behind. Results stay in the index, where hooks read them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from kb_recall.anchors.checker import Checker
from kb_recall.anchors.fingerprints import SavedFingerprint
from kb_recall.anchors.narrowing import Wording
from kb_recall.anchors.open_work import OpenWork
from kb_recall.anchors.own_work import AnchoredCode, OwnWork
from kb_recall.anchors.verdict import AnchorState, AnchorVerdict
from kb_recall.anchors.worktree import Worktree, commit_tree
from kb_recall.errors import RefusedError
from kb_recall.git import GitError
from kb_recall.index import trigger_rows, which_kb
from kb_recall.index.database import Index
from kb_recall.index.queries.stale_marks import StaleMark
from kb_recall.index.records import Knowledge, Note, ReadmeItem
from kb_recall.store import journal, repository
from kb_recall.store.anchor import Anchor
from kb_recall.store.author import username
from kb_recall.store.project import GLOBAL_KB


class Checked(NamedTuple):
    entry: Knowledge
    anchor: str  # as it was saved
    fingerprint: SavedFingerprint
    verdict: AnchorVerdict
    is_own_change: bool = False  # the code differs only by the work that the note was saved on

    @property
    def is_stale(self) -> bool:
        return self.verdict.is_stale


def checker_for(index: Index, ref: str = "") -> Checker:
    """Of the code at `ref`, or else in the working tree."""
    root = index.project.root
    worktree = commit_tree(root, ref) if ref else Worktree(root)
    return Checker(worktree, index.project.cache("anchors.json"))


def check(index: Index, checker: Checker) -> list[Checked]:
    """Judge every anchor of a current note or README, and keep the results for delivery in this checkout."""
    anchored = index.entries.anchored_outside(GLOBAL_KB)  # its paths belong to no one project
    open_work = OpenWork(index, checker.history)
    results = [given_its_work(checked, checker, open_work) for checked in judged(index, checker, anchored)]
    index.stale_marks.replace(_marks_by_row(results), _moved_files(results))
    return results


def given_its_work(checked: Checked, checker: Checker, open_work: OpenWork) -> Checked:
    """A change by the note's own work is excused. If others have undone one, the code is judged against that."""
    entry = checked.entry
    code = AnchoredCode(checker.history, checked.anchor, checked.fingerprint)
    with suppress(GitError):
        work = open_work.of(entry, code.fingerprint)
        if not work or checked.verdict.state is AnchorState.UNKNOWN:
            return checked
        question = f"{entry.key} {checked.anchor} {checked.fingerprint!r} {work} {open_work.here.is_trunk}"
        own_work = OwnWork(checker.history, open_work, work, entry, code)
        if checked.verdict.state is not AnchorState.CURRENT:
            answer = checker.remembered(f"own {question}", code.anchor, lambda: str(own_work.explains_todays_code()))
            return checked._replace(is_own_change=answer == str(True))
        undone_commit = checker.remembered(f"undone {question}", code.anchor, own_work.undone_commit)
        if baseline := code.fingerprint_at(undone_commit, text_of(entry)):
            return checked._replace(fingerprint=baseline, verdict=checker.check(checked.anchor, baseline))
    return checked


def judged(index: Index, checker: Checker, entries: list[Knowledge]) -> Iterator[Checked]:
    branches = {feature.slug: list(feature.branches) for feature in index.features.all()}
    is_from_elsewhere = _test_for_elsewhere(index)
    for entry in entries:
        own_branches = branches.get(entry.slug, [])
        for anchor, saved in _anchors_of(entry):
            taken = checker.narrowed(anchor, saved, Wording(text_of(entry), entry.time))
            verdict = checker.check(anchor, taken, own_branches, is_from_elsewhere=is_from_elsewhere(entry))
            yield Checked(entry, anchor, taken, verdict)


def text_of(entry: Knowledge) -> str:
    return f"{entry.title}\n{entry.body}"


def _anchors_of(entry: Knowledge) -> list[tuple[str, SavedFingerprint]]:
    if isinstance(entry, ReadmeItem):
        return [(anchor, {}) for anchor in trigger_rows.key_files(entry.source)]
    details = entry.details
    return [(anchor, details.fingerprints.get(anchor, {})) for anchor in details.triggers.files]


def _test_for_elsewhere(index: Index) -> Callable[[Knowledge], bool]:
    """Whether an entry may have been written in another clone, or on a branch that is still under way."""
    own_journal = journal.file_name(username(index.project))
    is_shared = repository.has_remote(index.project)
    under_way = {feature.slug for feature in index.features.under_way()}
    under_way.discard(which_kb.current_kb(index))
    amended_by_others = index.amendments.ids_retriggered_outside(own_journal)

    def is_from_elsewhere(entry: Knowledge) -> bool:
        if entry.slug in under_way:
            return True
        if isinstance(entry, ReadmeItem):
            return is_shared  # a README does not say who wrote what
        return entry.file != own_journal or entry.id in amended_by_others

    return is_from_elsewhere


def _marks_by_row(results: list[Checked]) -> dict[int, StaleMark]:
    marks = {}
    for entry, anchor, fingerprint, verdict, is_own_change in results:
        # A trigger for a file that is yet to be written says nothing against its note.
        never_had_code = isinstance(entry, Note) and not fingerprint
        if not verdict.is_stale or never_had_code or is_own_change:
            continue
        fate = "has changed" if verdict.state is AnchorState.CHANGED else "is gone"
        marks[entry.row] = StaleMark(f"{anchor} {fate}", Anchor.parse(anchor).path)
    return marks


def _moved_files(results: list[Checked]) -> Iterator[tuple[str, int, str]]:
    """A note on a file that moved is also triggered by the new path, until someone re-points it for good."""
    for entry, _, _, verdict, _ in results:
        has_moved = verdict.moved_to and verdict.state in (AnchorState.MOVED, AnchorState.CHANGED)
        if has_moved and isinstance(entry, Note):
            yield Anchor.parse(verdict.moved_to).path.lower(), entry.row, verdict.moved_to


def present_anchors(index: Index, note: Note) -> list[str]:
    """The note's anchors, each where its code now is."""
    with checker_for(index) as checker:
        results = list(judged(index, checker, [note]))
    if gone := [result.anchor for result in results if result.verdict.state is AnchorState.GONE]:
        raise RefusedError(f"{gone[0]} is gone, so the note cannot be confirmed against it. Give its new files too.")
    for result in results:
        if result.verdict.state is AnchorState.UNKNOWN:
            raise RefusedError(
                f"The note cannot be confirmed against {result.anchor} here: {result.verdict.detail}. "
                "Confirm it in a checkout that has that code."
            )
    return list(dict.fromkeys(result.verdict.moved_to or result.anchor for result in results))
