"""A hook's one reply. What it holds is recorded as sent only once it has been printed."""

from __future__ import annotations

import _thread
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

STANDARD_OUTPUT = 1
RECORDING_SECONDS = 0.1  # how long the deadline waits for a reply that is on its way out


class Outlet:
    """The work and the deadline share it: whichever comes first sends what has been prepared."""

    def __init__(self) -> None:
        self._lock = _thread.allocate_lock()
        self._text = ""
        self._records: tuple[Callable[[], object], ...] = ()
        self.has_printed = False

    def prepare(self, text: str, *records: Callable[[], object]) -> None:
        """The best reply so far, and what to call once it is printed."""
        with self._lock:
            self._text = text
            self._records = records

    def send(self) -> None:
        with self._lock:
            self._send()

    def close(self) -> None:
        """Send what is prepared. The lock is kept, so the work can print nothing more before the process ends."""
        if self._lock.acquire(timeout=RECORDING_SECONDS):
            self._send()

    def _send(self) -> None:
        unwritten = self._text.encode(errors="replace")
        records = self._records
        self._text = ""
        self._records = ()
        while unwritten:
            self.has_printed = True
            unwritten = unwritten[os.write(STANDARD_OUTPUT, unwritten) :]
        for record in records:
            record()
