"""What every host's payloads become, and what its replies are made from."""

from __future__ import annotations

import os
import time

from kb_recall import json_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from kb_recall.delivery.cost_guard import Usage
    from kb_recall.setup.site import Site

# Kinds of event.
START, SUBAGENT, PROMPT, BEFORE_TOOL, AFTER_TOOL, FAILURE = "start", "subagent", "prompt", "before", "after", "failure"
# What a tool does. RECALL is one of our own MCP tools.
READ, EDIT, COMMAND, RECALL = "read", "edit", "command", "recall"
# How a START came about. COMPACTING comes before the context is emptied, so nothing can be delivered with it.
NEW, RESUMED, FORKED, EMPTIED, COMPACTING = "new", "resumed", "forked", "emptied", "compacting"
PATCH_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
# What the hosts call a tool's arguments.
PATH_KEYS = ("file_path", "filePath", "notebook_path", "path")
FOLDER_KEYS = ("dir_path", "directory", "working_directory", "workdir", "cwd")
REMARK_KEYS = ("description", "explanation", "instruction")  # a model rewords these on a second try


class Event:
    def __init__(self, kind: str, name: str, session: str, cwd: str) -> None:
        self.kind = kind
        self.name = name  # the host's own
        self.session = session
        self.cwd = cwd
        self.received_at = time.monotonic()
        self.launch_folder = ""  # where the agent was started, if `cwd` follows its `cd`
        self.agent = ""  # a subagent's id
        self.turn = ""  # changes whenever the person speaks
        self.origin = NEW
        self.compaction = ""  # names a recent one, where the host has no event for it
        self.transcript = ""
        self.prompt = ""
        self.is_attended = True  # a person is there to read a message and send again
        self.is_automatic = False  # the host sent this prompt itself
        self.is_trial = False  # from `recall doctor` or `recall explain`, so nothing is recorded or used up
        self.action = ""  # empty for a tool that we have no interest in
        self.call = ""  # the tool call's id
        self.paths: list[str] = []
        self.command = ""
        self.folder = ""  # where this one call runs, if it says; may be relative to `cwd`
        self.tool = ""  # for RECALL: its bare name
        self.arguments: dict[str, Any] = {}
        self.output = ""  # a RECALL tool's result, or a failure's error text

    def take_call(self, action: str, arguments: object, *, our_tool: str = "") -> None:
        """Hosts name a tool's arguments much alike, though some send them as JSON text."""
        if isinstance(arguments, str):
            arguments = parsed(arguments) or {"input": arguments}
        self.action = action
        if not isinstance(arguments, dict):
            return
        self.arguments = arguments
        self.paths = [path for key in PATH_KEYS if (path := text(arguments, key))]
        if action == COMMAND:
            self.command = text(arguments, "command")
            self.folder = next((folder for key in FOLDER_KEYS if (folder := text(arguments, key))), "")
        if action == EDIT and not self.paths:
            lines = map(str.strip, (text(arguments, "command") or text(arguments, "input")).split("\n"))
            self.paths = [line.partition(": ")[2] for line in lines if line.startswith(PATCH_HEADINGS)]
        if our_tool:
            self.action = RECALL
            self.tool = our_tool

    @property
    def call_folder(self) -> str:
        """What the tool call's relative paths start from."""
        if not self.folder:
            return self.cwd
        return os.path.normpath(os.path.join(self.cwd, self.folder))

    @property
    def is_about_to_change(self) -> bool:
        """Whether a guard could stop this."""
        return self.kind == BEFORE_TOOL and self.action in (EDIT, COMMAND)

    def fingerprint(self) -> str:
        """The same for a tool call and its repeat."""
        from kb_recall.delivery.conversation import checksum

        if self.action == COMMAND:
            return checksum(f"{self.call_folder}\n{self.command}")
        return checksum(repr(sorted(item for item in self.arguments.items() if item[0] not in REMARK_KEYS)))

    def take_result(self, exit_code: int, output: str) -> None:
        """For hosts that report a failed command as a finished one. 1 with no output is grep's or test's "no"."""
        self.output = output
        if self.action == COMMAND and exit_code and (exit_code != 1 or output.strip()):
            self.kind = FAILURE


class Reply:
    """All empty is silence. There is no way to grant a permission."""

    def __init__(self, *, context: str = "", notice: str = "", block: str = "", deny: str = "", ask: str = "") -> None:
        self.context = context  # for the model
        self.notice = notice  # for the person
        self.block = block  # why the prompt is not sent
        self.deny = deny  # why the tool does not run
        self.ask = ask  # what the person is to decide on


class ModelReply:
    """One answer of the model's, with all the tool calls that it made in one go."""

    def __init__(self, timestamp: str, calls: list[str]) -> None:
        from datetime import datetime

        self.calls = [call for call in calls if call]  # their ids
        try:
            self.began_at = datetime.fromisoformat(timestamp).timestamp()
        except ValueError:
            self.began_at = 0.0


class Host:
    title = ""
    programs: tuple[str, ...] = ()  # any of them on PATH shows that it is installed
    opening_event = ""  # its own name for an event that delivers the opening
    command_prefix = "/recall:"  # how the person calls one of our commands
    steps_left: tuple[str, ...] = ()  # what setup cannot do for the person
    has_bash_on_windows = False  # the others run hooks there with PowerShell
    context_cap = 10_000  # of one hook's context, in UTF-16 units
    shows_notices = True  # it can show the person a line that the model does not get
    can_ask = False  # it can put a tool call to the person with our text
    opens_at_tools = False  # no other event can deliver the opening after a compaction
    names_calls = False  # it gives a tool call's id to the server as well as to the hook
    starts_server_elsewhere = False  # the server's working folder need not be in the project
    silent_events: tuple[str, ...] = ()  # kinds whose context never reaches the model

    def read(self, payload: dict[str, Any], name: str, environment: Mapping[str, str]) -> Event | None:
        """None for an event to ignore. `name` is the event named on the command line, if any."""
        raise NotImplementedError

    def write(self, event: Event, reply: Reply) -> dict[str, Any]:
        """The JSON to print; empty for nothing."""
        raise NotImplementedError

    def printed(self, event: Event, reply: Reply) -> str:
        output = self.write(event, reply)
        line = json_text.dumps(output) if output else ""
        return line if reply.ask else line.replace(Host.command_prefix, self.command_prefix)  # a diff stays exact

    def usage(self, event: Event) -> Usage | None:
        """The size and time of the model's last reply, where the host exposes them."""
        return None

    def last_reply(self, event: Event) -> ModelReply | None:
        """The newest in the transcript, which may lag behind the tool call of this event."""
        return None

    def folder(self, environment: Mapping[str, str]) -> str:
        """Where it keeps the person's settings."""
        raise NotImplementedError

    def install(self, site: Site) -> None:
        """Tell `site` what belongs in which of the host's files."""
        raise NotImplementedError

    def obstacle(self, site: Site) -> str:
        """What in the host's own settings keeps our hooks from running, and how to mend it."""
        return ""


def settings_folder(chosen: str | None, default: str) -> str:
    return os.path.abspath(os.path.expanduser(chosen or f"~/{default}"))


def nested(event: Event, reply: Reply) -> dict[str, Any]:
    """A reply in Claude Code's form, which other hosts have taken up."""
    if reply.block:
        return {"decision": "block", "reason": reply.block}
    specific = {"additionalContext": reply.context} if reply.context else {}
    specific |= decision(reply)
    output: dict[str, Any] = {"hookSpecificOutput": {"hookEventName": event.name, **specific}} if specific else {}
    return output | ({"systemMessage": reply.notice} if reply.notice else {})


def decision(reply: Reply) -> dict[str, str]:
    reason = reply.deny or reply.ask
    return {"permissionDecision": "deny" if reply.deny else "ask", "permissionDecisionReason": reason} if reason else {}


def after_prefix(name: str, prefix: str) -> str:
    """Empty if the name does not start so."""
    return name.removeprefix(prefix) if name.startswith(prefix) else ""


def split_exit_code(result: str, label: str) -> tuple[int, str]:
    """The number after the last `label` in a command's result, and the lines before it."""
    before, found, after = result.rpartition(label)
    digits = after[: len(after) - len(after.lstrip("0123456789"))][:10]
    return (int(digits), before.rpartition("\n")[0]) if found and digits else (0, result)


def parsed(json: str) -> dict[str, Any]:
    try:
        value = json_text.loads(json) if json.startswith("{") else {}
    except ValueError:
        return {}
    return dict(value)


def number(payload: object, *path: str) -> int:
    """The whole number at `path` in a payload; 0 if anything else is there."""
    value = at(payload, *path)
    return value if isinstance(value, int) else 0


def text(payload: object, *path: str) -> str:
    """The text at `path` in a payload; empty if anything else is there."""
    value = at(payload, *path)
    return value if isinstance(value, str) else ""


def items(payload: object, *path: str) -> list[object]:
    """The list at `path` in a payload; empty if anything else is there."""
    value = at(payload, *path)
    return value if isinstance(value, list) else []


def at(payload: object, *path: str) -> object:
    for key in path:
        payload = payload.get(key) if isinstance(payload, dict) else None
    return payload
