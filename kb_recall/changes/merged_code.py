"""Tying a finished feature's notes to its code as that was merged, so that only later changes make them stale."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from kb_recall import git
from kb_recall.anchors import staleness
from kb_recall.anchors.checker import Checker
from kb_recall.anchors.fingerprints import COMMIT_DIGITS, Fingerprint, fingerprint_in
from kb_recall.anchors.open_work import branch_that_carries_out
from kb_recall.anchors.own_work import AnchoredCode
from kb_recall.anchors.staleness import Checked
from kb_recall.anchors.verdict import AnchorState
from kb_recall.changes import journal_records
from kb_recall.changes.plans import Plan, combined
from kb_recall.index import which_kb
from kb_recall.index.database import Index
from kb_recall.index.records import Feature, Note
from kb_recall.store.anchor import Anchor
from kb_recall.store.landing import Landing
from kb_recall.store.project import PROJECT_KB


class _MergedCode(NamedTuple):
    commit: str  # empty for the working tree
    before: str = ""  # the trunk just before the merge, if that is known


def plan_ties(index: Index, feature: Feature, landing: Landing, dropped_ids: Collection[str]) -> Plan:
    notes = [note for note in _saved_on(index, feature) if note.id not in dropped_ids]
    if not notes:
        return Plan()
    try:
        merged = _landed(index, landing) or _last_seen(index, feature)
        if not merged:
            return Plan()
        with staleness.checker_for(index, merged.commit) as checker:
            by_note: dict[Note, list[Checked]] = {note: [] for note in notes}
            for checked in staleness.judged(index, checker, list(notes)):
                assert isinstance(checked.entry, Note)
                by_note[checked.entry].append(checked)
            return combined([_tying(index, checker, merged, note, results) for note, results in by_note.items()])
    except git.GitError:  # a partial clone may lack the files; the notes then stay as they are
        return Plan()


def _saved_on(index: Index, feature: Feature) -> list[Note]:
    """Its anchored notes, and those of the project's KB that its branches carry out."""
    notes = _anchored_notes_in(index, feature.slug)
    for note in _anchored_notes_in(index, PROJECT_KB):
        fingerprints = map(Fingerprint.read, note.details.fingerprints.values())
        if any(branch_that_carries_out(note, each) in feature.branches for each in fingerprints):
            notes.append(note)
    return notes


def _anchored_notes_in(index: Index, slug: str) -> list[Note]:
    return [entry for entry in index.entries.current_in(slug) if isinstance(entry, Note) and entry.triggers.files]


def _landed(index: Index, landing: Landing) -> _MergedCode | None:
    ids = [commit for commit in landing.commits if commit.isalnum()]  # a README may say anything
    if not ids:
        return None
    options = ("--no-walk=unsorted", "--ignore-missing", "--parents")
    lines = git.run(index.project.root, "rev-list", *options, *ids, "--").splitlines()
    if not lines:
        return None
    first_parents = {commit: "".join(parents[:1]) for commit, *parents in map(str.split, lines)}
    newest = git.run(index.project.root, "merge-base", "--independent", *first_parents).split()[0]
    before = newest
    while before in first_parents:  # they may have gone in one by one
        before = first_parents[before]
    return _MergedCode(newest, before)


def _last_seen(index: Index, feature: Feature) -> _MergedCode | None:
    """Where no merge is found: the feature's branch, or else today's code on a trunk."""
    work = which_kb.current_work(index)
    if work.slug == feature.slug:
        return _MergedCode("")
    history = staleness.checker_for(index).history
    refs = history.refs_of(feature.branches)
    if refs and not history.contains(history.tips[refs[0]]):
        return _MergedCode(history.tips[refs[0]])
    return _MergedCode("") if work.is_trunk else None


def _tying(index: Index, checker: Checker, merged: _MergedCode, note: Note, results: list[Checked]) -> Plan:
    files = []
    code = {}
    diff = []
    for checked in results:
        present = checker.present_place(checked.anchor, checked.fingerprint, checked.verdict)
        if fingerprint := _new_fingerprint(checker, merged, checked, present):
            files.append(present)
            code[present] = fingerprint
            diff.append(f"+  tied to the merged code: {present}")
        else:
            files.append(checked.anchor)
    if not code:
        return Plan()
    if tuple(files) == note.triggers.files:
        addition = journal_records.amending(index, note, "confirm", {"code": code})
    else:
        addition = journal_records.amending(index, note, "edit", {"files": list(dict.fromkeys(files)), "code": code})
    return Plan(additions=[addition], diff_of_notes=[f" [id:{note.id}] {note.title}", *diff], built_on=[note])


def _new_fingerprint(checker: Checker, merged: _MergedCode, checked: Checked, present: str) -> dict[str, object]:
    """Empty if the anchor stays as it is."""
    if checked.verdict.state in (AnchorState.GONE, AnchorState.UNKNOWN):
        return {}
    if checked.is_stale and _was_changed_by_others(checker, merged, checked):
        return {}
    anchor = Anchor.parse(present)
    source = checker.history.worktree.source(anchor.path)
    if not source or not source.blob:
        return {}
    taken = fingerprint_in(source, anchor, staleness.text_of(checked.entry)).fingerprint
    # All of a whole file counts here, since a teammate on release 1.0 compares all of it.
    is_same_code = Fingerprint.read(taken).digest == Fingerprint.read(checked.fingerprint).digest
    if not taken or (is_same_code and present == checked.anchor):
        return {}
    return taken | {"commit": checker.history.head[:COMMIT_DIGITS]}


def _was_changed_by_others(checker: Checker, merged: _MergedCode, checked: Checked) -> bool:
    """The feature left the code alone, and yet it is not as it was at the note's commit."""
    if not merged.before:
        return False
    code = AnchoredCode(checker.history, checked.anchor, checked.fingerprint)
    return code.is_still_as_at(merged.before) and not code.is_still_as_at(code.saved_at)
