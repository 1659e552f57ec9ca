"""The words that the shell makes of what was typed."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from ast_grep_py import SgNode

from kb_recall.shell.effects import TooLongError
from kb_recall.shell.glance import checkout_root
from kb_recall.store import globs

LISTED = "$(...)"  # stands for the paths that another command lists, as `find` does for `xargs`
SUBSTITUTIONS = ("command_substitution", "process_substitution")
MAX_VALUE_CHARS = 200_000
_VARIABLES = ("simple_expansion", "expansion")
_VARIABLE = re.compile(r"\$\{?(?:env:)?(?P<name>\w+)(?:\[[@*\d]\])?(?::?[-=](?P<default>[^}]*)|:?\?[^}]*)?\}?")
# A backslash before a letter stays, since it is more often part of a Windows path than an escape.
_ESCAPE = re.compile(r"\\([^\w.*])")
_ESCAPE_IN_QUOTES = re.compile(r'\\([$`"\\])')
_QUOTED_ARRAY = re.compile(r'"\$\{\w+\[[@\d]\]\}"')
_PRINTS_ITS_WORD = re.compile(r"(?:which|command -v|echo|realpath|readlink -f) ([\w./ -]+)")


class Word(NamedTuple):
    text: str
    node: SgNode | None = None  # where it was typed


class Scope:
    """The folder and the variables that a shell has. A subshell gets a copy."""

    def __init__(self, cwd: str, variables: dict[str, str]) -> None:
        self.cwd = cwd
        self.variables = variables
        self.pushed: list[str] = []
        self.is_remote = False  # its files are another machine's

    def copy(self) -> Scope:
        scope = Scope(self.cwd, dict(self.variables))
        scope.is_remote = self.is_remote
        return scope

    def enter(self, folder: str) -> None:
        self.variables["OLDPWD"] = self.cwd
        self.cwd = self.absolute(folder)

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.cwd, os.path.expanduser(path.replace("\\", "/"))))

    def words(self, node: SgNode) -> list[Word]:
        text = self.value(node)
        is_split = node.kind() in (*_VARIABLES, "command_substitution") or _QUOTED_ARRAY.fullmatch(node.text())
        if is_split and not os.path.isdir(text):
            return [Word(part, node) for part in text.split()]
        if node.kind() == "concatenation" and any(part.text() == "{" for part in node.children()):
            return [Word(choice, node) for choice in _braces_opened(text)]
        return [Word(text, node)]

    def value(self, node: SgNode) -> str:
        kind, text = node.kind(), node.text()
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return text[2:-1].replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'")
        if kind == "string":
            return self._quoted(node)
        if kind in _VARIABLES:
            return self._variable(text)
        if kind == "command_substitution":
            return self._output(text.removeprefix("$")[1:-1].strip())
        if kind == "array":
            return " ".join(self.value(item) for item in node.named_children())
        if kind in ("concatenation", "command_name"):
            return _bounded("".join(self.value(part) for part in node.children()))
        return _ESCAPE.sub(r"\1", text)

    def _quoted(self, node: SgNode) -> str:
        """The grammar leaves line ends out of a string's parts, so the text between expansions is taken as typed."""
        rest = node.text()[1:-1]
        parts = []
        for child in node.named_children() if "$" in rest or "`" in rest else []:
            if child.kind() in (*_VARIABLES, "command_substitution"):
                before, _, rest = rest.partition(child.text().strip())
                parts += [_unescaped(before), self.value(child)]
        return _bounded("".join([*parts, _unescaped(rest)]))

    def _variable(self, typed: str) -> str:
        """One that the line does not set stays as it was typed."""
        variable = _VARIABLE.fullmatch(typed.strip())
        if not variable:
            return typed
        if variable["name"] == "PWD":
            return self.cwd
        return self.variables.get(variable["name"], variable["default"] or typed)

    def _output(self, command: str) -> str:
        if command == "pwd":
            return self.cwd
        if command == "git rev-parse --show-toplevel":
            return checkout_root(self.cwd) or self.cwd
        if printing := _PRINTS_ITS_WORD.fullmatch(command):
            return printing[1]
        return LISTED


def _unescaped(quoted: str) -> str:
    return _ESCAPE_IN_QUOTES.sub(r"\1", quoted.replace("\\\n", ""))


def _bounded(text: str) -> str:
    """`a=$a$a`, repeated, doubles without end."""
    if len(text) > MAX_VALUE_CHARS:
        raise TooLongError
    return text


def _braces_opened(text: str) -> list[str]:
    if "," not in text:
        return [text]
    try:
        return globs.alternatives(text)
    except ValueError:
        raise TooLongError from None
