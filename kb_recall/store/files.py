"""Reading text as people save it, and writing it so that a crash leaves the old file or the new one."""

import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from kb_recall.errors import RefusedError

if sys.platform == "darwin":
    import fcntl

MAX_FILE_BYTES = 100_000_000
LOCK_SECONDS = 20
BOM = "\ufeff"
_WINDOWS_RETRIES = 40


class TextFile(NamedTuple):
    """A file's text with plain newlines, and what it takes to write it back as its editor would."""

    path: str
    text: str
    newline: str = "\n"
    bom: str = ""

    def encoded(self, text: str) -> bytes:
        return (self.bom + text.replace("\n", self.newline)).encode()

    def write(self, text: str) -> None:
        write_bytes(self.path, self.encoded(text))


class DamagedError(RefusedError):
    """A file has bytes that are not text. A reader may make use of the rest; a writer must leave it alone."""

    def __init__(self, message: str, data: bytes, line: int) -> None:
        super().__init__(message)
        self.line = line
        self.data = data


def read(path: str) -> TextFile:
    if os.path.getsize(path) > MAX_FILE_BYTES:
        raise RefusedError(f"{path} is over the limit of 100 MB for one file. Split it.")
    with open(path, "rb") as file:
        return decode(path, file.read())


def decode(path: str, data: bytes) -> TextFile:
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        line = _line_at(data, error.start)
        raise DamagedError(f"{path} is not UTF-8 (line {line}). Save it as UTF-8.", data, line) from None
    if "\0" in text:
        line = _line_at(data, data.index(0))
        advice = "Delete them if a crash left them, or save it as UTF-8 if it is UTF-16."
        raise DamagedError(f"{path} is not UTF-8 text: it has NUL bytes (line {line}). {advice}", data, line)
    bom = BOM if text.startswith(BOM) else ""
    first_line = text[: text.find("\n") + 1]
    newline = "\r\n" if first_line.endswith("\r\n") else "\n"
    return TextFile(path, plain_newlines(text.removeprefix(BOM)), newline, bom)


def _line_at(data: bytes, offset: int) -> int:
    return data.count(b"\n", 0, offset) + 1


def plain_newlines(text: str) -> str:
    if "\r" not in text:
        return text
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_in_store(path: str) -> TextFile:
    """A KB's file, empty if it is missing. A link may have come by a pull, so it is never followed."""
    for part in (path, os.path.dirname(path)):
        if os.path.islink(part):
            raise RefusedError(f"{part} is a symbolic link, which a KB never follows. Put the real file there.")
    if not os.path.exists(path):
        return TextFile(path, "")
    return read(path)


def write_bytes(path: str, data: bytes, *, durable: bool = True) -> None:
    """Replace the file at `path` in one step, keeping its mode. A link at `path` is replaced, not followed."""
    folder, name = os.path.split(path)
    make_folder(folder)
    temporary = os.path.join(folder, f".{name[:100]}.{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            with suppress(FileNotFoundError):
                os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
            file.write(data)
            if durable:
                file.flush()
                _flush_to_disk(file.fileno())
        _replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
    if durable:
        _sync_folder(folder)


def _flush_to_disk(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # there, fsync stops at the drive's cache
        with suppress(OSError):  # not every file system can
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def _replace(source: str, target: str) -> None:
    """Windows refuses while a reader or a virus scanner has the target open, which lasts moments."""
    if sys.platform == "win32":
        for _ in range(_WINDOWS_RETRIES):
            with suppress(PermissionError):
                os.replace(source, target)
                return
            time.sleep(0.025)
    os.replace(source, target)


def make_folder(folder: str) -> None:
    """Like `os.makedirs`, but the new folders survive a power cut."""
    if not os.path.isdir(folder):
        parent = os.path.dirname(os.path.abspath(folder))
        make_folder(parent)
        os.makedirs(folder, exist_ok=True)
        _sync_folder(parent)


def _sync_folder(folder: str) -> None:
    if sys.platform != "win32":  # Windows cannot open a folder, and journals renames itself
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def locked(path: str, seconds: float = LOCK_SECONDS) -> Iterator[None]:
    """Exclude other threads and processes. The thread that holds the lock may take it again."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(path, is_singleton=True).acquire(timeout=seconds, poll_interval=0.005)
    except Timeout:
        raise RefusedError(
            f"Another recall process has held the lock {path} for {seconds:g} seconds. Try again, or stop that process."
        ) from None
    with held:
        yield


@contextmanager
def queued(path: str, seconds: float = 300) -> Iterator[bool]:
    """Yields True on getting the lock, or False at once if another process is already waiting for it."""
    with ExitStack() as running:
        try:
            with locked(path + "-waiting.lock", 0):
                running.enter_context(locked(path + ".lock", seconds))
        except RefusedError:
            yield False
        else:
            yield True
