"""Which notes the code has left behind. Results stay in the index, where hooks read them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from kb_recall.anchors.checker import CHANGED, GONE, MOVED, UNKNOWN, Checker, Verdict
from kb_recall.errors import RefusedError
from kb_recall.index import trigger_rows, which_kb
from kb_recall.index.database import Index
from kb_recall.index.note_details import Fingerprint
from kb_recall.index.records import Knowledge, Note, ReadmeItem
from kb_recall.store import journal, repository
from kb_recall.store.anchor import Anchor
from kb_recall.store.author import username
from kb_recall.store.project import GLOBAL_KB


class Checked(NamedTuple):
    entry: Knowledge
    anchor: str  # as it was saved
    fingerprint: dict[str, Any]
    verdict: Verdict

    @property
    def is_stale(self) -> bool:
        return self.verdict.state in (CHANGED, GONE)


def checker_for(index: Index) -> Checker:
    return Checker(index.project.root, index.project.cache("anchors.json"))


def check(index: Index, checker: Checker) -> list[Checked]:
    """Judge every anchor of a current note or README, and keep the results for delivery."""
    anchored = index.entries.anchored_outside(GLOBAL_KB)  # its paths belong to no one project
    results = list(_judged(index, checker, anchored))
    _remember(index, results)
    return results


def _judged(index: Index, checker: Checker, entries: list[Knowledge]) -> Iterator[Checked]:
    branches = {feature.slug: list(feature.branches) for feature in index.features.all()}
    is_from_elsewhere = _test_for_elsewhere(index)
    for entry in entries:
        for anchor, taken in _anchors_of(entry):
            own_branches = branches.get(entry.slug, [])
            verdict = checker.check(anchor, taken, own_branches, is_from_elsewhere=is_from_elsewhere(entry))
            yield Checked(entry, anchor, taken, verdict)


def _anchors_of(entry: Knowledge) -> list[tuple[str, Fingerprint]]:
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


def _remember(index: Index, results: list[Checked]) -> None:
    stale = {}
    for result in results:
        # A trigger for a file that is yet to be written says nothing against its note.
        if result.is_stale and (result.fingerprint or isinstance(result.entry, ReadmeItem)):
            remark = f"{result.anchor} {'has changed' if result.verdict.state == CHANGED else 'is gone'}"
            stale[result.entry.row] = remark
            if isinstance(result.entry, Note) and result.entry.item_row:
                stale.update(dict.fromkeys(index.items.rows_promoted_from(result.entry.id, result.entry.row), remark))
    # A note on a file that moved is also triggered by the new path, until someone re-points it for good.
    followed = [
        (Anchor.parse(result.verdict.moved_to).path.lower(), result.entry.row, result.verdict.moved_to)
        for result in results
        if result.verdict.moved_to and isinstance(result.entry, Note) and result.verdict.state in (MOVED, CHANGED)
    ]
    index.entries.set_stale(stale)
    index.triggers.set_moved_files(followed)


def present_anchors(index: Index, note: Note) -> list[str]:
    """The note's anchors, each where its code now is."""
    with checker_for(index) as checker:
        results = list(_judged(index, checker, [note]))
    if gone := [result.anchor for result in results if result.verdict.state == GONE]:
        raise RefusedError(f"{gone[0]} is gone, so the note cannot be confirmed against it. Give its new files too.")
    for result in results:
        if result.verdict.state == UNKNOWN:
            raise RefusedError(
                f"The note cannot be confirmed against {result.anchor} here: {result.verdict.detail}. "
                "Confirm it in a checkout that has that code."
            )
    return list(dict.fromkeys(result.verdict.moved_to or result.anchor for result in results))
