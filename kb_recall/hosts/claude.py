"""Claude Code."""

from __future__ import annotations

from kb_recall.hosts import protocol
from kb_recall.hosts.protocol import Event, Host, Reply, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from kb_recall.context.cost_guard import Usage

EVENTS = {
    "SessionStart": protocol.START,
    "SubagentStart": protocol.SUBAGENT,
    "UserPromptSubmit": protocol.PROMPT,
    "PreToolUse": protocol.BEFORE_TOOL,
    "PostToolUse": protocol.AFTER_TOOL,
    "PostToolUseFailure": protocol.FAILURE,
}
ORIGINS = {"resume": protocol.RESUMED, "fork": protocol.FORKED, "clear": protocol.EMPTIED, "compact": protocol.EMPTIED}
ACTIONS = {"Read": protocol.READ, "Bash": protocol.COMMAND, "PowerShell": protocol.COMMAND} | dict.fromkeys(
    ("Edit", "Write", "MultiEdit", "NotebookEdit"), protocol.EDIT
)
OUR_TOOLS = "mcp__recall__"
TOKEN_FIELDS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


class Claude(Host):
    can_ask = True

    def read(self, payload: dict[str, Any], name: str, environment: Mapping[str, str]) -> Event | None:
        name = text(payload, "hook_event_name") or name
        if name not in EVENTS or payload.get("is_interrupt"):
            return None
        event = Event(EVENTS[name], name, text(payload, "session_id"), text(payload, "cwd"))
        event.agent, event.transcript = text(payload, "agent_id"), text(payload, "transcript_path")
        event.origin = ORIGINS.get(text(payload, "source"), protocol.NEW)
        event.prompt = text(payload, "prompt")
        event.is_automatic = event.prompt.lstrip().startswith("<task-notification>")
        is_headless = environment.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
        event.is_attended = environment.get("CLAUDE_CODE_SESSION_ATTENDED", "0" if is_headless else "1") != "0"
        tool, arguments = text(payload, "tool_name"), payload.get("tool_input")
        event.action, event.call = ACTIONS.get(tool, ""), text(payload, "tool_use_id")
        event.command, event.output = text(arguments, "command"), text(payload, "error")
        event.paths = [path for key in ("file_path", "notebook_path") if (path := text(arguments, key))]
        if tool.startswith(OUR_TOOLS) and isinstance(arguments, dict):
            event.action, event.tool, event.arguments = protocol.RECALL, tool.removeprefix(OUR_TOOLS), arguments
            event.output = str(payload.get("tool_response", ""))
        return event

    def write(self, event: Event, reply: Reply) -> dict[str, Any]:
        if reply.block:
            return {"decision": "block", "reason": reply.block}
        specific = {"additionalContext": reply.context} if reply.context else {}
        if reason := reply.deny or reply.ask:
            specific |= {"permissionDecision": "deny" if reply.deny else "ask", "permissionDecisionReason": reason}
        output: dict[str, Any] = {"hookSpecificOutput": {"hookEventName": event.name, **specific}} if specific else {}
        return output | ({"systemMessage": reply.notice} if reply.notice else {})

    def usage(self, event: Event) -> Usage | None:
        from kb_recall.context.cost_guard import Usage
        from kb_recall.hosts.transcript import last_records

        for record in last_records(event.transcript, b'"usage"', b'"compact_boundary"'):
            if record.get("subtype") == "compact_boundary":
                return None
            if record.get("type") == "assistant" and not record.get("isSidechain"):
                usage = record.get("message", {}).get("usage") or {}
                if tokens := sum(usage.get(field) or 0 for field in TOKEN_FIELDS):  # an API error's line has none
                    wrote_for_hour = (usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens")
                    lifetime = text(record, "promptCacheRequested") or ("1h" if wrote_for_hour else "5m")
                    return Usage(tokens, text(record, "timestamp"), 3600 if lifetime == "1h" else 300)
        return None


HOST = Claude()
