"""One version of one file, parsed at most once and only when needed."""

from __future__ import annotations

import codecs
import hashlib
import os
import re
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from kb_recall.anchors import symbols, tokens
from kb_recall.anchors.languages import language_of
from kb_recall.anchors.passages import LocatedWord, Passages
from kb_recall.anchors.symbols import SymbolName
from kb_recall.anchors.tokens import HASH_DIGITS, digest
from kb_recall.store.anchor import Anchor, LineRange
from kb_recall.store.files import MAX_FILE_BYTES, plain_newlines

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_TEXT_BYTES = 2_000_000  # anything larger is generated, and would take seconds to compare
_BYTES_THAT_GIT_SNIFFS = 8000


class Source:
    def __init__(self, path: str, data: bytes | None) -> None:
        """`data` is None for a file that is there but cannot be read."""
        self.path = path
        self.blob = ""  # git's id for it
        self.text = ""
        self.obstacle = ""  # why there is no text
        if data is None:
            self.obstacle = "unreadable or over 100 MB"
        else:
            self._take(data)
        self.language = None if self.obstacle else language_of(path)
        self._symbol_tokens: dict[SymbolName, list[str]] = {}

    def _take(self, data: bytes) -> None:
        is_binary = b"\0" in data[:_BYTES_THAT_GIT_SNIFFS]
        if not is_binary:
            data = data.replace(b"\r\n", b"\n")  # as git stores a CRLF checkout
        self.blob = hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()[:HASH_DIGITS]
        if len(data) > MAX_TEXT_BYTES:
            self.obstacle = "too large to parse"
        elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            self.text = plain_newlines(data.decode("utf-16", errors="backslashreplace"))
        elif is_binary:
            self.obstacle = "binary"
        else:
            self.text = plain_newlines(data.decode("utf-8-sig", errors="backslashreplace"))

    @classmethod
    def read(cls, real: str | None, path: str) -> Source | None:
        """`real` is where `path` leads, or None if that is outside the project. Only a regular file is read."""
        if not real or not os.path.isfile(real):
            return None
        try:
            if os.path.getsize(real) > MAX_FILE_BYTES:
                return cls(path, None)
            with open(real, "rb") as file:
                return cls(path, file.read())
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
        if not self.text:
            return []
        return self.text.removesuffix("\n").split("\n")

    @cached_property
    def symbols(self) -> dict[SymbolName, list[SgNode]]:
        if not self.language:
            return {}
        return symbols.definitions(self.tree, self.language)

    @cached_property
    def symbols_by_last_part(self) -> dict[str, list[SymbolName]]:
        names: dict[str, list[SymbolName]] = {}
        for name in self.symbols:
            names.setdefault(name[-1], []).append(name)
        return names

    def is_function_or_type(self, name: SymbolName) -> bool:
        assert self.language
        return symbols.is_function_or_type(self.symbols[name], self.language)

    def is_interface(self, name: SymbolName) -> bool:
        assert self.language
        return symbols.is_interface(self.symbols[name], self.language)

    @cached_property
    def code_digest(self) -> str:
        return digest(token.word for token in self._tokens)

    @cached_property
    def text_digest(self) -> str:
        if self.obstacle:
            return self.blob
        return digest(line.rstrip() for line in self.lines if line.strip())

    @cached_property
    def code_passages(self) -> Passages:
        return Passages([LocatedWord(token.word, _lines_of(token.node)) for token in self._tokens])

    @cached_property
    def text_passages(self) -> Passages:
        """In which each line is a token."""
        numbered = enumerate(self.lines, 1)
        return Passages([LocatedWord(line.rstrip(), LineRange(at, at)) for at, line in numbered if line.strip()])

    @cached_property
    def _tokens(self) -> list[tokens.Token]:
        if not self.language or not self.text.strip():
            return []
        return tokens.tokens([self.tree], self.language)

    def mentions(self, name: SymbolName) -> bool:
        return all(part in self.text and re.search(rf"(?<!\w){re.escape(part)}(?!\w)", self.text) for part in name)

    def has_unparsed(self, word: str) -> bool:
        """Whether `word` stands in code that could not be parsed, where it may be a definition."""
        return any(word in error.text() for error in self.tree.find_all(kind="ERROR"))

    def symbol_tokens(self, name: SymbolName) -> list[str]:
        """With the symbol's own name left blank, so that it is still known after a rename."""
        if name not in self._symbol_tokens:
            assert self.language
            words = [token.word for token in tokens.tokens(self.symbols[name], self.language)]
            for at, word in enumerate(words):
                if word == name[-1] and not _is_member_of_another_object(words, at):
                    words[at] = ""
            self._symbol_tokens[name] = words
        return self._symbol_tokens[name]

    def symbol_digest(self, name: SymbolName) -> str:
        return digest(self.symbol_tokens(name))

    def symbol_lines(self, name: SymbolName) -> list[str]:
        return [self.lines[number - 1] for number in self._line_numbers([name])]

    def symbol_spans(self, name: SymbolName) -> list[LineRange]:
        return [_lines_of(node) for node in self.symbols[name]]

    def code_at(self, anchor: Anchor) -> dict[int, str]:
        """The lines that an anchor names, by number."""
        numbers: Iterable[int] = range(1, len(self.lines) + 1)
        if anchor.lines:
            numbers = range(max(anchor.lines.first, 1), min(anchor.lines.last, len(self.lines)) + 1)
        elif anchor.symbol and self.language:
            numbers = self._line_numbers(symbols.meanings(symbols.split_name(anchor.symbol), self.symbols))
        return {number: self.lines[number - 1] for number in numbers}

    def _line_numbers(self, names: list[SymbolName]) -> list[int]:
        spans = [span for name in names for span in self.symbol_spans(name)]
        return sorted({number for span in spans for number in range(span.first, span.last + 1)})


def _is_member_of_another_object(words: list[str], at: int) -> bool:
    return words[at - 1] == "." and words[at - 2] not in ("self", "this")


def _lines_of(node: SgNode) -> LineRange:
    span = node.range()
    first = span.start.line + 1
    last = span.end.line + 1
    if span.end.column == 0:  # it ends with the newline of the line above
        last -= 1
    return LineRange(first, max(first, last))
