"""A hook's one reply. What it holds is recorded as sent only once it has been printed."""

import _thread
from collections.abc import Callable

RECORDING_SECONDS = 0.1  # how long the deadline waits for a reply that is on its way out


class Outlet:
    """The work and the deadline share it: whichever comes first sends what has been prepared."""

    def __init__(self, print_bytes: Callable[[bytes], None]) -> None:
        """`print_bytes` returns once the host has them, and raises if it cannot."""
        self._print_bytes = print_bytes
        self._lock = _thread.allocate_lock()
        self._text = ""
        self._records: tuple[Callable[[], object], ...] = ()
        self.has_printed = False
        self.closes_at = 0.0  # a monotonic time, which the deadline sets

    def prepare(self, text: str, *records: Callable[[], object]) -> None:
        """The best reply so far, and what to call once it is printed."""
        with self._lock:
            self._text = text
            self._records = records

    def discard(self) -> None:
        """Make silence the best reply so far."""
        self.prepare("")

    def send(self) -> None:
        with self._lock:
            self._send()

    def close(self) -> None:
        """Send what is prepared. The lock is kept, so the work can print nothing more before the process ends."""
        if self._lock.acquire(timeout=RECORDING_SECONDS):
            self._send()

    def _send(self) -> None:
        text = self._text
        records = self._records
        self._text = ""
        self._records = ()
        if text:
            self.has_printed = True
        self._print_bytes(text.encode(errors="replace"))
        for record in records:
            record()
