"""Cursor, from its documentation alone."""

from __future__ import annotations

import os

from kb_recall.hosts import protocol
from kb_recall.hosts.protocol import Event, Host, Reply, number, text
from kb_recall.store.home import read_small

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from kb_recall.setup.site import Site

EVENTS = {
    "sessionStart": protocol.START,
    "preCompact": protocol.START,
    "preToolUse": protocol.BEFORE_TOOL,
    "postToolUse": protocol.AFTER_TOOL,
    "postToolUseFailure": protocol.FAILURE,
}
CHANGING = {"Shell": protocol.COMMAND, "Write": protocol.EDIT, "Delete": protocol.EDIT}
ACTIONS = {"Read": protocol.READ} | CHANGING
# Its payloads give an MCP tool's name without the server's.
OUR_TOOLS = (
    "list_features", "search_features", "load_feature_context", "save_memory", "update_memory", "init_feature",
    "update_readme", "update_feature_index", "report_miss", "promote_memory", "record_outcome",
)  # fmt: skip


class Cursor(Host):
    shows_notices = False
    title = "Cursor"
    programs = ("cursor", "cursor-agent")
    opening_event = "sessionStart"
    command_prefix = "/recall-"
    steps_left = (
        "Add recall's tools to Cursor's MCP allowlist when it first asks, so that saving does not interrupt.",
    )
    opens_at_tools = True
    starts_server_elsewhere = True
    silent_events: tuple[str, ...] = (protocol.PROMPT, protocol.BEFORE_TOOL)

    def read(self, payload: dict[str, Any], name: str, environment: Mapping[str, str]) -> Event | None:
        name = text(payload, "hook_event_name") or name
        name = name[:1].lower() + name[1:]  # as Claude Code spells it, too
        folder = _workspace(payload) or environment.get("CURSOR_PROJECT_DIR", "")
        if name not in EVENTS or not folder:  # our own working folder is ~/.cursor
            return None
        if payload.get("is_interrupt") or text(payload, "failure_type") == "permission_denied":
            return None  # the tool did not fail
        event = Event(EVENTS[name], name, text(payload, "conversation_id") or text(payload, "session_id"), folder)
        event.origin = protocol.COMPACTING if name == "preCompact" else protocol.NEW
        event.turn, event.is_attended = text(payload, "generation_id"), False
        tool = text(payload, "tool_name")
        mcp_tool = protocol.after_prefix(tool, "MCP:").removeprefix("recall:")
        our_tool = mcp_tool if mcp_tool in OUR_TOOLS else ""
        event.take_call(ACTIONS.get(tool, ""), payload.get("tool_input"), our_tool=our_tool)
        output = text(payload, "tool_output") or text(payload, "error_message")
        result = protocol.parsed(output) if event.command else {}
        streams = "".join(text(result, stream) for stream in ("output", "stdout", "stderr"))
        event.take_result(number(result, "exitCode"), streams if result else output)
        return event

    def write(self, event: Event, reply: Reply) -> dict[str, Any]:
        if reply.deny:
            return {"permission": "deny", "agent_message": reply.deny, "user_message": reply.deny}
        return {"additional_context": reply.context} if reply.context else {}

    def folder(self, environment: Mapping[str, str]) -> str:
        return protocol.settings_folder(None, ".cursor")

    def install(self, site: Site) -> None:
        handler, ours = {"command": site.hook_command(), "timeout": 10}, [f"MCP:{tool}" for tool in OUR_TOOLS]
        tools = {"preToolUse": [*CHANGING, *ours], "postToolUse": [*ACTIONS, *ours], "postToolUseFailure": [*CHANGING]}
        site.hooks("hooks.json", {name: [handler | site.matcher(*tools.get(name, ()))] for name in EVENTS}, version=1)
        site.server("mcp.json", {"type": "stdio"})
        for command in site.slash_commands:
            site.command(f"skills/recall-{command.name}/SKILL.md", command.as_skill(substitutes=False))


class CursorThroughClaude(Cursor):
    """Claude Code's hooks do not run after most tools, so notes have to go out before them."""

    command_prefix = Host.command_prefix
    silent_events = (protocol.PROMPT,)


def has_own_hooks() -> bool:
    return " hook cursor" in read_small(os.path.join(HOST.folder(os.environ), "hooks.json"))


def _workspace(payload: dict[str, Any]) -> str:
    """The command's folder, or else the one of several roots that holds the file."""
    listed = payload.get("workspace_roots")
    roots = [_native(root) for root in listed if isinstance(root, str)] if isinstance(listed, list) else []
    path = text(payload, "tool_input", "file_path")
    holding = [root for root in roots if path.startswith(os.path.join(root, ""))]
    return _native(text(payload, "cwd")) or next(iter(holding + roots), "")


def _native(path: str) -> str:
    """On Windows a root is written `/c:/work`."""
    return path[1:] if path[:1] == "/" and path[2:3] == ":" else path


HOST, THROUGH_CLAUDE = Cursor(), CursorThroughClaude()
