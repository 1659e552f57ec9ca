"""Cursor, from its documentation alone."""

import os
from collections.abc import Mapping

from kb_recall.hosts.event import Action, Event, EventKind, Origin, ToolCall
from kb_recall.hosts.installer import Installer, matcher, settings_folder
from kb_recall.hosts.payload import JsonObject, items, number, parse_object, text
from kb_recall.hosts.protocol import USUAL_COMMAND_PREFIX, Host
from kb_recall.hosts.reply import Reply, Verdict
from kb_recall.hosts.results import joined_streams
from kb_recall.hosts.tool_calls import read_call, with_result
from kb_recall.store.home import read_small

EVENTS = {
    "sessionStart": EventKind.START,
    "preCompact": EventKind.START,
    "preToolUse": EventKind.BEFORE_TOOL,
    "postToolUse": EventKind.AFTER_TOOL,
    "postToolUseFailure": EventKind.FAILURE,
}
CHANGING = {"Shell": Action.COMMAND, "Write": Action.EDIT, "Delete": Action.EDIT}
ACTIONS = {"Read": Action.READ} | CHANGING
MCP_PREFIX = "MCP:"
# Its payloads give an MCP tool's name without the server's.
OUR_TOOLS = (
    "list_features", "search_features", "load_feature_context", "save_memory", "update_memory", "init_feature",
    "report_miss", "record_outcome", "update_readme", "update_feature_index", "promote_memory", "search_history",
)  # fmt: skip


class Cursor(Host):
    title = "Cursor"
    programs = ("cursor", "cursor-agent")
    opening_event = "sessionStart"
    command_prefix = "/recall-"
    steps_left = (
        "Add recall's tools to Cursor's MCP allowlist when it first asks, so that saving does not interrupt.",
    )
    shows_notices = False
    opens_at_tools = True
    reads_nested_instructions = True
    starts_server_elsewhere = True
    silent_events: tuple[EventKind, ...] = (EventKind.PROMPT, EventKind.BEFORE_TOOL)

    def read(self, payload: JsonObject, name: str, environment: Mapping[str, str]) -> Event | None:
        name = text(payload, "hook_event_name") or name
        name = name[:1].lower() + name[1:]  # it may come as Claude Code spells it
        folder = _workspace(payload) or environment.get("CURSOR_PROJECT_DIR", "")
        if name not in EVENTS or not folder:  # our own working folder is ~/.cursor
            return None
        if _was_stopped(payload):
            return None
        event = Event(
            kind=EVENTS[name],
            name=name,
            session=text(payload, "conversation_id") or text(payload, "session_id"),
            cwd=folder,
            turn=text(payload, "generation_id"),
            origin=Origin.COMPACTING if name == "preCompact" else Origin.NEW,
            call=_tool_call(payload),
        )
        return _with_output(event, payload)

    def write(self, event: Event, reply: Reply) -> JsonObject:
        if reply.verdict is Verdict.DENY:
            return {"permission": "deny", "agent_message": reply.reason, "user_message": reply.reason}
        if reply.context:
            return {"additional_context": reply.context}
        return {}

    def folder(self, environment: Mapping[str, str]) -> str:
        return settings_folder(None, ".cursor")

    def instructions_in(self, folder: str, event: Event, environment: Mapping[str, str]) -> list[str]:
        return [".cursor/rules", ".cursorrules", "AGENTS.md", "CLAUDE.md"]

    def has_own_hooks(self, environment: Mapping[str, str]) -> bool:
        return " hook cursor" in read_small(os.path.join(self.folder(environment), "hooks.json"))

    def install(self, installer: Installer) -> None:
        handler = {"command": installer.hook_command(), "timeout": 10}
        our_tools = [MCP_PREFIX + tool for tool in OUR_TOOLS]
        tools = {
            "preToolUse": [*CHANGING, *our_tools],
            "postToolUse": [*ACTIONS, *our_tools],
            "postToolUseFailure": [*CHANGING],
        }
        hooks = {name: [handler | matcher(*tools.get(name, ()))] for name in EVENTS}
        installer.hooks("hooks.json", hooks, version=1)
        installer.server("mcp.json", {"type": "stdio"})
        for command in installer.slash_commands:
            installer.command(f"skills/recall-{command.name}/SKILL.md", command.as_skill(substitutes=False))


class CursorThroughClaude(Cursor):
    """Claude Code's hooks do not run after most tools, so notes have to go out before them."""

    command_prefix = USUAL_COMMAND_PREFIX
    silent_events = (EventKind.PROMPT,)


def _was_stopped(payload: JsonObject) -> bool:
    """Cursor reports an interruption or a denial as a failure, though the tool did not fail."""
    return bool(payload.get("is_interrupt")) or text(payload, "failure_type") == "permission_denied"


def _with_output(event: Event, payload: JsonObject) -> Event:
    """A command's output is JSON inside a string, with its exit code."""
    output = text(payload, "tool_output") or text(payload, "error_message")
    if event.call.command and (result := parse_object(output)):
        return with_result(event, number(result, "exitCode"), joined_streams(result))
    return with_result(event, 0, output)


def _tool_call(payload: JsonObject) -> ToolCall:
    name = text(payload, "tool_name").replace(f"{MCP_PREFIX}recall:", MCP_PREFIX)
    call = read_call(name, payload.get("tool_input"), ACTIONS, MCP_PREFIX)
    is_another_servers = call.action is Action.RECALL and call.tool not in OUR_TOOLS
    if is_another_servers:
        return ToolCall()
    return call


def _workspace(payload: JsonObject) -> str:
    """The command's folder, or else the one of several roots that holds the file."""
    if cwd := text(payload, "cwd"):
        return _native(cwd)
    roots = [_native(root) for root in items(payload, "workspace_roots") if isinstance(root, str)]
    path = text(payload, "tool_input", "file_path")
    for root in roots:
        if path.startswith(os.path.join(root, "")):
            return root
    return roots[0] if roots else ""


def _native(path: str) -> str:
    """On Windows a root is written `/c:/work`."""
    if path.startswith("/") and path[2:3] == ":":
        return path[1:]
    return path
