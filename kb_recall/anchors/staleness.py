"""Which notes the code has left behind. Results stay in the index, where hooks read them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from kb_recall.anchors.checker import CHANGED, GONE, MOVED, UNKNOWN, Checker, Verdict
from kb_recall.errors import RefusedError
from kb_recall.index import trigger_rows, which_kb
from kb_recall.index.database import Index, Transaction
from kb_recall.index.records import Entry
from kb_recall.store import journal, repository
from kb_recall.store.anchor import Anchor
from kb_recall.store.author import username
from kb_recall.store.project import GLOBAL_KB

_TRIGGER_CHANGES_NOT_IN = "SELECT target FROM amendments WHERE kind IN ('edit', 'extend') AND file != ?"


class Checked(NamedTuple):
    entry: Entry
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
    anchored = index.entries(
        "row IN (SELECT entry FROM triggers WHERE kind IN ('file', 'key file')) AND retired = '' AND kb != ?"
        " ORDER BY kb, row",
        GLOBAL_KB,  # its paths belong to no one project
    )
    results = list(_judged(index, checker, anchored))
    _remember(index, results)
    return results


def _judged(index: Index, checker: Checker, entries: list[Entry]) -> Iterator[Checked]:
    branches = {feature.slug: feature.branch_list for feature in index.features()}
    is_from_elsewhere = _test_for_elsewhere(index)
    for entry in entries:
        code = entry.fingerprints()
        for anchor in trigger_rows.key_files(entry.source) if entry.section else entry.triggers("files"):
            taken = code.get(anchor)
            taken = taken if isinstance(taken, dict) else {}
            own_branches = branches.get(entry.kb, [])
            verdict = checker.check(anchor, taken, own_branches, is_from_elsewhere=is_from_elsewhere(entry))
            yield Checked(entry, anchor, taken, verdict)


def _test_for_elsewhere(index: Index) -> Callable[[Entry], bool]:
    """Whether an entry may have been written in another clone, or on a branch that is still under way."""
    own_journal = journal.file_name(username(index.project))
    is_shared = repository.has_remote(index.project)
    under_way = {feature.slug for feature in index.features("status = 'active' AND branches != ''")}
    under_way.discard(which_kb.current_kb(index))
    amended_by_others = {target for (target,) in index.query(_TRIGGER_CHANGES_NOT_IN, own_journal)}

    def is_from_elsewhere(entry: Entry) -> bool:
        if entry.kb in under_way:
            return True
        if entry.section:
            return is_shared  # a README does not say who wrote what
        return entry.file != own_journal or entry.id in amended_by_others

    return is_from_elsewhere


def _remember(index: Index, results: list[Checked]) -> None:
    stale = {}
    for result in results:
        # A trigger for a file that is yet to be written says nothing against its note.
        if result.is_stale and (result.fingerprint or result.entry.section):
            remark = f"{result.anchor} {'has changed' if result.verdict.state == CHANGED else 'is gone'}"
            copies = "SELECT row FROM entries WHERE id != '' AND id = ? AND twin = ?"
            rows = index.query(copies, result.entry.id, result.entry.row) if result.entry.twin else []
            stale.update(dict.fromkeys([result.entry.row, *(row for (row,) in rows)], remark))
    # A note on a file that moved is also triggered by the new path, until someone re-points it for good.
    followed = [
        (Anchor.parse(result.verdict.moved_to).path.lower(), result.entry.row, result.verdict.moved_to)
        for result in results
        if result.verdict.moved_to and not result.entry.section and result.verdict.state in (MOVED, CHANGED)
    ]
    with Transaction(index.db):
        before = dict(index.query("SELECT row, stale FROM entries WHERE stale != ''"))
        changed = [
            (stale.get(row, ""), row) for row in before.keys() | stale.keys() if before.get(row) != stale.get(row)
        ]
        index.db.executemany("UPDATE entries SET stale = ? WHERE row = ?", changed)
        index.query("DELETE FROM triggers WHERE kind = 'moved file'")
        index.db.executemany("INSERT OR IGNORE INTO triggers VALUES ('moved file', ?, ?, '', ?)", followed)


def present_anchors(index: Index, note: Entry) -> list[str]:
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
