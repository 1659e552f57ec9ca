"""The hook knows which conversation is calling a tool, and where it stands; the server does not. This passes it on."""

from __future__ import annotations

import os

from kb_recall import json_text
from kb_recall.context.conversation import checksum
from kb_recall.store.home import Home, read_small

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_TELLING_ARGUMENTS = ("content", "description", "id", "name", "query", "slug", "value", "project")


class Caller:
    def __init__(self, cwd: str, session: str = "", will_ask: bool = False) -> None:
        self.cwd = cwd
        self.session = session
        self.will_ask = will_ask  # the host puts a confirming call to the person


def announce(home: Home, tool: str, arguments: Mapping[str, object], caller: Caller) -> None:
    path = _path(home, tool, arguments)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(json_text.dumps(vars(caller)).encode())


def collect(home: Home, tool: str, arguments: Mapping[str, object]) -> Caller | None:
    path = _path(home, tool, arguments)
    text = read_small(path)
    try:
        os.unlink(path)
        return Caller(**json_text.loads(text))
    except (OSError, ValueError, TypeError):
        return None


def _path(home: Home, tool: str, arguments: Mapping[str, object]) -> str:
    return home.cache("calls", f"{tool}-{checksum(repr([arguments.get(name) or '' for name in _TELLING_ARGUMENTS]))}")
