"""What has been done to anchored code since a base commit."""

from __future__ import annotations

import difflib
from typing import NamedTuple

from kb_recall.anchors import moves
from kb_recall.anchors.comparing import followed_into, is_same_code, named_that_differ
from kb_recall.anchors.fingerprints import Fingerprint, SavedFingerprint, exists_in
from kb_recall.anchors.history import ProjectHistory
from kb_recall.anchors.source import Source
from kb_recall.anchors.verdict import AnchorVerdict
from kb_recall.store.anchor import Anchor, LineRange
from kb_recall.store.path_set import PathSet


class CodeChange(NamedTuple):
    path: str  # where the code is now, or where it was if it is gone
    symbol: str = ""
    lines: LineRange | None = None  # those that changed, in the file as it is now
    diff: str = ""


class CodeChanges:
    """From where the history's files left `ref` to those files."""

    def __init__(self, history: ProjectHistory, ref: str) -> None:
        self._history = history
        self._worktree = history.worktree
        self._base = history.merge_base(ref)
        self._changed_paths = history.changed_since(self._base)
        self._changed_path_set = PathSet(self._changed_paths)

    def may_touch(self, spelling: str) -> bool:
        """Whether a file that the anchor covers has changed."""
        return self._changed_path_set.covers(Anchor.parse(spelling))

    def to(self, spelling: str, saved: SavedFingerprint, verdict: AnchorVerdict) -> list[CodeChange]:
        """How an anchor's code was changed, moved or removed. Code that was added is not counted."""
        anchor = Anchor.parse(spelling)
        new = self._worktree.source(anchor.path)
        if anchor.path not in self._changed_paths:
            return [CodeChange(anchor.path)] if not new and self._has_emptied(anchor) else []
        old = self._history.at(self._base, anchor.path)
        if not old:  # the file differs, and a partial clone lacks the old one to say where
            return [CodeChange(anchor.path, anchor.symbol)]
        fingerprint = Fingerprint.read(saved)
        if not exists_in(old, anchor) or is_same_code(old, new, anchor, fingerprint):
            return []
        target = Anchor.parse(verdict.moved_to or spelling)
        return changes_between(old, anchor, self._worktree.source(target.path), target, fingerprint)

    def _has_emptied(self, folder_or_glob: Anchor) -> bool:
        had_files = self._changed_path_set.has_any_under(folder_or_glob)
        return had_files and not self._worktree.has_folder_or_match(folder_or_glob)


def changes_between(
    old: Source, anchor: Anchor, new: Source | None, target: Anchor, fingerprint: Fingerprint
) -> list[CodeChange]:
    """`anchor` names the code in `old`, and `target` names it in `new`. Each named symbol is one change."""
    if not anchor.is_whole or not new:
        return [_change(old, followed_into(old, anchor, fingerprint), new, target)]
    spellings = named_that_differ(old, new, fingerprint)
    changes = [_change(old, Anchor(old.path, each), new, Anchor(new.path, each)) for each in spellings]
    return changes or [CodeChange(new.path)]  # it has only moved


def _change(old: Source, anchor: Anchor, new: Source | None, target: Anchor) -> CodeChange:
    before = old.code_at(anchor)
    after = {}
    if new and anchor.lines:
        if edited := moves.edited_lines(old, anchor.lines, new):
            after = new.code_at(Anchor(new.path, lines=edited))
    elif new:
        after = new.code_at(target)
    diff = difflib.unified_diff([*before.values()], [*after.values()], str(anchor), str(target), lineterm="")
    text = "".join(f"{line}\n" for line in diff)
    return CodeChange(target.path, target.symbol, _differing_lines([*before.values()], after), text)


def _differing_lines(before: list[str], after: dict[int, str]) -> LineRange | None:
    """From the first line that differs to the last. A deletion counts for the line that follows it."""
    numbers = list(after)
    opcodes = difflib.SequenceMatcher(None, before, list(after.values())).get_opcodes()
    spans = [(start, end) for action, _, _, start, end in opcodes if action != "equal"]
    if not spans or not numbers:
        return None
    first = min(spans[0][0], len(numbers) - 1)
    last = max(first, spans[-1][1] - 1)
    return LineRange(numbers[first], numbers[last])
