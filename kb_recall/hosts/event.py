"""What every host's payloads become."""

import os
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from kb_recall.hosts import machine_text
from kb_recall.hosts.payload import JsonObject


class EventKind(StrEnum):
    """The values are written to the usage log."""

    START = "start"
    SUBAGENT = "subagent"
    PROMPT = "prompt"
    BEFORE_TOOL = "before"
    AFTER_TOOL = "after"
    FAILURE = "failure"


class Origin(Enum):
    """How a start came about."""

    NEW = auto()
    RESUMED = auto()
    FORKED = auto()
    EMPTIED = auto()
    COMPACTING = auto()  # the context is about to be emptied, so nothing can be delivered with this event


class Action(Enum):
    """What a tool does."""

    OTHER = auto()
    READ = auto()
    EDIT = auto()
    COMMAND = auto()
    RECALL = auto()  # one of our own MCP tools


class Prompt(NamedTuple):
    text: str = ""
    is_attended: bool = False  # a person is there to read a message and send again
    is_automatic: bool = False  # the host sent it itself
    compaction: str = ""  # names a recent one, where the host has no event for it

    def as_typed(self) -> "Prompt":
        """With only the person's own words. One that had text, and none of it theirs, is automatic."""
        words = machine_text.persons_words(self.text)
        if self.text.strip() and not words:
            return self._replace(text="", is_automatic=True)
        return self._replace(text=words)


class ToolCall(NamedTuple):
    action: Action = Action.OTHER
    id: str = ""
    tool: str = ""  # the bare name of one of our own tools
    arguments: JsonObject = {}  # noqa: RUF012 (never changed)
    paths: tuple[str, ...] = ()
    anchor: str = ""  # the part of its one file that `recall explain` was asked about
    command: str = ""
    folder: str = ""  # where this one call runs, if it says; may be relative to the event's `cwd`
    output: str = ""  # the result of one of our own tools, or a failure's error text


class Event(NamedTuple):
    kind: EventKind
    name: str  # the host's own
    session: str
    cwd: str
    launch_folder: str = ""  # where the agent was started, if `cwd` follows its `cd`
    agent: str = ""  # a subagent's id
    agent_type: str = ""  # the name of that subagent's definition
    turn: str = ""  # changes whenever the person speaks
    transcript: str = ""
    origin: Origin = Origin.NEW
    prompt: Prompt = Prompt()
    call: ToolCall = ToolCall()
    is_trial: bool = False  # from `recall doctor` or `recall explain`, so nothing is recorded or used up

    @property
    def is_start(self) -> bool:
        """Of a conversation or a subagent."""
        return self.kind in (EventKind.START, EventKind.SUBAGENT)

    @property
    def is_about_to_change(self) -> bool:
        """Whether a guard could stop this."""
        return self.kind is EventKind.BEFORE_TOOL and self.call.action in (Action.EDIT, Action.COMMAND)

    @property
    def call_folder(self) -> str:
        """What the tool call's relative paths start from."""
        if not self.call.folder:
            return self.cwd
        return os.path.normpath(os.path.join(self.cwd, self.call.folder))
