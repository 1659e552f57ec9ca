"""Gemini CLI."""

from __future__ import annotations

import os

from kb_recall.hosts import protocol
from kb_recall.hosts.protocol import Event, Host, ModelReply, Reply, at, items, number, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from kb_recall.delivery.cost_guard import Usage
    from kb_recall.setup.site import Site

EVENTS = {
    "SessionStart": protocol.START,
    "BeforeAgent": protocol.PROMPT,
    "BeforeTool": protocol.BEFORE_TOOL,
    "AfterTool": protocol.AFTER_TOOL,
}
CHANGING = {"run_shell_command": protocol.COMMAND, "write_file": protocol.EDIT, "replace": protocol.EDIT}
ACTIONS = {"read_file": protocol.READ} | CHANGING
OUR_TOOLS = "mcp_recall_"
COMPACTION, PROMPT = b'"removeIds"', b'"type":"user","content":[{"text"'  # in the transcript
CACHE_SECONDS = 3600  # the provider's choice, and not in the transcript
# A hook's own "ask" is ignored for a trusted server and hangs `gemini -p`, so a policy does the asking.
ALLOW = '[[rule]]\nmcpName = "recall"\ntoolName = "*"\ndecision = "allow"\npriority = 100\n'
ASK = """
[[rule]]
mcpName = "recall"
toolName = "*"
argsPattern = '"(confirm|guard|always)":true|"project":"(all"|[^"]*,)'
decision = "ask_user"
priority = 110
"""


class Gemini(Host):
    title = "Gemini CLI"
    programs = ("gemini",)
    opening_event = "BeforeAgent"
    context_cap = 50_000
    can_ask = True
    # With -p, context at the start is put before the prompt, and a slash command is then not expanded.
    silent_events = (protocol.START, protocol.BEFORE_TOOL)

    def read(self, payload: dict[str, Any], name: str, environment: Mapping[str, str]) -> Event | None:
        name = text(payload, "hook_event_name") or name
        if name not in EVENTS or at(payload, "tool_response", "error"):  # an error drops our context
            return None
        event = Event(EVENTS[name], name, text(payload, "session_id"), text(payload, "cwd"))
        event.origin = protocol.EMPTIED if text(payload, "source") == "clear" else protocol.NEW
        event.transcript, event.is_attended = text(payload, "transcript_path"), False
        event.prompt = text(payload, "prompt").rpartition("</hook_context>")[2].lstrip()
        event.compaction = _recent_compaction(event.transcript) if event.kind == protocol.PROMPT else ""
        tool = text(payload, "tool_name")
        our_tool = protocol.after_prefix(tool, OUR_TOOLS)
        event.take_call(ACTIONS.get(tool, ""), payload.get("tool_input"), our_tool=our_tool)
        if event.action:
            _identify_call(event, tool)
        if event.kind == protocol.AFTER_TOOL:
            result = str(at(payload, "tool_response", "llmContent") or "")
            code, output = protocol.split_exit_code(result, "Exit Code: ")
            event.take_result(code, output.partition("Output: ")[2].removeprefix("(empty)") if code else result)
        return event

    def write(self, event: Event, reply: Reply) -> dict[str, Any]:
        if reply.deny:
            return {"decision": "deny", "reason": reply.deny}
        return protocol.nested(event, Reply(context=reply.context, notice=reply.ask or reply.notice))

    def usage(self, event: Event) -> Usage | None:
        from kb_recall.delivery.cost_guard import Usage
        from kb_recall.hosts.transcript import last_records

        for record in last_records(event.transcript, b'"tokens"', COMPACTION):
            if "$patch" in record:
                return None
            if tokens := number(record, "tokens", "total"):
                return Usage(tokens, text(record, "timestamp"), CACHE_SECONDS)
        return None

    def last_reply(self, event: Event) -> ModelReply | None:
        if event.agent:
            return None
        reply = _last_reply(event.transcript)
        return ModelReply(text(reply, "timestamp"), [text(call, "id") for call in items(reply, "toolCalls")])

    def folder(self, environment: Mapping[str, str]) -> str:
        return os.path.join(protocol.settings_folder(environment.get("GEMINI_CLI_HOME"), ""), ".gemini")

    def install(self, site: Site) -> None:
        handler = {"name": "recall", "type": "command", "command": site.hook_command(), "timeout": 10_000}
        ours = f"{OUR_TOOLS}.*"
        hooks = {name: [site.group(handler)] for name in ("SessionStart", "BeforeAgent")} | {
            "BeforeTool": [site.group(handler, *CHANGING, ours)],
            "AfterTool": [site.group(handler, *ACTIONS, ours)],
        }
        site.hooks("settings.json", hooks)
        site.server("settings.json", {})
        site.file("policies/recall.toml", ALLOW + ASK * site.home.setting("ask_before_rewrites"))
        for command in site.slash_commands:
            site.command(f"commands/recall/{command.name}.toml", command.as_toml())

    def obstacle(self, site: Site) -> str:
        return site.switch("settings.json", ["hooksConfig", "enabled"], off=False)


def _last_reply(transcript: str) -> object:
    from kb_recall.hosts.transcript import last_records

    records = last_records(transcript, b'"gemini"')
    return next((record for record in records if record.get("type") == "gemini"), None)


def _identify_call(event: Event, tool: str) -> None:
    """Payloads name neither the call nor the subagent, but the transcript lists what the conversation waits for."""
    waiting = [
        call for call in items(_last_reply(event.transcript), "toolCalls") if text(call, "status") == "scheduled"
    ]
    of_this_tool = [call for call in waiting if text(call, "name") == tool]
    if waiting and not of_this_tool:
        event.agent = text(waiting[0], "id")  # the call that started the subagent
    event.call = next((text(call, "id") for call in of_this_tool if at(call, "args") == event.arguments), "")


def _recent_compaction(transcript: str) -> str:
    """PreCompress comes before every request, so only the transcript tells. One may precede the last prompt."""
    from kb_recall.hosts.transcript import last_records

    for _, record in zip(range(2), last_records(transcript, COMPACTION, PROMPT), strict=False):
        if isinstance(removed := at(record, "$patch", "removeIds"), list) and removed:
            return str(removed[0])
    return ""


HOST = Gemini()
