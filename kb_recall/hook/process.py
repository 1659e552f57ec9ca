"""Answering an event in the hook's own process, when no server does."""

import os
import sys
from typing import NoReturn

from kb_recall.hook.deadline import Deadline
from kb_recall.hook.outlet import Outlet

MAX_PAYLOAD_BYTES = 32_000_000
STANDARD_OUTPUT = 1


def answer_and_exit(host_name: str, event_name: str, started_at: float, payload_so_far: bytes) -> NoReturn:
    outlet = Outlet(_print)
    with Deadline(outlet, started_at):
        from kb_recall.hook import dispatch, open_indexes  # on a slow disk, importing has to keep the deadline too

        payload = payload_so_far + sys.stdin.buffer.read(MAX_PAYLOAD_BYTES - len(payload_so_far))
        dispatch.answer(host_name, event_name, payload, outlet)
        open_indexes.close_changed()
    os._exit(0)  # skips the interpreter's clean-up, which takes longer than our work


def _print(data: bytes) -> None:
    while data:
        written = os.write(STANDARD_OUTPUT, data)
        data = data[written:]
