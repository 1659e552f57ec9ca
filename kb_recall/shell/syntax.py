"""Parsing shell text with ast-grep's grammar for bash, within a hook's time."""

from __future__ import annotations

import copy
import re

from ast_grep_py import SgNode, SgRoot

from kb_recall.shell.effects import TooLongToParseError

MOST_DOCUMENTS = 200
_DOCUMENT_START = re.compile(r"""(?<!<)<<-?[ \t]*(?P<quote>['"\\]?)(?P<end>[\w.-]+)[^\n]{0,1000}\n""")
# The grammar splits a word that is continued on the next line, and PowerShell continues a line with a backtick.
_ODD_CONTINUATION = re.compile(r"\w\\\n\w| `\r?\n")
# Such a statement belongs to the next, so that `ENV=prod.*deploy` finds `export ENV=prod; make deploy`.
_SETS_THE_SCENE = re.compile(r"(?:cd|pushd|export|source|\.) .*|\w+=\S*")
_PIECE_END = re.compile(r"[;&|()`\n]|(?<!\S)[{}]|[{}](?!\S)")


class Script:
    """`max_chars` does not count here-documents."""

    def __init__(self, text: str, max_chars: int) -> None:
        self._max_chars = max_chars
        self.text, self._set_aside = _without_documents(text)
        self.root = self._parsed()
        if self._set_aside and not self._all_were_documents():
            self.text, self._set_aside = text, {}
            self.root = self._parsed()
        if self.root.find(kind="concatenation", regex=r"\$$"):  # the grammar splits `$a/$b.py`, but not `${a}/${b}.py`
            self.text = re.sub(r"\$([A-Za-z_]\w*|\d)", r"${\1}", self.text)
            self.root = self._parsed()
        self.is_doubtful = self._has_errors()
        self._mentions: set[tuple[int, int]] = set()
        self._statement_ends: set[int] = set()

    def unmarked(self) -> Script:
        """A copy whose marks do not reach this one."""
        script = copy.copy(self)
        script._mentions = set()
        script._statement_ends = set()
        return script

    def document(self, body: SgNode) -> str:
        return self._set_aside.get(body.text().strip(), body.text())

    def mark_as_mention(self, node: SgNode) -> None:
        span = node.range()
        self._mentions.add((span.start.index, span.end.index))

    def mark_end(self, statement: SgNode) -> None:
        if not _SETS_THE_SCENE.fullmatch(statement.text()):
            self._statement_ends.add(statement.range().end.index)

    def statements(self, substitution: SgNode | None = None) -> list[str]:
        """The text without mentions, cut after each statement. A `$(...)` runs even inside a mention."""
        first, last = 0, len(self.text)
        if substitution:
            first, last = substitution.range().start.index + 1, substitution.range().end.index
        if self.is_doubtful:
            return [self._with_documents(self.text[first:last])]
        gaps = self._mentions | {(end, end) for end in self._statement_ends}
        statements = [""]
        position = first
        for start, end in sorted(gaps, key=_outer_first):
            if position <= start < last:
                statements[-1] += self.text[position:start]
                position = end
                if start == end:
                    statements.append("")
        statements[-1] += self.text[position:last]
        return [self._with_documents(statement) for statement in statements]

    def _with_documents(self, text: str) -> str:
        return re.sub(r"RECALL_DOCUMENT_\d+", lambda stand_in: self._set_aside.get(stand_in[0], ""), text)

    def pieces(self) -> list[str]:
        """For text that does not parse: whatever may be a command, to be parsed by itself."""
        text = re.sub(r" `\r?\n", " ", "".join(self.statements()).replace("\\\n", ""))
        return [piece.strip() for piece in _PIECE_END.split(re.sub("['\"]", "", text)) if piece.strip()]

    def _parsed(self) -> SgNode:
        if len(self.text) > self._max_chars:
            raise TooLongToParseError
        return SgRoot(self.text, "bash").root()

    def _all_were_documents(self) -> bool:
        bodies = {body.text().strip() for body in self.root.find_all(kind="heredoc_body")}
        return bodies >= self._set_aside.keys()

    def _has_errors(self) -> bool:
        if _ODD_CONTINUATION.search(self.text) or self.root.find(kind="ERROR"):
            return True
        if self.root.find(kind="word", regex="^\n"):  # it took `\rm` for an argument of the line before
            return True
        if self.root.find(kind="command_substitution", regex=r"^`[^`]*`\s+`"):  # it took two of them for one
            return True
        return any(not end.text() for end in self.root.find_all(kind="heredoc_end"))


def _outer_first(span: tuple[int, int]) -> tuple[int, int]:
    return span[0], -span[1]


def _without_documents(text: str) -> tuple[str, dict[str, str]]:
    """The text with a stand-in for each here-document that runs nothing, and the documents by their stand-ins.

    This is a guess, which the parser then confirms. It spares the grammar text that it is slow on, or trips over.
    """
    kept: list[str] = []
    documents: dict[str, str] = {}
    position = 0
    for _ in range(MOST_DOCUMENTS):
        start = _DOCUMENT_START.search(text, position)
        if not start:
            break
        end = re.compile(rf"\n\t*{re.escape(start['end'])}\r?(?:\n|$)").search(text, start.end() - 1)
        if not end:
            break
        body = text[start.end() : end.start() + 1]
        if body and (start["quote"] or "$(" not in body):
            stand_in = f"RECALL_DOCUMENT_{len(documents)}"
            documents[stand_in] = body
            body = f"{stand_in}\n"
        kept += [text[position : start.end()], body]
        position = end.start() + 1
    return "".join([*kept, text[position:]]), documents
