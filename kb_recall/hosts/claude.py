"""Claude Code."""

from __future__ import annotations

import os
import time

from kb_recall.hosts import protocol
from kb_recall.hosts.protocol import Event, Host, ModelReply, Reply, at, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from kb_recall.delivery.cost_guard import Usage
    from kb_recall.setup.site import Site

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
DIALOG_LINES = 8
TRANSCRIPT_LAG_SECONDS = 0.35  # it is written about ten times a second
TOKEN_FIELDS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def read_event(payload: dict[str, Any], name: str, actions: Mapping[str, str]) -> Event | None:
    """What Claude Code's payloads and Codex's have in common."""
    name = text(payload, "hook_event_name") or name
    if name not in EVENTS or payload.get("is_interrupt"):
        return None
    event = Event(EVENTS[name], name, text(payload, "session_id"), text(payload, "cwd"))
    event.agent, event.transcript = text(payload, "agent_id"), text(payload, "transcript_path")
    event.origin = ORIGINS.get(text(payload, "source"), protocol.NEW)
    event.prompt, event.call = text(payload, "prompt"), text(payload, "tool_use_id")
    tool = text(payload, "tool_name")
    event.take_call(actions.get(tool, ""), payload.get("tool_input"), our_tool=protocol.after_prefix(tool, OUR_TOOLS))
    event.output = str(payload.get("tool_response", "")) if event.tool else text(payload, "error")
    return event


def _for_dialog(question: str) -> str:
    """The dialog shows only a reason's first lines, so a long diff gives up its context and says where the rest is."""
    asked, found, diff = question.partition("\n--- a/")
    if not found or question.count("\n") < DIALOG_LINES:
        return question
    lines = [line for line in (found + diff).split("\n") if line and not line.startswith((" ", "@@"))]
    is_cut = asked.count("\n") + len(lines) >= DIALOG_LINES
    return "\n".join([asked + " (ctrl+o shows the whole diff, in the preview.)" * is_cut, *lines])


def _last_reply(event: Event) -> ModelReply | None:
    """Each block of a reply has a line of its own, and they share the message's id."""
    from kb_recall.hosts.transcript import last_records

    transcript = event.transcript
    if event.agent:
        transcript = os.path.join(transcript.removesuffix(".jsonl"), "subagents", f"agent-{event.agent}.jsonl")
    lines: list[dict[str, Any]] = []
    for record in last_records(transcript, b'"assistant"'):
        if record.get("type") != "assistant" or (record.get("isSidechain") and not event.agent):
            continue
        if lines and at(record, "message", "id") != at(lines[0], "message", "id"):
            break
        lines.append(record)
    if not lines:
        return None
    calls = [text(block, "id") for line in lines for block in protocol.items(line, "message", "content")]
    return ModelReply(text(lines[-1], "timestamp"), calls)


class Claude(Host):
    title = "Claude Code"
    programs = ("claude",)
    opening_event = "SessionStart"
    has_bash_on_windows = True
    can_ask = True
    names_calls = True

    def read(self, payload: dict[str, Any], name: str, environment: Mapping[str, str]) -> Event | None:
        if event := read_event(payload, name, ACTIONS):
            event.launch_folder = environment.get("CLAUDE_PROJECT_DIR", "")
            event.is_automatic = event.prompt.lstrip().startswith("<task-notification>")
            is_headless = environment.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
            event.is_attended = environment.get("CLAUDE_CODE_SESSION_ATTENDED", "0" if is_headless else "1") != "0"
        return event

    def write(self, event: Event, reply: Reply) -> dict[str, Any]:
        reply.ask = _for_dialog(reply.ask)
        return protocol.nested(event, reply)

    def usage(self, event: Event) -> Usage | None:
        from kb_recall.delivery.cost_guard import Usage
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

    def last_reply(self, event: Event) -> ModelReply | None:
        if not (event.call and os.path.isfile(event.transcript)):
            return None
        while True:
            reply = _last_reply(event)
            has_waited = time.monotonic() - event.received_at > TRANSCRIPT_LAG_SECONDS
            if has_waited or (reply and event.call in reply.calls):
                return reply
            time.sleep(0.02)

    def folder(self, environment: Mapping[str, str]) -> str:
        return protocol.settings_folder(environment.get("CLAUDE_CONFIG_DIR"), ".claude")

    def install(self, site: Site) -> None:
        handler = {"type": "command", "command": site.hook_command(), "timeout": 10}
        every, ours = site.group(handler), site.group(handler, f"{OUR_TOOLS}.*")
        changing = [tool for tool, action in ACTIONS.items() if action != protocol.READ]
        hooks = {name: [every] for name in ("SessionStart", "SubagentStart", "UserPromptSubmit")} | {
            "PreToolUse": [site.group(handler, *ACTIONS), ours],
            "PostToolUse": [site.group(handler | {"if": "Bash(git *)"}, "Bash"), ours],
            "PostToolUseFailure": [site.group(handler, *changing)],
        }
        site.hooks("settings.json", hooks)
        site.permission("settings.json", ["permissions", "allow"], "mcp__recall")
        beside = protocol.settings_folder(site.environment.get("CLAUDE_CONFIG_DIR"), "")
        site.server(os.path.join(beside, ".claude.json"), {"type": "stdio"})
        for command in site.slash_commands:
            site.command(f"commands/recall/{command.name}.md", command.as_markdown())

    def obstacle(self, site: Site) -> str:
        return site.comments("settings.json") or site.switch("settings.json", ["disableAllHooks"], off=True)


HOST = Claude()
