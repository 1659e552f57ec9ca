"""The Unix socket on which one server takes hooks' events."""

import os
import socket
from contextlib import suppress

from kb_recall import relay

MOST_WAITING = 32  # a relay that finds the queue full moves on at once


class HookSocket:
    listener: socket.socket

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._path = os.path.join(folder, str(os.getpid()))
        self._is_open = False

    def is_in_place(self) -> bool:
        return self._is_open and os.path.exists(self._path)

    def open_if_missing(self) -> None:
        """Raises OSError if the folder is not ours alone."""
        if self.is_in_place():
            return
        self.remove()
        os.umask(0o077)
        os.makedirs(self._folder, exist_ok=True)
        if not relay.is_private(self._folder):
            raise PermissionError(f"{self._folder} is not private")
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.setblocking(False)
        self.listener.bind(self._path)
        self.listener.listen(MOST_WAITING)
        self._is_open = True

    def remove(self) -> None:
        """Along with those that killed servers left, and the folder if that empties it."""
        if self._is_open:
            self.listener.close()
            self._is_open = False
        if not relay.is_private(self._folder):
            return
        with suppress(OSError):  # other servers are at work in the folder too
            for entry in list(os.scandir(self._folder)):
                if entry.path == self._path or _is_dead(entry.path):
                    os.unlink(entry.path)
            os.rmdir(self._folder)


def _is_dead(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(path)
        except OSError as error:
            return isinstance(error, ConnectionRefusedError)
    return False
