"""The process that answers relayed events, one at a time. `relay.py` describes the exchange.

It has one working thread, so it can take on each caller's folder and environment. After a fault or an overrun it exits,
as a hook's own process would, and `server/keeper.py` starts another.
"""

import os
import select
import signal
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, cast

from kb_recall import relay, shell
from kb_recall.hook import dispatch, open_indexes
from kb_recall.hook.deadline import Deadline
from kb_recall.hook.outlet import Outlet
from kb_recall.store import author

MOST_EVENTS = 2000  # a fresh worker then takes over, so that no cache can grow for ever
REQUEST_SECONDS = 0.25
STUCK_SECONDS = 2  # a parser that holds the interpreter's lock keeps the deadline from being noticed
REAPING_SECONDS = 1


class Request(NamedTuple):
    host_name: str
    event_name: str
    started_at: float
    payload: bytes
    folder: str
    environment: dict[bytes, bytes]
    umask: int


def serve(listener: socket.socket, keeper: socket.socket, is_outdated: Callable[[], bool]) -> None:
    """Returns when it is time for another worker, or for none. `keeper` becomes readable when we are to stop."""
    events = 0
    while events < MOST_EVENTS:
        timeout = REAPING_SECONDS if _reap_jobs() else None
        readable, _, _ = select.select([listener, keeper], [], [], timeout)
        if keeper in readable or is_outdated():
            return
        if listener in readable:
            _serve_one(listener)
            events += 1
            open_indexes.start_watching()


def _serve_one(listener: socket.socket) -> None:
    try:
        connection, _ = listener.accept()
    except (BlockingIOError, ConnectionError):
        return
    with _RelayLine(connection) as line:
        try:
            request = line.take_request()
            _take_on_surroundings(request)
        except (OSError, EOFError):
            return  # the relay answers the event itself
        signal.alarm(STUCK_SECONDS)
        outlet = Outlet(line.print)
        with Deadline(outlet, request.started_at, on_tick=line.say_still_working):
            dispatch.answer(request.host_name, request.event_name, request.payload, outlet)
        signal.alarm(0)
    os.chdir("/")  # or the caller's disk could not be unmounted


class _RelayLine:
    """The connection to one relay, which the work and the deadline's thread share."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._lock = threading.Lock()
        self._has_replied = False

    def __enter__(self) -> "_RelayLine":
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._connection.close()

    def take_request(self) -> Request:
        self._connection.settimeout(REQUEST_SECONDS)
        relay.send(self._connection, os.getpid())
        fields = relay.receive(self._connection)
        self._connection.settimeout(relay.LAST_MOMENT_SECONDS)
        return Request._make(cast(tuple[object, ...], fields))

    def say_still_working(self) -> None:
        # The deadline must not wait here behind a reply that the relay is slow to take.
        if self._lock.acquire(blocking=False):
            with suppress(OSError):
                relay.send(self._connection, relay.STILL_WORKING)
            self._lock.release()

    def print(self, data: bytes) -> None:
        """Silence is sent too, once: it tells the relay that the event has been answered."""
        if self._has_replied and not data:
            return
        self._has_replied = True
        with self._lock:
            relay.send(self._connection, data)
        try:
            relay.receive(self._connection)
        except EOFError:
            raise BrokenPipeError("the host did not take its reply") from None


def _take_on_surroundings(request: Request) -> None:
    """Also forgets all that was worked out from an earlier caller's, or from files that may have changed since."""
    os.chdir(request.folder)
    os.umask(request.umask)
    _set_environment(request.environment)
    time.tzset()
    tempfile.tempdir = None
    author.forget_git_name()
    shell.forget_last_line()


def _set_environment(wanted: dict[bytes, bytes]) -> None:
    current = dict(os.environb)
    for name in current.keys() - wanted.keys():
        del os.environb[name]
    for name, value in wanted.items() - current.items():
        os.environb[name] = value


def _reap_jobs() -> bool:
    """Collect the background jobs that have ended. Returns whether any still runs."""
    try:
        while os.waitpid(-1, os.WNOHANG) != (0, 0):
            pass
    except ChildProcessError:
        return False
    return True
