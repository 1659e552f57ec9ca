"""The state of an anchor: current, moved, changed or gone, or unknown if this checkout cannot tell."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol, Self

from kb_recall.anchors import absence, moves
from kb_recall.anchors.cache import Cache
from kb_recall.anchors.fingerprints import Recorded, fingerprint_in
from kb_recall.anchors.history import History
from kb_recall.anchors.source import Source
from kb_recall.anchors.symbols import split_name
from kb_recall.anchors.worktree import Worktree, any_under
from kb_recall.git import GitError
from kb_recall.store.anchor import Anchor

CURRENT = "current"
MOVED = "moved"
CHANGED = "changed"
GONE = "gone"
UNKNOWN = "unknown"
STATES = (CURRENT, MOVED, CHANGED, GONE, UNKNOWN)


class Verdict(NamedTuple):
    state: str
    moved_to: str = ""  # an anchor's spelling
    detail: str = ""


class Touched(Protocol):
    def __call__(self, spelling: str, fingerprint: Mapping[str, object] | None = None) -> bool: ...


class Checker:
    """One run over the project. It reads each file once, so it does not see later edits."""

    def __init__(self, root: str, cache_path: str) -> None:
        self._worktree = Worktree(root)
        self._history = History(self._worktree)
        self._cache = Cache(cache_path, width=2 + len(Verdict._fields))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cache.save()

    def check(
        self,
        spelling: str,
        fingerprint: Mapping[str, object],
        branches: Sequence[str] = (),
        *,
        is_from_elsewhere: bool = False,
    ) -> Verdict:
        """`branches` are those of the note's own feature, where its code may be waiting to be merged.

        A note `is_from_elsewhere` if it may have been written beside code that this clone has never seen.
        """
        try:
            return self._cached_verdict(spelling, fingerprint, branches, is_from_elsewhere)
        except GitError:
            return self._verdict_without_git(Anchor.parse(spelling), Recorded.read(fingerprint))

    def _verdict_without_git(self, anchor: Anchor, recorded: Recorded) -> Verdict:
        source = Source.read(self._worktree.root, anchor.path)
        verdict = self._judge_in_place(anchor, recorded, source) if source else None
        if verdict and verdict.state != GONE:
            return verdict
        return Verdict(UNKNOWN, "", "git failed, or this clone lacks what it takes to tell")

    def _cached_verdict(
        self, spelling: str, fingerprint: Mapping[str, object], branches: Sequence[str], is_from_elsewhere: bool
    ) -> Verdict:
        anchor = Anchor.parse(spelling)
        source = self._worktree.source(anchor.path)
        key = f"{spelling} {fingerprint!r} {' '.join(branches)} {is_from_elsewhere}"
        blob = source.blob if source else "missing"
        match self._cache.get(key):
            case [seen, stamp, state, moved_to, detail] if seen == blob and state in STATES:
                if not stamp or stamp == self._stamp():
                    return Verdict(state, moved_to, detail)

        recorded = Recorded.read(fingerprint)
        verdict = self._judge_in_place(anchor, recorded, source) if source else None
        # A verdict that needed more than the anchor's own file lasts only while nothing else changes.
        stamp = ""
        if not verdict or (verdict.state != CURRENT and branches):
            verdict = self._judge_widely(anchor, recorded, source, branches)
            if doubt := self._doubt(anchor, recorded, verdict, is_from_elsewhere):
                verdict = Verdict(UNKNOWN, "", doubt)
            stamp = self._stamp()
        has_only_commit = isinstance(fingerprint, Mapping) and [*fingerprint] == ["commit"]
        if fingerprint and not recorded.digest and not has_only_commit:
            verdict = _noting(verdict, "its fingerprint cannot be read, so only existence was checked")
        self._cache.put(key, [blob, stamp, *verdict])
        return verdict

    def _doubt(self, anchor: Anchor, recorded: Recorded, verdict: Verdict, is_from_elsewhere: bool) -> str:
        """Why code that is not in its place may have been neither removed nor moved."""
        has_left = verdict.state == GONE or (verdict.state != CURRENT and verdict.moved_to)
        if not has_left or not self._is_inside(anchor):
            return ""
        if place := absence.where_else(self._history, anchor, recorded):
            return place
        if verdict.state == GONE and (place := absence.unsearched_file(self._history, anchor)):
            return place
        is_same_code = verdict.state == MOVED and bool(recorded.digest)
        if is_same_code and not is_from_elsewhere:
            return ""
        return absence.never_seen(self._history, anchor, recorded, is_from_elsewhere)

    def diff(self, spelling: str, fingerprint: Mapping[str, object], verdict: Verdict) -> str:
        """From the code as it was fingerprinted to the code now; empty if git does not have the old code."""
        anchor, recorded = Anchor.parse(spelling), Recorded.read(fingerprint)
        if verdict.state not in (CHANGED, GONE) or not recorded.digest or not self._is_inside(anchor):
            return ""
        try:
            old = self._history.original(anchor, recorded)
        except GitError:
            return ""
        if not old:
            return ""
        target = Anchor.parse(verdict.moved_to or spelling)
        new = self._worktree.source(target.path) if verdict.state == CHANGED else None
        if anchor.lines:
            anchor = anchor._replace(lines=recorded.lines_in(old, anchor.lines))
        if new and anchor.lines:
            target = target._replace(lines=moves.edited_lines(old, anchor.lines, new) or target.lines)
        before, after = _code(old, anchor, recorded), _code(new, target, recorded) if new else []
        return "".join(f"{line}\n" for line in difflib.unified_diff(before, after, spelling, str(target), lineterm=""))

    def changed_since(self, ref: str) -> Touched:
        """A test of whether this branch, working tree included, changed, moved or removed an anchor's code.

        Code that the branch added is not counted. Given a fingerprint, a range is followed to where it had drifted.
        """
        base = self._history.merge_base(ref)
        changed = self._history.changed_since(base)

        def touched(spelling: str, fingerprint: Mapping[str, object] | None = None) -> bool:
            anchor = Anchor.parse(spelling)
            if anchor.path not in changed:
                if self._worktree.source(anchor.path):
                    return False
                return any_under(anchor, list(changed)) and not self._worktree.has_folder_or_match(anchor)
            old, new = self._history.at(base, anchor.path), self._worktree.source(anchor.path)
            if not old:
                return True  # the file differs, and a partial clone lacks the old one to say where
            if not Recorded().is_in(old, anchor):
                return False
            if anchor.lines:
                anchor = anchor._replace(lines=Recorded.read(fingerprint).lines_in(old, anchor.lines) or anchor.lines)
            return not new or not Recorded.read(fingerprint_in(old, anchor).fingerprint).is_in(new, anchor)

        return touched

    def is_surely_removed(self, spelling: str, is_trunk: Callable[[str], bool]) -> bool:
        """For an anchor that is gone here: whether it is for everyone, and not by unmerged or uncommitted work."""
        try:
            return not self._history.is_committed(Anchor.parse(spelling), is_trunk)
        except GitError:
            return False

    def _stamp(self) -> str:
        return self._worktree.stamp + self._history.stamp

    def _is_inside(self, anchor: Anchor) -> bool:
        return "\0" not in anchor.path and anchor.file_in(self._worktree.root) is not None

    def _judge_in_place(self, anchor: Anchor, recorded: Recorded, source: Source) -> Verdict | None:
        """The verdict, if this one file is enough to give it."""
        caveat = _caveat(anchor, recorded, source)
        if not source.blob:
            return Verdict(CURRENT, "", caveat)
        if anchor.lines and not (recorded.digest or source.obstacle) and anchor.lines[0] > len(source.lines):
            return Verdict(GONE, "", "the file has no such lines")
        if recorded.is_in(source, anchor):
            lines = recorded.lines_in(source, anchor.lines) if anchor.lines else None
            return Verdict(
                CURRENT, str(anchor._replace(lines=lines)) if lines and lines != anchor.lines else "", caveat
            )
        if source.obstacle:
            return Verdict(CHANGED, "", caveat)
        if anchor.lines or (anchor.symbol and source.has_errors):
            return None
        return Verdict(CHANGED, "", caveat) if _exists(anchor, recorded, source) else None

    def _judge_widely(
        self, anchor: Anchor, recorded: Recorded, source: Source | None, branches: Sequence[str]
    ) -> Verdict:
        if not self._is_inside(anchor):
            return Verdict(GONE, "", "outside the project, so not followed")
        if not source and not recorded.digest and self._worktree.has_folder_or_match(anchor):
            return Verdict(CURRENT)
        if branches and (branch := self._history.unmerged_branch_with(anchor, recorded, branches)):
            return Verdict(CURRENT, "", f"on the unmerged branch {branch}")
        home = source or moves.moved_file(self._history, anchor.path, recorded)
        verdict = self._judge_in_file(anchor, recorded, home) if home else None
        if home and verdict:
            if home is source or verdict.state == GONE:
                return verdict
            moved_to = Anchor.parse(verdict.moved_to or str(anchor))._replace(path=home.path)
            return Verdict(MOVED if verdict.state == CURRENT else CHANGED, str(moved_to), verdict.detail)
        if anchor.symbol and (place := moves.moved_symbol(self._history, anchor, recorded, home)):
            found, name = place
            moved_to = Anchor(found.path, ".".join(name))
            if not recorded.digest:
                return Verdict(MOVED, str(moved_to), "no fingerprint, so its code was not compared")
            if found.symbol_digest(name) == recorded.digest:
                return Verdict(MOVED, str(moved_to))
            compared = self._history.original(anchor, recorded)
            return Verdict(CHANGED, str(moved_to), "" if compared else "the old code is lost, so only the name matched")
        verdict = Verdict(GONE, "", f"no such symbol in {home.path}" if home else "no such file")
        return _noting(verdict, self._history.gap and f"{self._history.gap}, so a move may have been missed")

    def _judge_in_file(self, anchor: Anchor, recorded: Recorded, source: Source) -> Verdict | None:
        """With history's help. None if the symbol is not in this file."""
        if verdict := self._judge_in_place(anchor, recorded, source):
            return verdict
        caveat = _caveat(anchor, recorded, source)
        if anchor.lines:
            old = self._history.original(anchor, recorded)
            lines = recorded.lines_in(old, anchor.lines) if old else None
            remains = moves.edited_lines(old, lines, source) if old and lines else anchor.lines[0] <= len(source.lines)
            return Verdict(CHANGED, "", caveat) if remains else Verdict(GONE, "", "its lines were deleted")
        exists = _exists(anchor, recorded, source)
        if not source.has_errors or not source.mentions(split_name(anchor.symbol)[-1:]):
            return None
        # An error elsewhere can hide a definition from the parser, or stretch it.
        old = self._history.original(anchor, recorded) if recorded.digest else None
        if old and _stands_in(_code(old, anchor, recorded), source):
            return Verdict(CURRENT, "", "the file has syntax errors, so the symbol was compared as text")
        if not exists and not _seems_defined(anchor, source):
            return None
        return Verdict(CHANGED if recorded.digest else CURRENT, "", "the file has syntax errors, so this is uncertain")


def _exists(anchor: Anchor, recorded: Recorded, source: Source) -> bool:
    if anchor.symbol and source.language:
        return bool(recorded.names_in(source, anchor.symbol))
    return Recorded().is_in(source, anchor)


def _seems_defined(anchor: Anchor, source: Source) -> bool:
    """Whether the name stands in code that could not be parsed, where it may be a definition."""
    return any(split_name(anchor.symbol)[-1] in error.text() for error in source.tree.find_all(kind="ERROR"))


def _stands_in(code: list[str], source: Source) -> bool:
    """Whether these lines are in the file, with nothing added to the end of their block."""
    block, text = ("".join(f"\n{line.rstrip()}" for line in lines if line.strip()) for lines in (code, source.lines))
    _, found, rest = f"{text}\n".partition(f"{block}\n")
    return bool(code and found) and len(rest) - len(rest.lstrip()) <= len(code[0]) - len(code[0].lstrip())


def _caveat(anchor: Anchor, recorded: Recorded, source: Source) -> str:
    """What could not be known."""
    if source.obstacle:
        compared = source.blob and recorded.digest
        return f"the file is {source.obstacle}, so {'all its bytes were' if compared else 'it was not'} compared"
    if anchor.symbol and not source.language:
        return "no parser for this language, so the whole file was read as text"
    if recorded.digest and source.blob != recorded.blob and source.has_errors:
        return "the file has syntax errors"
    return ""


def _noting(verdict: Verdict, remark: str) -> Verdict:
    return verdict._replace(detail="; ".join(filter(None, (verdict.detail, remark))))


def _code(source: Source, anchor: Anchor, recorded: Recorded) -> list[str]:
    if anchor.lines:
        return source.lines[max(anchor.lines[0] - 1, 0) : anchor.lines[1]]
    if anchor.symbol and source.language:
        return [line for name in recorded.names_in(source, anchor.symbol) for line in source.symbol_lines(name)]
    return source.lines
