"""Passing a hook's event to a server that is already running, and printing its reply.

This runs for every event, so it imports only what is built into Python: even `os` would add a tenth to its time.

    worker: its process id     It is free. Until then the relay has sent nothing, and may leave.
    relay:  the request
    worker: STILL_WORKING      Any number of times.
    worker: the reply's bytes  From here on, the relay never answers the event itself.
    relay:  PRINTED            Only now does the worker record the reply as sent.
    worker: closes

The other end is `hook/worker.py`.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import posix
import select
import sys
import time

STILL_WORKING = "still working"
PRINTED = "printed"

INPUT_SECONDS = 0.1
GREETING_SECONDS = 0.05  # for each server
SEARCH_SECONDS = 0.12  # for all of them
SILENCE_SECONDS = 0.25  # a worker that says nothing for so long is stopped or stuck
LAST_MOMENT_SECONDS = 0.97
MAX_RELAYED_BYTES = 1_000_000

_STANDARD_INPUT = 0
_STANDARD_OUTPUT = 1
_LENGTH_BYTES = 4
_LARGE_PRIME = 2**64 - 59
_TYPE_AND_MODE = 0o170777
_PRIVATE_FOLDER = 0o040700


class Relay:
    def __init__(self, host_name: str, event_name: str, started_at: float) -> None:
        self.host_name = host_name
        self.event_name = event_name
        self.started_at = started_at
        self.payload = b""  # as much as has been taken from standard input
        self._has_reply = False

    def pass_on(self) -> bool:
        """Whether a server answered. If none did, nothing has been printed or recorded."""
        folder = socket_folder(_home_path())
        if not is_private(folder):
            return False
        _signal.signal(_signal.SIGALRM, lambda *_: posix._exit(0))  # for a host that does not read our reply
        _signal.setitimer(_signal.ITIMER_REAL, LAST_MOMENT_SECONDS)
        try:
            if self._read_payload() and (worker := free_worker(folder)):
                self._converse(*worker)
        except (OSError, EOFError):
            pass
        _signal.setitimer(_signal.ITIMER_REAL, 0)
        return self._has_reply

    def _read_payload(self) -> bool:
        """Whether all of it came. A huge or slow one would hold up other hooks."""
        while len(self.payload) < MAX_RELAYED_BYTES and time.monotonic() < self.started_at + INPUT_SECONDS:
            readable, _, _ = select.select([_STANDARD_INPUT], [], [], INPUT_SECONDS)
            if readable:
                chunk = posix.read(_STANDARD_INPUT, 65_536)
                if not chunk:
                    return True
                self.payload += chunk
        return False

    def _converse(self, connection: _socket.socket, worker_id: int) -> None:
        """Goes on until the worker closes the connection, which raises EOFError."""
        connection.settimeout(SILENCE_SECONDS)
        try:
            event = (self.host_name, self.event_name, self.started_at, self.payload)
            environment = posix.environ | {b"RECALL_HOOK_PARENT": b"%d" % posix.getppid()}
            surroundings = (posix.getcwd(), environment, _umask())
            send(connection, event + surroundings)
            while True:
                message = receive(connection)
                if isinstance(message, bytes):
                    self._has_reply = True
                    _print(message)
                    send(connection, PRINTED)
        except TimeoutError:
            posix.kill(worker_id, _signal.SIGKILL)  # it may hold the conversation's lock; its server starts another
        finally:
            connection.close()


def socket_folder(home_path: str) -> str:
    """Where the servers of this user, installation and store listen.

    It is not in the store, whose path may be too long for a socket, nor in TMPDIR, which hosts hide from servers.
    """
    identity = repr((__file__, sys.version, sys.getfilesystemencoding(), _process_namespace(), home_path))
    digest = int.from_bytes(identity.encode()) % _LARGE_PRIME
    return f"/tmp/kb-recall-{posix.geteuid()}-{digest:x}"


def is_private(folder: str) -> bool:
    """Whether it is a real folder that only this user can enter."""
    try:
        status = posix.lstat(folder)
    except OSError:
        return False
    return status.st_uid == posix.geteuid() and status.st_mode & _TYPE_AND_MODE == _PRIVATE_FOLDER


def free_worker(folder: str) -> tuple[_socket.socket, int] | None:
    """A connection to the first worker that greets us, and its process id."""
    stop_at = time.monotonic() + SEARCH_SECONDS
    for name in posix.listdir(folder):
        connection = _socket.socket(_socket.AF_UNIX)
        connection.settimeout(GREETING_SECONDS)
        try:
            connection.connect(f"{folder}/{name}")
            # The last server to exit removes the folder, and anyone could then make one of that name.
            if is_private(folder) and isinstance(worker_id := receive(connection), int):
                return connection, worker_id
        except (OSError, EOFError):
            pass  # dead, stopped or busy
        connection.close()
        if time.monotonic() > stop_at:
            break
    return None


def send(connection: _socket.socket, message: object) -> None:
    data = marshal.dumps(message)  # type: ignore[arg-type]
    connection.sendall(len(data).to_bytes(_LENGTH_BYTES) + data)


def receive(connection: _socket.socket) -> object:
    length = int.from_bytes(_receive_bytes(connection, _LENGTH_BYTES))
    return marshal.loads(_receive_bytes(connection, length))


def _receive_bytes(connection: _socket.socket, count: int) -> bytes:
    data = b""
    while len(data) < count:
        chunk = connection.recv(count - len(data))
        if not chunk:
            raise EOFError
        data += chunk
    return data


def _print(data: bytes) -> None:
    while data:
        written = posix.write(_STANDARD_OUTPUT, data)
        data = data[written:]


def _home_path() -> str:
    """As setup spells it. Another spelling finds no server, which costs only time."""
    default = posix.environ.get(b"HOME", b"").rstrip(b"/") + b"/.recall-mcp"
    path = posix.environ.get(b"RECALL_HOME") or default
    return path.rstrip(b"/").decode(sys.getfilesystemencoding(), "surrogateescape")


def _process_namespace() -> str:
    """A container may share /tmp with us, but its paths and process ids mean other things."""
    try:
        return posix.readlink("/proc/self/ns/pid")
    except OSError:
        return ""


def _umask() -> int:
    mask = posix.umask(0)
    posix.umask(mask)
    return mask
