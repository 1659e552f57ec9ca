"""VS Code's own Copilot agent, from its documentation alone. It runs Copilot CLI's hooks, in another format."""

from __future__ import annotations

from kb_recall.hosts import protocol
from kb_recall.hosts.protocol import Event, Host, Reply, items, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

EVENTS = {
    "SessionStart": protocol.START,
    "PreCompact": protocol.START,
    "UserPromptSubmit": protocol.PROMPT,
    "PreToolUse": protocol.BEFORE_TOOL,
    "PostToolUse": protocol.AFTER_TOOL,
}
# Its documentation spells the tools in two ways.
SHELLS = ("run_in_terminal", "send_to_terminal", "runTerminalCommand")
EDITORS = (
    "create_file", "replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file",
    "edit_notebook_file", "apply_patch", "editFiles", "createFile", "deleteFile",
)  # fmt: skip
ACTIONS = {"read_file": protocol.READ} | dict.fromkeys(SHELLS, protocol.COMMAND) | dict.fromkeys(EDITORS, protocol.EDIT)
OUR_TOOLS = "mcp_recall_"


class VsCode(Host):
    command_prefix = "/recall-"
    can_ask = True
    opens_at_tools = True
    starts_server_elsewhere = True
    silent_events = (protocol.PROMPT,)

    def read(self, payload: dict[str, Any], name: str, environment: Mapping[str, str]) -> Event | None:
        name = event_name(payload) or name[:1].upper() + name[1:]
        if name not in EVENTS:
            return None
        session = text(payload, "session_id") or text(payload, "sessionId")
        event = Event(EVENTS[name], name, session, text(payload, "cwd"))
        event.agent = text(payload, "agent_id")
        event.is_attended = False
        if name == "PreCompact":
            event.origin = protocol.COMPACTING
        tool = text(payload, "tool_name")
        arguments = payload.get("tool_input")
        event.take_call(ACTIONS.get(tool, ""), arguments, our_tool=protocol.after_prefix(tool, OUR_TOOLS))
        event.paths += _listed_paths(arguments)
        event.output = str(payload.get("tool_response", ""))
        return event

    def write(self, event: Event, reply: Reply) -> dict[str, Any]:
        return protocol.nested(event, reply)


def event_name(payload: dict[str, Any]) -> str:
    return text(payload, "hook_event_name") or text(payload, "hookEventName")


def is_sender(payload: dict[str, Any]) -> bool:
    """Copilot CLI says `toolName`, and does not name its events."""
    return "tool_name" in payload or event_name(payload) in EVENTS


def _listed_paths(arguments: object) -> list[str]:
    """Of the tools that edit several files at once."""
    listed = [*items(arguments, "files"), *items(arguments, "replacements")]
    paths = [text(item) or text(item, "filePath") for item in listed]
    return [path for path in paths if path]


HOST = VsCode()
