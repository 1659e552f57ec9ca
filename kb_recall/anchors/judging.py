"""Reaching a verdict on one anchor: from its own file if that is enough, else from the project and its history."""

from __future__ import annotations

from collections.abc import Sequence

from kb_recall.anchors import moves
from kb_recall.anchors.fingerprints import Fingerprint, NamedSymbol, exists_in
from kb_recall.anchors.history import ProjectHistory
from kb_recall.anchors.recent_files import RecentFiles
from kb_recall.anchors.source import Source
from kb_recall.anchors.symbols import split_name
from kb_recall.anchors.verdict import GIT_FAILED, AnchorState, AnchorVerdict
from kb_recall.store.anchor import Anchor, LineRange


class Judge:
    def __init__(self, history: ProjectHistory, recent: RecentFiles, anchor: Anchor, fingerprint: Fingerprint) -> None:
        self._history = history
        self._recent = recent
        self._worktree = history.worktree
        self._anchor = anchor
        self._fingerprint = fingerprint

    def in_place(self, source: Source | None) -> AnchorVerdict | None:
        """The verdict, if this one file is enough to give it. Git is not asked."""
        if source is None:
            return None
        anchor = self._anchor
        caveat = self._caveat(source)
        if not source.blob:
            return AnchorVerdict(AnchorState.CURRENT, detail=caveat)
        if self._names_lines_past_the_end(source):
            return AnchorVerdict(AnchorState.GONE, detail="the file has no such lines")
        if self._fingerprint.is_in(source, anchor):
            return AnchorVerdict(AnchorState.CURRENT, self._drifted_to(source), caveat)
        if self._fingerprint.is_too_wide_for(anchor):  # git did not give the old file to narrow it by
            return GIT_FAILED
        if source.obstacle:
            return AnchorVerdict(AnchorState.CHANGED, detail=caveat)
        if anchor.is_whole:
            return None if source.has_errors else _of_named(self._fingerprint.changed_in(source), source)
        needs_the_old_code = anchor.lines or (anchor.symbol and source.has_errors)
        if needs_the_old_code or not self._exists_in(source):
            return None
        return AnchorVerdict(AnchorState.CHANGED, detail=caveat)

    def widely(self, source: Source | None, branches: Sequence[str]) -> AnchorVerdict:
        """`source` is the file at the anchor's path, and the code may be waiting on one of `branches`."""
        anchor = self._anchor
        if not self._worktree.holds(anchor):
            return AnchorVerdict(AnchorState.GONE, detail="outside the project, so not followed")
        if not source and not self._fingerprint.digest and self._worktree.has_folder_or_match(anchor):
            return AnchorVerdict(AnchorState.CURRENT)
        if branches and (branch := self._history.unmerged_branch_with(anchor, self._fingerprint, branches)):
            return AnchorVerdict(AnchorState.CURRENT, detail=f"on the unmerged branch {branch}")

        if source:
            return self._in_file(source) or self._beyond(source)
        if moved := moves.moved_file(self._history, self._recent, anchor.path, self._fingerprint):
            return self._in_other_file(moved, if_unchanged=AnchorState.MOVED)
        if respelled := self._worktree.source_in_other_case(anchor.path):
            return self._in_other_file(respelled, if_unchanged=AnchorState.CURRENT)  # triggers ignore case
        return self._beyond(None)

    def _in_file(self, source: Source) -> AnchorVerdict | None:
        """With history's help. None if the symbol is not in this file."""
        if verdict := self.in_place(source):
            return verdict
        if self._anchor.is_whole:
            changed = self._fingerprint.changed_in(source)
            verdict = _of_named([symbol for symbol in changed if not self._is_intact(symbol, source)], source)
            return verdict.noting("the file has syntax errors")
        if self._anchor.lines:
            if self._lines_remain(source, self._anchor.lines):
                return AnchorVerdict(AnchorState.CHANGED, detail=self._caveat(source))
            return AnchorVerdict(AnchorState.GONE, detail="its lines were deleted")
        if source.has_errors and source.mentions(split_name(self._anchor.symbol)[-1:]):
            return self._despite_syntax_errors(source)
        return None

    def _in_other_file(self, source: Source, if_unchanged: AnchorState) -> AnchorVerdict:
        verdict = self._in_file(source)
        if verdict is None:
            return self._beyond(source)
        if verdict.state is AnchorState.GONE:
            return verdict
        moved_to = Anchor.parse(verdict.moved_to or str(self._anchor))._replace(path=source.path)
        state = if_unchanged if verdict.state is AnchorState.CURRENT else AnchorState.CHANGED
        return AnchorVerdict(state, str(moved_to), verdict.detail)

    def _beyond(self, home: Source | None) -> AnchorVerdict:
        """For code that is not under its name in `home`, its own file, if that is still there."""
        if self._anchor.symbol:
            symbol = moves.moved_symbol(self._history, self._recent, self._anchor, self._fingerprint, home)
            if symbol:
                return self._of_moved_symbol(symbol)
        detail = f"no such symbol in {home.path}" if home else "no such file"
        verdict = AnchorVerdict(AnchorState.GONE, detail=detail)
        if self._history.gap:
            return verdict.noting(f"{self._history.gap}, so a move may have been missed")
        return verdict

    def _of_moved_symbol(self, symbol: moves.Symbol) -> AnchorVerdict:
        moved_to = str(symbol.anchor)
        if not self._fingerprint.digest:
            return AnchorVerdict(AnchorState.MOVED, moved_to, "no fingerprint, so its code was not compared")
        if symbol.digest == self._fingerprint.digest:
            return AnchorVerdict(AnchorState.MOVED, moved_to)
        if self._original():
            return AnchorVerdict(AnchorState.CHANGED, moved_to)
        return AnchorVerdict(AnchorState.CHANGED, moved_to, "the old code is lost, so only the name matched")

    def _despite_syntax_errors(self, source: Source) -> AnchorVerdict | None:
        """An error elsewhere can hide a definition from the parser, or stretch it."""
        old = self._original() if self._fingerprint.digest else None
        if old and _stands_in(self._fingerprint.code_in(old, self._anchor.symbol), source):
            return AnchorVerdict(
                AnchorState.CURRENT, detail="the file has syntax errors, so the symbol was compared as text"
            )
        if not self._exists_in(source) and not source.has_unparsed(split_name(self._anchor.symbol)[-1]):
            return None
        state = AnchorState.CHANGED if self._fingerprint.digest else AnchorState.CURRENT
        return AnchorVerdict(state, detail="the file has syntax errors, so this is uncertain")

    def _is_intact(self, symbol: NamedSymbol, source: Source) -> bool:
        """Whether its old lines still stand in a file that has syntax errors."""
        old = self._original()
        return old is not None and symbol.name in old.symbols and _stands_in(old.symbol_lines(symbol.name), source)

    def _original(self) -> Source | None:
        return self._history.original(self._anchor, self._fingerprint)

    def _names_lines_past_the_end(self, source: Source) -> bool:
        """With a fingerprint, the code may be found on other lines."""
        if not self._anchor.lines or self._fingerprint.digest or source.obstacle:
            return False
        return self._anchor.lines.first > len(source.lines)

    def _drifted_to(self, source: Source) -> str:
        """The anchor with the lines that its code is on now, if those are others."""
        if not self._anchor.lines:
            return ""
        lines = self._fingerprint.lines_in(source, self._anchor.lines)
        if lines in (None, self._anchor.lines):
            return ""
        return str(self._anchor._replace(lines=lines))

    def _lines_remain(self, source: Source, lines: LineRange) -> bool:
        """Whether they were edited, as opposed to deleted."""
        old = self._original()
        if old and (old_lines := self._fingerprint.lines_in(old, lines)):
            return moves.edited_lines(old, old_lines, source) is not None
        return lines.first <= len(source.lines)

    def _exists_in(self, source: Source) -> bool:
        if self._anchor.symbol and source.language:
            return bool(self._fingerprint.names_in(source, self._anchor.symbol))
        return exists_in(source, self._anchor)

    def _caveat(self, source: Source) -> str:
        """What could not be known."""
        if self._anchor.is_whole and not self._fingerprint.names:
            return ""  # only the file's being there counts
        digest = self._fingerprint.digest
        if source.obstacle and source.blob and digest:
            return f"the file is {source.obstacle}, so all its bytes were compared"
        if source.obstacle:
            return f"the file is {source.obstacle}, so it was not compared"
        if self._anchor.symbol and not source.language:
            return "no parser for this language, so the whole file was read as text"
        if digest and source.blob != self._fingerprint.blob and source.has_errors:
            return "the file has syntax errors"
        return ""


def _of_named(changed: list[NamedSymbol], source: Source) -> AnchorVerdict:
    """The verdict on a whole file, given the symbols that its note names and that are not as they were."""
    if not changed:
        return AnchorVerdict(AnchorState.CURRENT)
    fates = [
        f"{symbol.spelling} has changed" if symbol.name in source.symbols else f"{symbol.spelling} is no longer in it"
        for symbol in changed
    ]
    return AnchorVerdict(AnchorState.CHANGED, detail=", ".join(fates))


def _stands_in(code: list[str], source: Source) -> bool:
    """Whether these lines are in the file, with nothing added to the end of their block."""
    if not code:
        return False
    _, found, following = _without_blanks(source.lines).partition(_without_blanks(code))
    return bool(found) and _indent(following) <= _indent(code[0])


def _without_blanks(lines: list[str]) -> str:
    """With a newline at either end, so that only whole lines match."""
    return "\n" + "".join(f"{line.rstrip()}\n" for line in lines if line.strip())


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
