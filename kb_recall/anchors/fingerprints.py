"""What a journal records about anchored code, and whether a file still holds that code."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from kb_recall.anchors.source import Lines, Source
from kb_recall.anchors.symbols import Name, meanings, split_name
from kb_recall.anchors.worktree import Worktree
from kb_recall.git import GitError
from kb_recall.store.anchor import Anchor

VERSION = 1
_HASH = re.compile(r"[0-9a-f]{7,64}")


class Fingerprinted(NamedTuple):
    fingerprint: dict[str, str | int]
    remark: str = ""


class Recorded(NamedTuple):
    """A fingerprint, read. Without a digest, only the anchor's existence can be judged."""

    digest: str = ""  # h: of the anchored tokens
    blob: str = ""  # b: git's id for the whole file
    commit: str = ""
    as_text: bool = False  # t: no parser was used
    unqualified: bool = False  # u: the symbol was named without its outer scopes
    length: int = 0  # n: the tokens in a range of lines
    checksum: int = 0  # s: of those tokens, to find them again in one pass
    copies: int = 0  # c: how often they stood in the file, if more than once

    @classmethod
    def read(cls, saved: object) -> Recorded:
        """Fingerprints arrive by a pull, so whatever is not well formed is left out."""
        if not isinstance(saved, Mapping) or saved.get("v") != VERSION:
            return cls()
        digest, blob, commit = (
            value if isinstance(value, str) and _HASH.fullmatch(value) else ""
            for value in map(saved.get, ("h", "b", "commit"))
        )
        as_text, unqualified, length, checksum, copies = (
            value if isinstance(value, int) and 0 <= value < 2**31 else 0 for value in map(saved.get, "tunsc")
        )
        return cls(digest, blob if digest else "", commit, bool(as_text), bool(unqualified), length, checksum, copies)

    def names_in(self, source: Source, symbol: str) -> list[Name]:
        """The definitions that the anchor may mean. A function is not replaced by a method of the same name."""
        name = split_name(symbol)
        if self.digest and not self.unqualified and not self.as_text:
            return [name] if name in source.symbols else []
        return meanings(name, source.symbols)

    def lines_in(self, source: Source, lines: Lines) -> Lines | None:
        """Where a range's code stands now."""
        if source.blob == self.blob:
            return lines
        passages = source.text_passages if self.as_text else source.code_passages
        places = passages.find(self.length, self.checksum, self.digest) if self.length else []
        if places and passages.on(lines) == (self.length, self.checksum, self.digest):
            return lines
        if not places or len(places) < self.copies:  # what is left may be only its twin
            return None
        return min(places, key=lambda place: abs(place[0] - lines[0]))

    def is_in(self, source: Source, anchor: Anchor) -> bool:
        if not self.digest:
            if not anchor.symbol or source.obstacle:
                return True
            if source.language:
                return bool(self.names_in(source, anchor.symbol))
            return source.mentions(split_name(anchor.symbol)[-1:])
        if source.blob == self.blob:
            return True
        if anchor.lines and self.length:
            return self.lines_in(source, anchor.lines) is not None
        if self.as_text:
            return source.text_digest == self.digest
        if anchor.symbol:
            return any(source.symbol_digest(name) == self.digest for name in self.names_in(source, anchor.symbol))
        return source.code_digest == self.digest


def fingerprint(root: str, spelling: str) -> Fingerprinted:
    """What to record for an anchor: nothing for a glob, a folder, or code that is not there."""
    anchor = Anchor.parse(spelling)
    source = Source.read(root, anchor.path)
    if not source and not anchor.may_be_glob:
        with suppress(GitError):
            source = Worktree(root).source(anchor.path)  # a sparse checkout may have left it out
    return fingerprint_in(source, anchor) if source and source.blob else Fingerprinted({})


def fingerprint_in(source: Source, anchor: Anchor) -> Fingerprinted:
    if anchor.symbol and source.language:
        found = _of_symbol(source, anchor)
    elif anchor.lines and not source.obstacle:
        found = _of_lines(source, anchor.lines)
    elif source.language:
        found = Fingerprinted({"h": source.code_digest})
    elif Recorded().is_in(source, anchor):
        found = Fingerprinted({"h": source.text_digest, "t": 1})
    else:
        found = Fingerprinted({}, f"{anchor.symbol} was not found in {anchor.path}.")
    return found._replace(fingerprint=found.fingerprint and {"v": VERSION, **found.fingerprint, "b": source.blob})


def _of_symbol(source: Source, anchor: Anchor) -> Fingerprinted:
    name = split_name(anchor.symbol)
    names = meanings(name, source.symbols)
    if len(names) == 1:
        return Fingerprinted({"h": source.symbol_digest(names[0])} | ({} if names == [name] else {"u": 1}))
    if names:
        problem = f"{anchor.symbol} is ambiguous in {anchor.path}"
    else:
        problem = f"{anchor.symbol} was not found in {anchor.path}"
        problem += ", which has syntax errors" if source.has_errors else ""
        names = _resembling(name, source)
    suggestions = " or ".join(".".join(each) for each in names[:3])
    return Fingerprinted({}, f"{problem}; did you mean {suggestions}?" if names else f"{problem}.")


def _resembling(name: Name, source: Source) -> list[Name]:
    from rapidfuzz import fuzz, process

    endings = {each: ".".join(each[-len(name) :]) for each in source.symbols}
    close = process.extract(".".join(name), endings, scorer=fuzz.WRatio, processor=str.lower, score_cutoff=65)
    return [each for _, _, each in close]


def _of_lines(source: Source, lines: Lines) -> Fingerprinted:
    count, (first, last) = len(source.lines), lines
    remark = ""
    if not 1 <= first <= last <= count:
        remark = f"Lines {first}-{last} are out of range: {source.path} has {count}."
    as_text = source.code_passages.on(lines) is None  # no parser, or the lines hold only comments
    passages = source.text_passages if as_text else source.code_passages
    passage = passages.on(lines) if first <= last else None
    if not passage:
        return Fingerprinted({}, remark)
    length, checksum, digest = passage
    copies = len(passages.find(*passage))
    optional = {"t": int(as_text), "c": copies if copies > 1 else 0}
    return Fingerprinted({"h": digest, "n": length, "s": checksum, **{k: n for k, n in optional.items() if n}}, remark)
