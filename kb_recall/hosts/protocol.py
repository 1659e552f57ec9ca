"""What every host's payloads become, and what its replies are made from."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from kb_recall.context.cost_guard import Usage

# Kinds of event.
START, SUBAGENT, PROMPT, BEFORE_TOOL, AFTER_TOOL, FAILURE = "start", "subagent", "prompt", "before", "after", "failure"
# What a tool does. RECALL is one of our own MCP tools.
READ, EDIT, COMMAND, RECALL = "read", "edit", "command", "recall"
# How a START came about.
NEW, RESUMED, FORKED, EMPTIED = "new", "resumed", "forked", "emptied"


class Event:
    def __init__(self, kind: str, name: str, session: str, cwd: str) -> None:
        self.kind = kind
        self.name = name  # the host's own
        self.session = session
        self.cwd = cwd
        self.agent = ""  # a subagent's id
        self.origin = NEW
        self.transcript = ""
        self.prompt = ""
        self.is_attended = True  # a person is there to read a message and send again
        self.is_automatic = False  # the host sent this prompt itself
        self.action = ""  # empty for a tool that we have no interest in
        self.call = ""  # the tool call's id
        self.paths: list[str] = []
        self.command = ""
        self.tool = ""  # for RECALL: its bare name and its arguments
        self.arguments: dict[str, Any] = {}
        self.output = ""  # a RECALL tool's result, or a failure's error text


class Reply:
    """All empty is silence. There is no way to grant a permission."""

    def __init__(self, *, context: str = "", notice: str = "", block: str = "", deny: str = "", ask: str = "") -> None:
        self.context = context  # for the model
        self.notice = notice  # for the person
        self.block = block  # why the prompt is not sent
        self.deny = deny  # why the tool does not run
        self.ask = ask  # what the person is to decide on


class Host:
    context_cap = 10_000  # of one hook's context, in UTF-16 units
    can_ask = False  # it can put a tool call to the person with our text
    silent_events: tuple[str, ...] = ()  # kinds whose context never reaches the model

    def read(self, payload: dict[str, Any], name: str, environment: Mapping[str, str]) -> Event | None:
        """None for an event to ignore. `name` is the event named on the command line, if any."""
        raise NotImplementedError

    def write(self, event: Event, reply: Reply) -> dict[str, Any]:
        """The JSON to print; empty for nothing."""
        raise NotImplementedError

    def usage(self, event: Event) -> Usage | None:
        """The size and time of the model's last reply, where the host exposes them."""
        return None


def text(payload: object, *path: str) -> str:
    """The text at `path` in a payload; empty if anything else is there."""
    for key in path:
        payload = payload.get(key) if isinstance(payload, dict) else None
    return payload if isinstance(payload, str) else ""
