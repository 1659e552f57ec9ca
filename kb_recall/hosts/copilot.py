"""GitHub Copilot CLI, whose runtime VS Code's Copilot sessions share."""

from __future__ import annotations

import os

from kb_recall import json_text
from kb_recall.hosts import protocol
from kb_recall.hosts.protocol import Event, Host, ModelReply, Reply, number, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from kb_recall.delivery.cost_guard import Usage
    from kb_recall.setup.site import Site

EVENTS = {
    "sessionStart": protocol.START,
    "preCompact": protocol.START,
    "userPromptSubmitted": protocol.PROMPT,
    "preToolUse": protocol.BEFORE_TOOL,
    "postToolUse": protocol.AFTER_TOOL,
    "postToolUseFailure": protocol.FAILURE,
}
SHELLS = dict.fromkeys(("bash", "powershell"), protocol.COMMAND)
CHANGING = SHELLS | dict.fromkeys(("edit", "create", "apply_patch"), protocol.EDIT)
ACTIONS = {"view": protocol.READ} | CHANGING
OUR_TOOLS = "recall-"
OUR_SKILL = 'The user explicitly invoked the "/recall-'
CACHE_SECONDS = 3600  # the provider's choice, and not in the transcript


class Copilot(Host):
    title = "Copilot"
    programs = ("copilot",)
    opening_event = "userPromptSubmitted"
    command_prefix = "/recall-"
    can_ask = True
    silent_events = (protocol.START,)  # its context is lost on resuming, while a prompt's is kept

    def read(self, payload: dict[str, Any], name: str, environment: Mapping[str, str]) -> Event | None:
        if name not in EVENTS:
            return None
        event = Event(EVENTS[name], name, text(payload, "sessionId"), text(payload, "cwd"))
        event.origin = protocol.COMPACTING if name == "preCompact" else protocol.NEW
        event.agent = text(payload, "agentId")  # a subagent's task comes as a prompt, which gets it its opening
        event.is_automatic, event.is_attended = bool(event.agent), False
        event.transcript = os.path.join(self.folder(environment), "session-state", event.session, "events.jsonl")
        prompt, tool = text(payload, "prompt"), text(payload, "toolName")
        event.prompt = self.command_prefix if prompt.startswith(OUR_SKILL) else prompt
        event.take_call(ACTIONS.get(tool, ""), payload.get("toolArgs"), our_tool=protocol.after_prefix(tool, OUR_TOOLS))
        result = text(payload, "toolResult", "textResultForLlm") or text(payload, "error")
        event.take_result(*protocol.split_exit_code(result, " with exit code ") if event.command else (0, result))
        return event

    def write(self, event: Event, reply: Reply) -> dict[str, Any]:
        return protocol.decision(reply) | ({"additionalContext": reply.context} if reply.context else {})

    def printed(self, event: Event, reply: Reply) -> str:
        """The person is reached only by lines of progress ahead of the reply."""
        notices = reply.notice.replace(Host.command_prefix, self.command_prefix).splitlines()
        progress = [json_text.dumps({"type": "progress", "message": notice}) + "\n" for notice in notices]
        return "".join(progress) + super().printed(event, reply)

    def usage(self, event: Event) -> Usage | None:
        from kb_recall.delivery.cost_guard import Usage
        from kb_recall.hosts.transcript import last_records

        for record in last_records(event.transcript, b'"session.usage_record"', b'"session.compaction_complete"'):
            if record.get("type") == "session.compaction_complete":
                return None
            if text(record, "data", "usage", "interactionType") == "conversation-agent":
                tokens = sum(number(record, "data", "usage", field) for field in ("inputTokens", "outputTokens"))
                return Usage(tokens, text(record, "timestamp"), CACHE_SECONDS)
        return None

    def last_reply(self, event: Event) -> ModelReply | None:
        """Its transcript lags too long to show this call, but shows when the model was last asked."""
        from kb_recall.hosts.transcript import last_records

        for record in last_records(event.transcript, b'"assistant.turn_start"'):
            if record.get("type") == "assistant.turn_start" and text(record, "agentId") == event.agent:
                return ModelReply(text(record, "timestamp"), calls=[])
        return None

    def folder(self, environment: Mapping[str, str]) -> str:
        return protocol.settings_folder(environment.get("COPILOT_HOME"), ".copilot")

    def install(self, site: Site) -> None:
        ours, hooks = f"{OUR_TOOLS}.*", {}
        tools = {"preToolUse": [*ACTIONS, ours], "postToolUse": [*SHELLS, ours], "postToolUseFailure": [*CHANGING]}
        for name in EVENTS:  # its payloads do not name their event
            handler = {"type": "command", "command": site.hook_command(name), "timeoutSec": 10}
            hooks[name] = [handler | site.matcher(*tools.get(name, ()))]
        site.hooks("hooks/recall.json", hooks, version=1)
        site.server("mcp-config.json", {"type": "local", "tools": ["*"]}, result_chars=20_000)
        approval = {"kind": "mcp", "serverName": "recall", "toolName": None}
        for project in site.projects:  # it keeps approvals by repository
            site.permission("permissions-config.json", ["locations", project, "tool_approvals"], approval)
        for command in site.slash_commands:
            site.command(f"skills/recall-{command.name}/SKILL.md", command.as_skill(substitutes=True))

    def obstacle(self, site: Site) -> str:
        return site.switch("settings.json", ["disableAllHooks"], off=True)


HOST = Copilot()
