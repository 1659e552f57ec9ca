"""The process that keeps a warm worker ready for hooks, for exactly as long as the server lives.

    recall-server ── keeper ── worker

The keeper imports all that an event can need, owns the socket, and forks a new worker whenever one ends. Each process
holds one end of a line to its parent, and so notices at once when the other is gone, even by SIGKILL.
"""

import gc
import os
import select
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from kb_recall import relay
from kb_recall.server.hook_socket import HookSocket
from kb_recall.server.installation import Installation

GREETING_SECONDS = 0.2
WORKER_EXIT_SECONDS = 1  # enough to finish an event
KEEPER_EXIT_SECONDS = 2
SOCKET_CHECK_SECONDS = 60  # systems clear old files out of /tmp


class Child(NamedTuple):
    process_id: int
    line: socket.socket  # readable once the child has ended

    def stop(self, seconds: float) -> int:
        """Ask it to end, and kill it if it has not in time. Returns its exit code."""
        with suppress(OSError):
            self.line.shutdown(socket.SHUT_WR)
        has_ended, _, _ = select.select([self.line], [], [], seconds)
        if not has_ended:
            os.kill(self.process_id, signal.SIGKILL)
        self.line.close()
        try:
            _, status = os.waitpid(self.process_id, 0)
        except ChildProcessError:  # whoever started us has SIGCHLD ignored
            return 0
        return os.waitstatus_to_exitcode(status)


@contextmanager
def forked() -> Iterator[Callable[[], None]]:
    """Yields the call that sets the keeper going. Until then it idles, so that the server starts no later."""
    try:
        keeper = _fork(_keep)
    except OSError:  # hooks then answer in their own processes
        yield lambda: None
        return

    def begin() -> None:
        with suppress(OSError):
            keeper.line.send(b"!")

    try:
        yield begin
    finally:
        keeper.stop(KEEPER_EXIT_SECONDS)


def _fork(run: Callable[[socket.socket], None]) -> Child:
    """The child calls `run` with its line to the parent, and exits."""
    parents_end, childs_end = socket.socketpair()
    process_id = os.fork()
    if process_id:
        childs_end.close()
        return Child(process_id, parents_end)
    try:
        parents_end.close()
        run(childs_end)
        os._exit(0)
    finally:
        os._exit(1)


def _keep(server: socket.socket) -> None:
    _leave_the_servers_streams()
    installation = Installation()
    if not _wait_for_turn(server):
        return
    # Imported only now, and only in this process.
    from kb_recall.hook import warming, worker
    from kb_recall.store.home import Home

    hook_socket = HookSocket(relay.socket_folder(Home.from_environment().path))
    warming.warm_up()
    os.chdir("/")
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())

    def work(keeper: socket.socket) -> None:
        server.close()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        worker.serve(hook_socket.listener, keeper, installation.has_changed)

    try:
        while not installation.has_changed():
            hook_socket.open_if_missing()
            if not _run_one_worker(_fork(work), server, hook_socket):
                break
    finally:
        hook_socket.remove()


def _wait_for_turn(server: socket.socket) -> bool:
    """Until the server has had the processor to greet its client. Returns whether it still runs."""
    if not server.recv(1):
        return False
    has_ended, _, _ = select.select([server], [], [], GREETING_SECONDS)
    return not has_ended


def _run_one_worker(worker: Child, server: socket.socket, hook_socket: HookSocket) -> bool:
    """Returns whether another should follow it."""
    readable: list[socket.socket] = []
    try:
        while not readable and hook_socket.is_in_place():
            readable, _, _ = select.select([server, worker.line], [], [], SOCKET_CHECK_SECONDS)
    finally:
        exit_code = worker.stop(WORKER_EXIT_SECONDS)
    failed_outside_an_event = exit_code > 0  # and so would the next
    return server not in readable and not failed_outside_an_event


def _leave_the_servers_streams() -> None:
    """Only MCP may reach the client. A signal to the server's group must not keep us from cleaning up."""
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    os.close(nowhere)
