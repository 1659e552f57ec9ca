"""VS Code's own Copilot agent, from its documentation alone. It runs Copilot CLI's hooks, in another format."""

from collections.abc import Mapping

from kb_recall.hosts.copilot import INSTRUCTIONS
from kb_recall.hosts.event import Action, Event, EventKind, Origin
from kb_recall.hosts.installer import settings_folder
from kb_recall.hosts.payload import JsonObject, items, text
from kb_recall.hosts.protocol import Host
from kb_recall.hosts.reply import Reply, in_claude_form
from kb_recall.hosts.tool_calls import read_call

EVENTS = {
    "SessionStart": EventKind.START,
    "PreCompact": EventKind.START,
    "UserPromptSubmit": EventKind.PROMPT,
    "PreToolUse": EventKind.BEFORE_TOOL,
    "PostToolUse": EventKind.AFTER_TOOL,
}
# Its documentation spells the tools in two ways.
SHELLS = ("run_in_terminal", "send_to_terminal", "runTerminalCommand")
EDITORS = (
    "create_file", "replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file",
    "edit_notebook_file", "apply_patch", "editFiles", "createFile", "deleteFile",
)  # fmt: skip
ACTIONS = {"read_file": Action.READ} | dict.fromkeys(SHELLS, Action.COMMAND) | dict.fromkeys(EDITORS, Action.EDIT)
OUR_PREFIX = "mcp_recall_"


class VsCode(Host):
    title = "VS Code"
    command_prefix = "/recall-"
    can_ask = True
    opens_at_tools = True
    starts_server_elsewhere = True
    silent_events = (EventKind.PROMPT,)

    @staticmethod
    def is_sender(payload: JsonObject) -> bool:
        """Copilot CLI says `toolName`, and does not name its events."""
        return "tool_name" in payload or _event_name(payload) in EVENTS

    def instructions_in(self, folder: str, event: Event, environment: Mapping[str, str]) -> list[str]:
        return [*INSTRUCTIONS, ".claude/CLAUDE.md", "CLAUDE.local.md"]

    def personal_instructions(self, event: Event, environment: Mapping[str, str]) -> list[str]:
        return [settings_folder(None, name) for name in (".claude/CLAUDE.md", ".claude/rules")]

    def read(self, payload: JsonObject, name: str, environment: Mapping[str, str]) -> Event | None:
        name = _event_name(payload) or name[:1].upper() + name[1:]
        if name not in EVENTS:
            return None
        arguments = payload.get("tool_input")
        call = read_call(text(payload, "tool_name"), arguments, ACTIONS, OUR_PREFIX)
        call = call._replace(paths=call.paths + _listed_paths(arguments), output=str(payload.get("tool_response", "")))
        return Event(
            kind=EVENTS[name],
            name=name,
            session=text(payload, "session_id") or text(payload, "sessionId"),
            cwd=text(payload, "cwd"),
            agent=text(payload, "agent_id"),
            origin=Origin.COMPACTING if name == "PreCompact" else Origin.NEW,
            call=call,
        )

    def write(self, event: Event, reply: Reply) -> JsonObject:
        return in_claude_form(event, reply)


def _event_name(payload: JsonObject) -> str:
    return text(payload, "hook_event_name") or text(payload, "hookEventName")


def _listed_paths(arguments: object) -> tuple[str, ...]:
    """Of the tools that edit several files at once."""
    listed = [*items(arguments, "files"), *items(arguments, "replacements")]
    paths = [text(item) or text(item, "filePath") for item in listed]
    return tuple(path for path in paths if path)
