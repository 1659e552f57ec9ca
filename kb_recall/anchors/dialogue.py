"""Git commands that answer one question after another, so that a thousand questions take one process."""

from __future__ import annotations

import re
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NamedTuple, TypeVar

from kb_recall import git
from kb_recall.process_tree import ProcessTree

Answer = TypeVar("Answer")
_PARENT = re.compile(r"^parent (\w+)$", re.MULTILINE)
_AUTHOR_TIME = re.compile(r"^author .*> (\d+)", re.MULTILINE)
ANSWER_SECONDS = 20
_END = b"end of answer\n"  # diff-tree repeats a line that names no commit


class Dialogue:
    """The process is started by the first question, and ends with this object."""

    def __init__(self, root: str, *arguments: str) -> None:
        self._root = root
        self._arguments = arguments
        self._git: ProcessTree | None = None
        self._end: Callable[[], object] = lambda: None
        self._has_hung = False

    def ask(self, question: bytes, read_answer: Callable[[IO[bytes]], Answer]) -> Answer:
        """Raises GitError if git gives up, and starts it again for the next question, unless it hung."""
        if self._has_hung:
            raise git.GitError(f"git {self._arguments[0]} gave no answer within {ANSWER_SECONDS} seconds.")
        if not self._git:
            self._git = git.start(self._root, *self._arguments)
            self._end = weakref.finalize(self, _end, self._git)
        process = self._git.process
        assert process.stdin
        assert process.stdout
        limit = threading.Timer(ANSWER_SECONDS, self._give_up_on, [self._git])
        limit.start()
        try:
            process.stdin.write(question)
            process.stdin.flush()
            return read_answer(process.stdout)
        except (OSError, EOFError):
            self._end()
            self._git = None
            raise git.GitError(f"git {self._arguments[0]} gave no answer.") from None
        finally:
            limit.cancel()

    def _give_up_on(self, hanging: ProcessTree) -> None:
        self._has_hung = True
        hanging.kill()


def _end(tree: ProcessTree) -> None:
    with suppress(OSError), tree:  # leaving it closes the pipes, and waits
        tree.kill()


def _read_until(stream: IO[bytes], end: bytes) -> bytes:
    data = bytearray()
    while not data.endswith(end):
        byte = stream.read(1)
        if not byte:
            raise EOFError
        data += byte
    return bytes(data).removesuffix(end)


class GitCommit(NamedTuple):
    id: str
    parents: list[str]
    seconds: int = 0  # when it was written, which a rebase keeps


class _GitObject(NamedTuple):
    id: str
    kind: str
    data: bytes


class GitObjects:
    """Nothing is fetched."""

    def __init__(self, root: str) -> None:
        self._dialogue = Dialogue(root, "cat-file", "--batch")

    def blob(self, name: str) -> bytes:
        """Raises GitError if this clone does not have it."""
        found = self._object(name)
        if not found or found.kind != "blob":
            raise git.GitError(f"This clone does not have {name}.")
        return found.data

    def commit(self, name: str) -> GitCommit | None:
        found = self._object(name)
        if not found or found.kind != "commit":
            return None
        header = found.data.partition(b"\n\n")[0].decode(errors="replace")
        parents = _PARENT.findall(header)
        if written := _AUTHOR_TIME.search(header):
            return GitCommit(found.id, parents, int(written[1]))
        return GitCommit(found.id, parents)

    def _object(self, name: str) -> _GitObject | None:
        if "\n" in name or "\0" in name:
            return None
        return self._dialogue.ask(f"{name}\n".encode(), _read_object)


def _read_object(stream: IO[bytes]) -> _GitObject | None:
    *name, kind, size = _read_until(stream, b"\n").decode(errors="replace").split(" ")
    if not size.isdigit():  # it is missing
        return None
    data = stream.read(int(size))
    _read_until(stream, b"\n")
    return _GitObject(name[0], kind, data)


class IgnoreRules:
    def __init__(self, root: str) -> None:
        self._dialogue = Dialogue(root, "check-ignore", "--stdin", "-z", "--verbose", "--non-matching", "--no-index")

    def cover(self, path: str) -> bool:
        """As a file or as a folder."""
        with suppress(git.GitError):  # there is no repository, or the path leads through a link
            return any(self._dialogue.ask(f"./{path}{end}\0".encode(), _read_is_ignored) for end in ("", "/"))
        return False


def _read_is_ignored(stream: IO[bytes]) -> bool:
    _file, _line, pattern, _path = (_read_until(stream, b"\0") for _ in range(4))
    return bool(pattern) and not pattern.startswith(b"!")


class Renames:
    def __init__(self, root: str) -> None:
        options = ("--no-commit-id", "-r", "-z", "-M", "--diff-filter=R", "--name-status", "--relative")
        self._dialogue = Dialogue(root, "diff-tree", "--stdin", *options)
        self._by_commit: dict[str, dict[str, str]] = {}

    def made_by(self, commit: str) -> dict[str, str]:
        """Each new name, by the old one."""
        if commit not in self._by_commit:
            answer = self._dialogue.ask(f"{commit}\n".encode() + _END, lambda stream: _read_until(stream, _END))
            fields = answer.decode(errors="replace").split("\0")
            old_names = fields[1::3]  # each rename is a status and two names
            new_names = fields[2::3]
            self._by_commit[commit] = dict(zip(old_names, new_names, strict=True))
        return self._by_commit[commit]
