"""Hearing from Linux which files were touched. It queues each event before the writer's call returns."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from contextlib import suppress

from inotify_simple import INotify, flags

from kb_recall.store.home import read_small

# On any other, such as a network's or one shared with a virtual machine, a write can pass this kernel by.
_LOCAL_FILE_SYSTEMS = frozenset({"btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"})
_SHARE_OF_WATCHES = 0.1  # the user's editor draws on the same allowance
_OF_CONTENT = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB
_OF_NAMES = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO | flags.DELETE_SELF | flags.MOVE_SELF


class FileEvents:
    """For the entries of one folder. Whenever an event may have been missed, it raises `OSError`."""

    def __init__(self, folder: str) -> None:
        if not _is_local(os.path.realpath(folder)):
            raise OSError(f"{folder} may be written from elsewhere")
        self._folder = folder
        self._identity = _identity(folder)
        self._most_watches = int(read_small("/proc/sys/fs/inotify/max_user_watches") or 0) * _SHARE_OF_WATCHES
        self._entries: dict[int, set[str]] = defaultdict(set)  # by watch; a file may be linked into several
        self._inotify = INotify()
        self._own_watch = self._inotify.add_watch(folder, _OF_CONTENT | _OF_NAMES)

    def close(self) -> None:
        self._inotify.close()

    def follow(self, path: str, entry: str) -> None:
        """A change to the file or folder at `path` then counts as one to `entry`. Call it before reading there."""
        if len(self._entries) >= self._most_watches:
            raise OSError(f"{self._folder} has too many files to watch")
        # The folder above tells when it is back, or readable.
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            watch = self._inotify.add_watch(path, _OF_CONTENT | _OF_NAMES | flags.DONT_FOLLOW)
            self._entries[watch].add(entry)

    def touched(self) -> set[str]:
        """The names of the entries that were made, changed or removed since the last call."""
        if _identity(self._folder) != self._identity:  # a folder above it has moved, or a link leads elsewhere
            raise OSError(f"{self._folder} is another folder now")
        entries = set()
        for watch, mask, _, name in self._inotify.read(timeout=0):
            if mask & flags.Q_OVERFLOW or (watch == self._own_watch and not name):
                raise OSError(f"events in {self._folder} were lost")
            if watch == self._own_watch:
                entries.add(name)
            elif mask & flags.IGNORED:  # the file is gone, and its watch with it
                entries |= self._entries.pop(watch, set())
            else:
                entries |= self._entries[watch]
        return entries


def _identity(folder: str) -> tuple[int, int]:
    status = os.stat(folder)
    return status.st_dev, status.st_ino


def _is_local(folder: str) -> bool:
    """Whether the file system that holds it is, and nothing is mounted inside it."""
    mounts = _mounts()
    inside = os.path.join(folder, "")
    around = [point for point in mounts if inside.startswith(os.path.join(point, ""))]
    if not around or any(point.startswith(inside) for point in mounts):
        return False
    return mounts[max(around, key=len)] in _LOCAL_FILE_SYSTEMS


def _mounts() -> dict[str, str]:
    """The kind of file system, by where it is mounted."""
    mounts = {}
    with open("/proc/self/mounts", "rb") as lines:
        for line in lines:
            _, escaped, kind, *_ = os.fsdecode(line).split(" ")
            point = re.sub(r"\\([0-7]{3})", lambda octal: chr(int(octal[1], 8)), escaped)
            mounts[point] = kind
    return mounts
