"""One version of one file, parsed at most once and only when needed."""

from __future__ import annotations

import codecs
import hashlib
import os
import re
import zlib
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from kb_recall.anchors import symbols, tokens
from kb_recall.anchors.languages import language_of
from kb_recall.anchors.symbols import Name
from kb_recall.store.anchor import Anchor
from kb_recall.store.files import MAX_FILE_BYTES, plain_newlines

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_TEXT_BYTES = 2_000_000  # anything larger is generated, and would take seconds to compare
HASH_DIGITS = 12
Lines = tuple[int, int]  # one-based, inclusive


def digest(words: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(words).encode(errors="surrogatepass")).hexdigest()[:HASH_DIGITS]


class Passages:
    """A file's tokens, in which a run of them can be found again from its length, checksum and digest."""

    def __init__(self, located: list[tuple[str, int, int]]) -> None:
        self.located = located  # each token with its first and last line
        self.words = [word for word, _, _ in located]
        self.sums = [0, *accumulate(zlib.crc32(word.encode(errors="surrogatepass")) for word in self.words)]

    def on(self, lines: Lines) -> tuple[int, int, str] | None:
        inside = [
            index
            for index, (word, first, last) in enumerate(self.located)
            if first <= lines[1] and last >= lines[0] and word not in (tokens.OPEN, tokens.CLOSE)
        ]
        if not inside:
            return None
        start, end = inside[0], inside[-1] + 1
        return end - start, (self.sums[end] - self.sums[start]) & 0xFFFF, digest(self.words[start:end])

    def find(self, length: int, checksum: int, wanted: str) -> list[Lines]:
        return [
            (self.located[start][1], self.located[start + length - 1][2])
            for start, (before, after) in enumerate(zip(self.sums, self.sums[length:], strict=False))
            if (after - before) & 0xFFFF == checksum and digest(self.words[start : start + length]) == wanted
        ]


class Source:
    def __init__(self, path: str, data: bytes | None) -> None:
        """`data` is None for a file that is there but cannot be read."""
        self.path, self.blob, self.text = path, "", ""
        self.obstacle = "unreadable or over 100 MB"  # why there is no text
        if data is not None:
            binary = b"\0" in data[:8000]
            # With plain newlines, as git stores a CRLF checkout.
            plain = data if binary else data.replace(b"\r\n", b"\n")
            self.blob = hashlib.sha1(b"blob %d\0%b" % (len(plain), plain)).hexdigest()[:HASH_DIGITS]
            encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
            if len(plain) > MAX_TEXT_BYTES:
                self.obstacle = "too large to parse"
            elif binary and encoding != "utf-16":
                self.obstacle = "binary"
            else:
                self.obstacle = ""
                self.text = plain_newlines(plain.decode(encoding, errors="backslashreplace"))
        self.language = None if self.obstacle else language_of(path)
        self._symbol_tokens: dict[Name, list[str]] = {}

    @classmethod
    def read(cls, root: str, path: str) -> Source | None:
        """None unless it is a regular file inside the project."""
        try:
            real = Anchor(path).file_in(root)
        except ValueError:  # a NUL in the path
            return None
        if not real or not os.path.isfile(real):
            return None
        try:
            with open(real, "rb") as file:
                return cls(path, file.read() if os.path.getsize(real) <= MAX_FILE_BYTES else None)
        except OSError:
            return cls(path, None)

    @cached_property
    def tree(self) -> SgNode:
        from ast_grep_py import SgRoot

        assert self.language
        return SgRoot(self.text, self.language.grammar).root()

    @cached_property
    def has_errors(self) -> bool:
        return self.language is not None and self.tree.find(kind="ERROR") is not None

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n") if self.text else []

    @cached_property
    def symbols(self) -> dict[Name, list[SgNode]]:
        return symbols.definitions(self.tree, self.language) if self.language else {}

    @cached_property
    def code_digest(self) -> str:
        return digest(word for word, _ in self._tokens)

    @cached_property
    def text_digest(self) -> str:
        return self.blob if self.obstacle else digest(line.rstrip() for line in self.lines if line.strip())

    @cached_property
    def code_passages(self) -> Passages:
        return Passages([(word, *_lines_of(node)) for word, node in self._tokens])

    @cached_property
    def text_passages(self) -> Passages:
        return Passages([(line.rstrip(), at, at) for at, line in enumerate(self.lines, 1) if line.strip()])

    @cached_property
    def _tokens(self) -> list[tokens.Token]:
        return tokens.tokens([self.tree], self.language) if self.language and self.text.strip() else []

    def mentions(self, name: Name) -> bool:
        return all(part in self.text and re.search(rf"(?<!\w){re.escape(part)}(?!\w)", self.text) for part in name)

    def symbol_tokens(self, name: Name) -> list[str]:
        """With the symbol's own name left blank, so that it is still known after a rename."""
        if name not in self._symbol_tokens:
            assert self.language
            words = [word for word, _ in tokens.tokens(self.symbols[name], self.language)]
            own = [at for at, word in enumerate(words) if word == name[-1]]
            for at in own:
                if words[at - 1] != "." or words[at - 2] in ("self", "this"):  # not another object's namesake
                    words[at] = ""
            self._symbol_tokens[name] = words
        return self._symbol_tokens[name]

    def symbol_digest(self, name: Name) -> str:
        return digest(self.symbol_tokens(name))

    def symbol_lines(self, name: Name) -> list[str]:
        spans = map(_lines_of, self.symbols[name])
        return [self.lines[at - 1] for at in sorted({at for first, last in spans for at in range(first, last + 1)})]


def _lines_of(node: SgNode) -> Lines:
    span = node.range()
    return span.start.line + 1, max(span.start.line + 1, span.end.line + bool(span.end.column))
