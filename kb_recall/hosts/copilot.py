"""GitHub Copilot CLI, whose runtime VS Code's Copilot sessions share."""

import os
from collections.abc import Mapping

from kb_recall.delivery.cost_guard import TokenUse
from kb_recall.delivery.guards import ModelReply
from kb_recall.hosts.event import Action, Event, EventKind, Origin, Prompt
from kb_recall.hosts.installer import Installer, matcher, settings_folder
from kb_recall.hosts.payload import JsonObject, number, text
from kb_recall.hosts.protocol import Host, json_line
from kb_recall.hosts.reply import Reply, context_and_decision
from kb_recall.hosts.tool_calls import read_call, split_exit_code, with_result
from kb_recall.hosts.transcript import last_records

EVENTS = {
    "sessionStart": EventKind.START,
    "preCompact": EventKind.START,
    "userPromptSubmitted": EventKind.PROMPT,
    "preToolUse": EventKind.BEFORE_TOOL,
    "postToolUse": EventKind.AFTER_TOOL,
    "postToolUseFailure": EventKind.FAILURE,
}
SHELLS = {"bash": Action.COMMAND, "powershell": Action.COMMAND}
CHANGING = SHELLS | {"edit": Action.EDIT, "create": Action.EDIT, "apply_patch": Action.EDIT}
ACTIONS = {"view": Action.READ} | CHANGING
OUR_PREFIX = "recall-"
OUR_SKILL = 'The user explicitly invoked the "/recall-'
INSTRUCTIONS = (".github/copilot-instructions.md", ".github/instructions", "AGENTS.md", "CLAUDE.md", ".claude/rules")


class Copilot(Host):
    title = "Copilot"
    programs = ("copilot",)
    opening_event = "userPromptSubmitted"
    command_prefix = "/recall-"
    can_ask = True
    follows_includes = True
    silent_events = (EventKind.START,)  # its context is lost on resuming, while a prompt's is kept

    def read(self, payload: JsonObject, name: str, environment: Mapping[str, str]) -> Event | None:
        if name not in EVENTS:
            return None
        session = text(payload, "sessionId")
        agent = text(payload, "agentId")  # a subagent's task comes as a prompt, which gets it its opening
        prompt = text(payload, "prompt")
        if prompt.startswith(OUR_SKILL):
            prompt = self.command_prefix
        event = Event(
            kind=EVENTS[name],
            name=name,
            session=session,
            cwd=text(payload, "cwd"),
            agent=agent,
            transcript=os.path.join(self.folder(environment), "session-state", session, "events.jsonl"),
            origin=Origin.COMPACTING if name == "preCompact" else Origin.NEW,
            prompt=Prompt(prompt, is_automatic=bool(agent)),
            call=read_call(text(payload, "toolName"), payload.get("toolArgs"), ACTIONS, OUR_PREFIX),
        )
        output = text(payload, "toolResult", "textResultForLlm") or text(payload, "error")
        exit_code = 0
        if event.call.command:
            exit_code, output = split_exit_code(output, " with exit code ")
        return with_result(event, exit_code, output)

    def write(self, event: Event, reply: Reply) -> JsonObject:
        return context_and_decision(reply)

    def printed(self, event: Event, reply: Reply) -> str:
        """The person is reached only by lines of progress ahead of the reply."""
        notices = self.with_own_prefix(reply.notice).splitlines()
        progress = [json_line({"type": "progress", "message": notice}) for notice in notices]
        return "\n".join([*progress, super().printed(event, reply)])

    def token_use(self, event: Event) -> TokenUse | None:
        for record in last_records(event.transcript, b'"session.usage_record"', b'"session.compaction_complete"'):
            if record.get("type") == "session.compaction_complete":
                return None
            if text(record, "data", "usage", "interactionType") == "conversation-agent":
                tokens = sum(number(record, "data", "usage", field) for field in ("inputTokens", "outputTokens"))
                return TokenUse(tokens, text(record, "timestamp"))
        return None

    def last_reply(self, event: Event, asked_since: float) -> ModelReply | None:
        """Its transcript lags too long to show this call, but shows when the model was last asked."""
        for record in last_records(event.transcript, b'"assistant.turn_start"'):
            if record.get("type") == "assistant.turn_start" and text(record, "agentId") == event.agent:
                return ModelReply.begun_at(text(record, "timestamp"), calls=[])
        return None

    def is_unattended(self, event: Event) -> bool:
        """Nothing tells of `copilot -p` but the opening words of its system prompt."""
        record = next(last_records(event.transcript, b'"system.message"'), None)
        first_line = text(record, "data", "content").partition("\n")[0]
        return "non-interactive mode" in first_line

    def folder(self, environment: Mapping[str, str]) -> str:
        return settings_folder(environment.get("COPILOT_HOME"), ".copilot")

    def instructions_in(self, folder: str, event: Event, environment: Mapping[str, str]) -> list[str]:
        return [*INSTRUCTIONS, "GEMINI.md"]

    def personal_instructions(self, event: Event, environment: Mapping[str, str]) -> list[str]:
        return [os.path.join(self.folder(environment), name) for name in ("copilot-instructions.md", "instructions")]

    def install(self, installer: Installer) -> None:
        our_tools = f"{OUR_PREFIX}.*"
        tools = {
            "preToolUse": [*ACTIONS, our_tools],
            "postToolUse": [*SHELLS, our_tools],
            "postToolUseFailure": [*CHANGING],
        }
        hooks = {}
        for name in EVENTS:  # its payloads do not name their event
            handler = {"type": "command", "command": installer.hook_command(name), "timeoutSec": 10}
            hooks[name] = [handler | matcher(*tools.get(name, ()))]
        installer.hooks("hooks/recall.json", hooks, version=1)
        installer.server("mcp-config.json", {"type": "local", "tools": ["*"]}, result_chars=20_000)
        approval = {"kind": "mcp", "serverName": "recall", "toolName": None}
        for project in installer.projects:  # it keeps approvals by repository
            installer.permission("permissions-config.json", ["locations", project, "tool_approvals"], approval)
        for command in installer.slash_commands:
            installer.command(f"skills/recall-{command.name}/SKILL.md", command.as_skill(substitutes=True))

    def obstacle(self, installer: Installer) -> str:
        return installer.advice_on_switch("settings.json", ["disableAllHooks"], off=True)
