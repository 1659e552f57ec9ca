"""The notes that a change undermines, each with the code that changed."""

from __future__ import annotations

from typing import NamedTuple

from kb_recall.anchors import staleness
from kb_recall.anchors.code_changes import CodeChange, CodeChanges
from kb_recall.anchors.history import ProjectHistory
from kb_recall.anchors.own_work import OwnWork
from kb_recall.anchors.verdict import AnchorState, AnchorVerdict
from kb_recall.index import branch_features, which_kb
from kb_recall.index.database import Index
from kb_recall.index.records import Knowledge
from kb_recall.store.project import GLOBAL_KB, STANDING_KBS


class Undermined(NamedTuple):
    entry: Knowledge
    anchor: str  # as it was saved
    verdict: AnchorVerdict
    changes: list[CodeChange]

    @property
    def is_stale(self) -> bool:
        return self.verdict.is_stale


def undermined(index: Index, base: str, head: str = "") -> list[Undermined]:
    """What `head`, or else the working tree, has done to anchored code since it left `base`.

    A feature's own notes are left out, since its branch is where they are carried out. So is what a
    feature that it is stacked on did to the code of that feature's notes.
    """
    found = []
    with staleness.checker_for(index, head) as checker:
        own_slug = _slug_at(index, checker.history, head)
        entries = [entry for entry in index.entries.anchored_outside(GLOBAL_KB) if entry.slug != own_slug]
        code_changes = CodeChanges(checker.history, base)
        own_work = OwnWork(index, checker.history, None)
        for entry, anchor, saved, verdict in staleness.judged(index, checker, entries):
            if verdict.state is AnchorState.CURRENT:
                continue
            changes = code_changes.to(anchor, saved, verdict)
            if changes and not own_work.explains(entry.slug, anchor, saved):
                found.append(Undermined(entry, anchor, verdict, changes))
    return found


def _slug_at(index: Index, history: ProjectHistory, head: str) -> str:
    """Empty if it is no feature's work."""
    if head in ("", "HEAD"):
        work = which_kb.current_work(index)
        if work.slug:
            return "" if work.slug in STANDING_KBS else work.slug
        head = work.branch  # its feature may have been finished ahead of the merge
    if f"refs/remotes/{head}" in history.tips:
        head = head.partition("/")[2]
    feature = branch_features.listing(index, head)
    return feature.slug if feature else ""
