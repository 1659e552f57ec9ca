"""Looking for a file or a symbol that is no longer where its anchor says."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from kb_recall.anchors.fingerprints import Fingerprint
from kb_recall.anchors.history import ProjectHistory
from kb_recall.anchors.recent_files import UNCOMMITTED, RecentFiles
from kb_recall.anchors.source import Source
from kb_recall.anchors.symbols import SymbolName, meanings, split_name
from kb_recall.store.anchor import Anchor, LineRange

# Chosen, not measured. The first is git's own threshold for a rename.
SIMILAR = 0.5
SIMILAR_UNDER_NEW_NAME = 0.8
IDENTICAL = 1.0
DISTINCTIVE_TOKENS = 25  # shorter definitions resemble each other by chance


class Symbol(NamedTuple):
    """A definition in one version of one file."""

    source: Source
    name: SymbolName

    @property
    def anchor(self) -> Anchor:
        return Anchor(self.source.path, ".".join(self.name))

    @property
    def tokens(self) -> list[str]:
        return self.source.symbol_tokens(self.name)

    @property
    def digest(self) -> str:
        return self.source.symbol_digest(self.name)

    @property
    def is_distinctive(self) -> bool:
        return len(self.tokens) >= DISTINCTIVE_TOKENS


def moved_file(history: ProjectHistory, recent: RecentFiles, path: str, fingerprint: Fingerprint) -> Source | None:
    """What a missing file is called now: by a commit's rename, else the new file that is its copy or most like it."""
    last_name = history.renamed(path)
    if renamed := history.worktree.source(last_name):
        return renamed
    old = history.last_version(last_name)
    if not old and not fingerprint.digest:
        return None

    events = history.log.events(last_name)
    removed_at = events[0].age if events and not events[0].blob else UNCOMMITTED
    horizon = _horizon_for_file(history, fingerprint, removed_at) if events else _age_or_all(history, fingerprint)
    old = old or history.at(fingerprint.commit, path)
    old_blobs = {fingerprint.blob, old.blob} if old else {fingerprint.blob}
    if copy := _only_copy(path, recent.copies(old_blobs - {""}, path, horizon)):
        return copy
    new_files = recent.likeliest_successors(path, removed_at, horizon)
    if old and old.text:
        return _most_similar_file(old, new_files)
    return _namesake_with_same_content(path, fingerprint, new_files)


def _horizon_for_file(history: ProjectHistory, fingerprint: Fingerprint, removed_at: int) -> int:
    """Its successor came with its removal or later, or was copied from it after the note was saved."""
    if removed_at == UNCOMMITTED:
        return 0
    return max(removed_at + 1, history.log.age_of(fingerprint.commit) or 0)


def _horizon_for_symbol(history: ProjectHistory, path: str, fingerprint: Fingerprint) -> int:
    """The file that it went to was written after the note was saved, or else after its own file was made."""
    events = history.log.events(path)
    if history.gap or (not events and fingerprint.digest):
        return _age_or_all(history, fingerprint)
    if not events:
        return 0
    saved_at = history.log.age_of(fingerprint.commit)
    if saved_at is None:
        return events[-1].age
    if events[0].is_addition:
        return saved_at
    return max(saved_at, events[0].age + 1)  # a branch that is older than the note may have been merged since


def _age_or_all(history: ProjectHistory, fingerprint: Fingerprint) -> int:
    age = history.log.age_of(fingerprint.commit)
    return len(history.log.commits) if age is None else age


def _namesake_with_same_content(path: str, fingerprint: Fingerprint, files: list[Source]) -> Source | None:
    for namesake in _namesakes(path, files):
        if namesake.text and fingerprint.digest in (namesake.text_digest, namesake.code_digest):
            return namesake
    return None


def _only_copy(path: str, copies: list[Source]) -> Source | None:
    # All empty files are alike, so only its name can tell one.
    copies = _namesakes(path, copies) or [source for source in copies if source.text or source.obstacle]
    if len(copies) == 1:
        return copies[0]
    return None


def _namesakes(path: str, files: list[Source]) -> list[Source]:
    return [source for source in files if posixpath.basename(source.path) == posixpath.basename(path)]


def _most_similar_file(old: Source, files: list[Source]) -> Source | None:
    similarity = {source: _similarity(old.lines, source.lines) for source in files}
    similar = [source for source in files if similarity[source] >= SIMILAR]
    return max(similar, key=lambda source: similarity[source], default=None)


def moved_symbol(
    history: ProjectHistory, recent: RecentFiles, anchor: Anchor, fingerprint: Fingerprint, home: Source | None
) -> Symbol | None:
    """Where a symbol went: to a new name in `home`, its own file, or under its own name to another."""
    name = split_name(anchor.symbol)
    neighbours = []
    if home:
        neighbours = [Symbol(home, defined) for defined in home.symbols]
    namesakes = [symbol for symbol in neighbours if symbol.name[-1:] == name[-1:]]
    horizon = _horizon_for_symbol(history, anchor.path, fingerprint)
    for source in recent.defining("".join(name[-1:]), anchor.path, horizon):
        if source is not home and source.mentions(name):
            namesakes += [Symbol(source, defined) for defined in meanings(name, source.symbols)]
    if not neighbours and not namesakes:
        return None
    return _SymbolSearch(history, anchor, fingerprint, home).best(namesakes, neighbours)


class _SymbolSearch:
    def __init__(self, history: ProjectHistory, anchor: Anchor, fingerprint: Fingerprint, home: Source | None) -> None:
        self._history = history
        self._anchor = anchor
        self._fingerprint = fingerprint
        self._home = home
        self._old_file = history.original(anchor, fingerprint)

    def best(self, namesakes: list[Symbol], neighbours: list[Symbol]) -> Symbol | None:
        """On the surest evidence first: the same code, then similar code. Without the old code, the name alone."""
        if same := self._with_the_same_code(namesakes):
            return same
        same = self._with_the_same_code(neighbours)
        if same and not self._may_be_chance(same):
            return same
        old = self._old_symbol()
        if not old:
            return self._only_new([symbol for symbol in namesakes if symbol.source is not self._home])
        when_renamed = SIMILAR_UNDER_NEW_NAME if old.is_distinctive else IDENTICAL
        return self._most_similar(old, namesakes, SIMILAR) or self._most_similar(old, neighbours, when_renamed)

    def _with_the_same_code(self, candidates: list[Symbol]) -> Symbol | None:
        if not self._fingerprint.digest:
            return None
        return self._only_new([symbol for symbol in candidates if symbol.digest == self._fingerprint.digest])

    def _may_be_chance(self, renamed: Symbol) -> bool:
        """A short definition may always have had a twin. Only the old file can say, and git has lost it."""
        return not self._old_file and not renamed.is_distinctive and bool(self._history.head)

    def _old_symbol(self) -> Symbol | None:
        if self._old_file and (names := self._fingerprint.names_in(self._old_file, self._anchor.symbol)):
            return Symbol(self._old_file, names[0])
        return None

    def _most_similar(self, old: Symbol, candidates: list[Symbol], threshold: float) -> Symbol | None:
        similarity = {symbol: _similarity(old.tokens, symbol.tokens) for symbol in candidates}
        for symbol in sorted(candidates, key=lambda symbol: -similarity[symbol]):
            if similarity[symbol] >= threshold and self._is_new(symbol):
                return symbol
        return None

    def _only_new(self, candidates: list[Symbol]) -> Symbol | None:
        new = [symbol for symbol in candidates if self._is_new(symbol)]
        if len(new) == 1:
            return new[0]
        return None

    def _is_new(self, symbol: Symbol) -> bool:
        """What was already there is a look-alike, not the symbol in a new place."""
        if symbol.source is self._home and self._old_file:
            return symbol.name not in self._old_file.symbols
        before = self._history.at(self._commit_before_the_move(), symbol.source.path)
        return not before or symbol.name not in before.symbols

    def _commit_before_the_move(self) -> str:
        """Empty if none is known."""
        if self._fingerprint.commit:
            return self._fingerprint.commit
        head = self._history.head
        if self._old_file and self._old_file is self._history.at(head, self._old_file.path):
            return head
        return ""


def edited_lines(old: Source, lines: LineRange, new: Source) -> LineRange | None:
    """The lines of `new` that took the place of `lines` in `old`; None if they were only deleted."""
    wanted = range(lines.first - 1, lines.last)
    kept: list[int] = []
    for action, start, end, new_start, new_end in SequenceMatcher(None, old.lines, new.lines).get_opcodes():
        if action == "equal":
            shift = new_start - start
            kept += [at + shift for at in range(start, end) if at in wanted]
        elif start < wanted.stop and end > wanted.start:
            kept += range(new_start, new_end)
    kept = [at for at in kept if new.lines[at].strip()]
    if not kept:
        return None
    return LineRange(kept[0] + 1, kept[-1] + 1)


def _similarity(old: Sequence[str], new: Sequence[str]) -> float:
    """Of two lists of lines or tokens, from 0 to 1. Blank ones do not count."""
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity([each for each in old if each.strip()], [each for each in new if each.strip()])
