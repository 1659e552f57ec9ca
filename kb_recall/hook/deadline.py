"""An event is over within a second, whatever happens. A process that fails or overruns says why and exits with 0."""

import _thread
import os
import sys
import time
from collections.abc import Callable
from typing import NoReturn

import apsw

from kb_recall.errors import RefusedError
from kb_recall.hook.outlet import Outlet
from kb_recall.store import usage
from kb_recall.store.home import Home

# Windows has no warm worker, and loading our modules there can alone take most of a second.
DEADLINE_SECONDS = 3 if sys.platform == "win32" else 0.85
TICK_SECONDS = 0.05


class Deadline:
    """`with Deadline(...):` around the work. Afterwards, the best reply that it prepared has been sent."""

    def __init__(self, outlet: Outlet, started_at: float, on_tick: Callable[[], None] = lambda: None) -> None:
        self._outlet = outlet
        self._ends_at = started_at + DEADLINE_SECONDS
        outlet.closes_at = self._ends_at
        self._on_tick = on_tick
        self._working_thread = _thread.get_ident()
        self._working = _thread.allocate_lock()
        self._last_word = _thread.allocate_lock()  # taken for good by whichever thread ends the event

    def __enter__(self) -> None:
        self._working.acquire()
        _thread.start_new_thread(self._watch, ())

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if error is None:
            try:
                self._outlet.send()
            except Exception as failure:
                error = failure
        if error:
            self._give_up(f"a hook gave up: {_describe(error)}")
        self._last_word.acquire()
        self._working.release()

    def _watch(self) -> None:
        while (seconds_left := self._ends_at - time.monotonic()) > 0:
            if self._working.acquire(timeout=min(seconds_left, TICK_SECONDS)):
                return
            self._on_tick()
        if self._last_word.acquire(blocking=False):
            code = sys._current_frames()[self._working_thread].f_code
            place = f"{os.path.basename(code.co_filename)}:{code.co_name}"
            self._give_up(f"a hook ran out of time in {place}; a held lock, a slow disk or git can cause that")

    def _give_up(self, fault: str) -> NoReturn:
        try:
            self._outlet.close()
            usage.log_fault(Home.from_environment(), fault)
        finally:
            os._exit(0)


def _describe(error: BaseException) -> str:
    """An unexpected error's own message may quote a prompt or a note, so only its type and place are kept."""
    if isinstance(error, RefusedError | OSError | apsw.Error):
        return str(error)
    place = ""
    step = error.__traceback__
    while step:
        place = f"{os.path.basename(step.tb_frame.f_code.co_filename)}:{step.tb_lineno}"
        step = step.tb_next
    return f"{type(error).__name__} at {place}"
