"""The notes that a change undermines, each with the code that changed."""

from __future__ import annotations

from typing import NamedTuple

from kb_recall.anchors import staleness
from kb_recall.anchors.code_changes import CodeChange, CodeChanges
from kb_recall.anchors.fingerprints import Fingerprint
from kb_recall.anchors.open_work import OpenWork
from kb_recall.anchors.verdict import AnchorState, AnchorVerdict
from kb_recall.index.database import Index
from kb_recall.index.records import Knowledge
from kb_recall.store.project import GLOBAL_KB


class Undermined(NamedTuple):
    entry: Knowledge
    anchor: str  # as it was saved
    verdict: AnchorVerdict
    changes: list[CodeChange]

    @property
    def is_stale(self) -> bool:
        return self.verdict.is_stale


def undermined(index: Index, base: str) -> list[Undermined]:
    """What the working tree has done to anchored code since it left `base`.

    Notes that were saved on this work are left out, since it is where they are carried out. So is what
    other work, such as a feature that it is stacked on, did to the code of its own notes.
    """
    found = []
    with staleness.checker_for(index) as checker:
        code_changes = CodeChanges(checker.history, base)
        open_work = OpenWork(index, checker.history)
        entries = [entry for entry in index.entries.anchored_outside(GLOBAL_KB) if entry.slug != open_work.slug_here]
        for checked in staleness.judged(index, checker, entries):
            if not code_changes.may_touch(checked.anchor):
                continue
            work = open_work.of(checked.entry, Fingerprint.read(checked.fingerprint))
            if work and work.is_checked_out:
                continue
            entry, anchor, baseline, verdict, is_own_change = staleness.given_its_work(checked, checker, open_work)
            if verdict.state is AnchorState.CURRENT or is_own_change:
                continue
            if changes := code_changes.to(anchor, baseline, verdict):
                found.append(Undermined(entry, anchor, verdict, changes))
    return found
