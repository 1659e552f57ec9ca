"""What a journal records about anchored code, and whether a file still holds that code."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from kb_recall.anchors.naming import named_symbols
from kb_recall.anchors.passages import Passage
from kb_recall.anchors.source import Source
from kb_recall.anchors.symbols import SymbolName, meanings, split_name
from kb_recall.anchors.worktree import Worktree
from kb_recall.git import GitError
from kb_recall.store.anchor import Anchor, LineRange

VERSION = 1
COMMIT_DIGITS = 12
_HASH = re.compile(r"[0-9a-f]{7,64}")
_MOST_SUGGESTIONS = 3
_RESEMBLANCE = 65  # out of 100

SavedFingerprint = Mapping[str, object]  # JSON from a journal, which anyone may have edited


class NamedSymbol(NamedTuple):
    """A symbol that a note names in a file that it is anchored to as a whole."""

    name: SymbolName
    digest: str

    @property
    def spelling(self) -> str:
        return ".".join(self.name)

    def is_in(self, source: Source) -> bool:
        return self.name in source.symbols and source.symbol_digest(self.name) == self.digest


class Fingerprint(NamedTuple):
    """Without a digest, only the anchor's existence can be judged. The letters are the keys in a journal."""

    digest: str = ""  # h: of the anchored tokens
    blob: str = ""  # b: git's id for the whole file
    commit: str = ""
    as_text: bool = False  # t: no parser was used
    unqualified: bool = False  # u: the symbol was named without its outer scopes
    length: int = 0  # n: the tokens in a range of lines
    checksum: int = 0  # s: of those tokens, to find them again in one pass
    copies: int = 0  # c: how often they stood in the file
    names: tuple[NamedSymbol, ...] | None = None  # of a whole file, all that counts; None if it was not narrowed
    branch: str = ""  # the one that a note of the project's KB was saved on, unless that was a trunk

    @classmethod
    def read(cls, saved: object) -> Fingerprint:
        """Fingerprints arrive by a pull, so whatever is not well formed is left out."""
        if not isinstance(saved, Mapping) or saved.get("v") != VERSION:
            return cls()
        digest = _as_hash(saved.get("h"))
        return cls(
            digest=digest,
            blob=_as_hash(saved.get("b")) if digest else "",
            commit=_as_hash(saved.get("commit")),
            as_text=bool(_as_number(saved.get("t"))),
            unqualified=bool(_as_number(saved.get("u"))),
            length=_as_number(saved.get("n")),
            checksum=_as_number(saved.get("s")),
            copies=_as_number(saved.get("c")),
            names=_as_names(saved.get("names")),
            branch=_as_text(saved.get("branch")),
        )

    def as_json(self) -> dict[str, object]:
        saved: dict[str, object] = {"v": VERSION, "h": self.digest}
        if self.unqualified:
            saved["u"] = 1
        if self.length:
            saved["n"] = self.length
            saved["s"] = self.checksum
        if self.as_text:
            saved["t"] = 1
        if self.copies > 1:
            saved["c"] = self.copies
        saved["b"] = self.blob
        if self.names is not None:
            # The digest comes first, or a name such as `apiKey` would make it look like a secret.
            saved["names"] = [f"{symbol.digest} {symbol.spelling}" for symbol in self.names]
        return saved

    def is_too_wide_for(self, anchor: Anchor) -> bool:
        """Whether it covers a whole file, and does not say which symbols count."""
        return anchor.is_whole and bool(self.digest) and self.names is None

    def changed_in(self, source: Source) -> list[NamedSymbol]:
        return [symbol for symbol in self.names or () if not symbol.is_in(source)]

    def names_in(self, source: Source, symbol: str) -> list[SymbolName]:
        """The definitions that the anchor may mean. A function is not replaced by a method of the same name."""
        name = split_name(symbol)
        was_named_in_full = self.digest and not self.unqualified and not self.as_text
        if was_named_in_full and name not in source.symbols:
            return []
        return meanings(name, source.symbols)

    def lines_in(self, source: Source, lines: LineRange) -> LineRange | None:
        """Where a range's code stands now."""
        if source.blob == self.blob:
            return lines
        if not self.length:
            return None
        passage = Passage(self.length, self.checksum, self.digest)
        passages = source.text_passages if self.as_text else source.code_passages
        if passages.on(lines) == passage:
            return lines
        places = passages.find(passage)
        if not places or len(places) < self.copies:  # what is left may be only its twin
            return None
        return min(places, key=lambda place: abs(place.first - lines.first))

    def is_in(self, source: Source, anchor: Anchor) -> bool:
        if not self.digest:
            return exists_in(source, anchor)
        if source.blob == self.blob:
            return True
        if anchor.is_whole and self.names is not None:
            return not self.changed_in(source)
        if anchor.lines and self.length:
            return self.lines_in(source, anchor.lines) is not None
        if self.as_text:
            return source.text_digest == self.digest
        if anchor.symbol:
            return any(source.symbol_digest(name) == self.digest for name in self.names_in(source, anchor.symbol))
        return source.code_digest == self.digest

    def code_in(self, source: Source, symbol: str) -> list[str]:
        """The symbol's lines there, whether or not they have changed."""
        return [line for name in self.names_in(source, symbol) for line in source.symbol_lines(name)]


def _as_hash(value: object) -> str:
    if isinstance(value, str) and _HASH.fullmatch(value):
        return value
    return ""


def _as_text(value: object) -> str:
    return value if isinstance(value, str) and value.isprintable() else ""


def _as_names(value: object) -> tuple[NamedSymbol, ...] | None:
    if not isinstance(value, list):
        return None
    pairs = [each.partition(" ") for each in value if isinstance(each, str)]
    return tuple(NamedSymbol(tuple(name.split(".")), digest) for digest, _, name in pairs if name and _as_hash(digest))


def _as_number(value: object) -> int:
    if isinstance(value, int) and 0 <= value < 2**31:
        return value
    return 0


def exists_in(source: Source, anchor: Anchor) -> bool:
    """Whether the file has what the anchor names, whatever its code is."""
    if not anchor.symbol or source.obstacle:
        return True
    name = split_name(anchor.symbol)
    if source.language:
        return bool(meanings(name, source.symbols))
    return source.mentions(name[-1:])


class Fingerprinted(NamedTuple):
    fingerprint: dict[str, object]  # as a journal holds it; empty if none was taken
    remark: str = ""  # for whoever saves the note


def fingerprint(root: str, spelling: str, text: str) -> Fingerprinted:
    """What to record for an anchor, given its note's text: nothing for a glob, a folder, or code that is not there."""
    anchor = Anchor.parse(spelling)
    worktree = Worktree(root)
    source = worktree.read(anchor.path)
    if not source and not anchor.may_be_glob:
        with suppress(GitError):  # a sparse checkout may have left it out
            source = worktree.source(anchor.path) or worktree.source_in_other_case(anchor.path)
    if not source or not source.blob:
        return Fingerprinted({})
    return fingerprint_in(source, anchor, text)


def fingerprint_in(source: Source, anchor: Anchor, text: str = "") -> Fingerprinted:
    if anchor.is_whole:
        return _of_file(source, text)
    if anchor.symbol and source.language:
        return _of_symbol(source, anchor)
    if anchor.lines and not source.obstacle:
        return _of_lines(source, anchor.lines)
    if exists_in(source, anchor):
        return Fingerprinted(Fingerprint(source.text_digest, source.blob, as_text=True).as_json())
    return Fingerprinted({}, f"{anchor.symbol} was not found in {anchor.path}.")


def _of_file(source: Source, text: str) -> Fingerprinted:
    """The digest of all of it finds the file after a move, and is what release 1.0 compares."""
    digest = source.code_digest if source.language else source.text_digest
    taken = Fingerprint(digest, source.blob, as_text=not source.language, names=named_in(source, text))
    return Fingerprinted(taken.as_json())


def named_in(source: Source, text: str) -> tuple[NamedSymbol, ...]:
    return tuple(NamedSymbol(name, source.symbol_digest(name)) for name in named_symbols(text, source))


def _of_symbol(source: Source, anchor: Anchor) -> Fingerprinted:
    name = split_name(anchor.symbol)
    names = meanings(name, source.symbols)
    if len(names) == 1:
        taken = Fingerprint(source.symbol_digest(names[0]), source.blob, unqualified=names[0] != name)
        return Fingerprinted(taken.as_json())
    if names:
        return Fingerprinted({}, _suggesting(f"{anchor.symbol} is ambiguous in {anchor.path}", names))
    problem = f"{anchor.symbol} was not found in {anchor.path}"
    if source.has_errors:
        problem += ", which has syntax errors"
    return Fingerprinted({}, _suggesting(problem, _resembling(name, source)))


def _suggesting(problem: str, names: list[SymbolName]) -> str:
    if not names:
        return f"{problem}."
    suggestions = " or ".join(".".join(name) for name in names[:_MOST_SUGGESTIONS])
    return f"{problem}; did you mean {suggestions}?"


def _resembling(name: SymbolName, source: Source) -> list[SymbolName]:
    from rapidfuzz import fuzz, process

    endings = {defined: ".".join(defined[-len(name) :]) for defined in source.symbols}
    close = process.extract(".".join(name), endings, scorer=fuzz.WRatio, processor=str.lower, score_cutoff=_RESEMBLANCE)
    return [defined for _, _, defined in close]


def _of_lines(source: Source, lines: LineRange) -> Fingerprinted:
    count = len(source.lines)
    remark = ""
    if not 1 <= lines.first <= lines.last <= count:
        remark = f"Lines {lines.first}-{lines.last} are out of range: {source.path} has {count}."
    as_text = source.code_passages.on(lines) is None  # no parser, or the lines hold only comments
    passages = source.text_passages if as_text else source.code_passages
    passage = passages.on(lines)
    if not passage or lines.first > lines.last:
        return Fingerprinted({}, remark)
    taken = Fingerprint(
        passage.digest,
        source.blob,
        as_text=as_text,
        length=passage.length,
        checksum=passage.checksum,
        copies=len(passages.find(passage)),
    )
    return Fingerprinted(taken.as_json(), remark)
