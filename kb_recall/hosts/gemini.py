"""Gemini CLI."""

import os
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice

from kb_recall.delivery.cost_guard import TokenUse
from kb_recall.delivery.guards import ModelReply
from kb_recall.errors import RefusedError
from kb_recall.hosts.event import Action, Event, EventKind, Origin, Prompt
from kb_recall.hosts.installer import Installer, group, settings_folder
from kb_recall.hosts.payload import JsonObject, at, items, number, text
from kb_recall.hosts.protocol import Host
from kb_recall.hosts.reply import Reply, Verdict, in_claude_form
from kb_recall.hosts.tool_calls import read_call, split_exit_code, with_result
from kb_recall.hosts.transcript import last_records
from kb_recall.index.note_details import texts
from kb_recall.store import ci
from kb_recall.store.home import read_json_object

EVENTS = {
    "SessionStart": EventKind.START,
    "BeforeAgent": EventKind.PROMPT,
    "BeforeTool": EventKind.BEFORE_TOOL,
    "AfterTool": EventKind.AFTER_TOOL,
}
CHANGING = {"run_shell_command": Action.COMMAND, "write_file": Action.EDIT, "replace": Action.EDIT}
ACTIONS = {"read_file": Action.READ} | CHANGING
OUR_PREFIX = "mcp_recall_"
# Signs of lines in the transcript.
COMPACTION = b'"removeIds"'
PROMPT = b'"type":"user","content":[{"text"'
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
    reads_nested_instructions = True
    follows_includes = True
    # With -p, context at the start is put before the prompt, and a slash command is then not expanded.
    silent_events = (EventKind.START, EventKind.BEFORE_TOOL)

    def read(self, payload: JsonObject, name: str, environment: Mapping[str, str]) -> Event | None:
        name = text(payload, "hook_event_name") or name
        if name not in EVENTS or at(payload, "tool_response", "error"):  # an error drops our context
            return None
        tool = text(payload, "tool_name")
        event = Event(
            kind=EVENTS[name],
            name=name,
            session=text(payload, "session_id"),
            cwd=text(payload, "cwd"),
            transcript=text(payload, "transcript_path"),
            origin=Origin.EMPTIED if text(payload, "source") == "clear" else Origin.NEW,
            call=read_call(tool, payload.get("tool_input"), ACTIONS, OUR_PREFIX),
        )
        if event.kind is EventKind.PROMPT:
            prompt = Prompt(text(payload, "prompt"), compaction=_recent_compaction(event.transcript))
            return event._replace(prompt=prompt)
        if event.call.action is not Action.OTHER:
            event = _with_ids(event, tool)
        if event.kind is EventKind.AFTER_TOOL:
            return _with_tool_result(event, str(at(payload, "tool_response", "llmContent") or ""))
        return event

    def write(self, event: Event, reply: Reply) -> JsonObject:
        if reply.verdict is Verdict.DENY:
            return {"decision": "deny", "reason": reply.reason}
        if reply.verdict is Verdict.ASK:  # the policy asks, and the person reads why
            return in_claude_form(event, Reply(notice=reply.reason))
        return in_claude_form(event, reply)

    def token_use(self, event: Event) -> TokenUse | None:
        for record in last_records(event.transcript, b'"tokens"', COMPACTION):
            if "$patch" in record:
                return None
            if tokens := number(record, "tokens", "total"):
                return TokenUse(tokens, text(record, "timestamp"))
        return None

    def last_reply(self, event: Event, asked_since: float) -> ModelReply | None:
        if event.agent:
            return None
        reply = _last_written_reply(event.transcript)
        calls = [text(call, "id") for call in items(reply, "toolCalls")]
        return ModelReply.begun_at(text(reply, "timestamp"), calls)

    def folder(self, environment: Mapping[str, str]) -> str:
        return os.path.join(settings_folder(environment.get("GEMINI_CLI_HOME"), ""), ".gemini")

    def instructions_in(self, folder: str, event: Event, environment: Mapping[str, str]) -> list[str]:
        """The project's settings may choose other names, and so may the person's."""
        for settings in (os.path.join(event.cwd, ".gemini"), self.folder(environment)):
            with suppress(OSError, RefusedError):
                chosen = at(read_json_object(os.path.join(settings, "settings.json")), "context", "fileName")
                if names := texts(chosen):
                    return names
        return ["GEMINI.md"]

    def personal_instructions(self, event: Event, environment: Mapping[str, str]) -> list[str]:
        folder = self.folder(environment)
        return [os.path.join(folder, name) for name in self.instructions_in(folder, event, environment)]

    def install(self, installer: Installer) -> None:
        handler = {"name": "recall", "type": "command", "command": installer.hook_command(), "timeout": 10_000}
        # In GitHub Actions, a hook gets only the variables that its entry names.
        of_github = [name for name in ci.VARIABLES if name == "CI" or name.startswith("GITHUB_")]
        handler["env"] = {name: f"${{{name}:-}}" for name in of_github}
        our_tools = f"{OUR_PREFIX}.*"
        hooks = {
            "SessionStart": [group(handler)],
            "BeforeAgent": [group(handler)],
            "BeforeTool": [group(handler, *CHANGING, our_tools)],
            "AfterTool": [group(handler, *ACTIONS, our_tools)],
        }
        installer.hooks("settings.json", hooks)
        installer.server("settings.json", {})
        policy = ALLOW
        if installer.home.setting("ask_before_rewrites"):
            policy += ASK
        installer.file("policies/recall.toml", policy)
        for command in installer.slash_commands:
            installer.command(f"commands/recall/{command.name}.toml", command.as_toml())

    def obstacle(self, installer: Installer) -> str:
        return installer.advice_on_switch("settings.json", ["hooksConfig", "enabled"], off=False)


def _last_written_reply(transcript: str) -> JsonObject:
    for record in last_records(transcript, b'"gemini"'):
        if record.get("type") == "gemini":
            return record
    return {}


def _with_ids(event: Event, tool: str) -> Event:
    """Payloads name neither the call nor the subagent, but the transcript lists what the conversation waits for."""
    calls = items(_last_written_reply(event.transcript), "toolCalls")
    waiting = [call for call in calls if text(call, "status") == "scheduled"]
    of_this_tool = [call for call in waiting if text(call, "name") == tool]
    if waiting and not of_this_tool:
        return event._replace(agent=text(waiting[0], "id"))  # the call that started the subagent
    for call in of_this_tool:
        if at(call, "args") == event.call.arguments:
            return event._replace(call=event.call._replace(id=text(call, "id")))
    return event


def _with_tool_result(event: Event, result: str) -> Event:
    exit_code, report = split_exit_code(result, "Exit Code: ")
    if exit_code == 0 and event.call.action is not Action.COMMAND:
        return with_result(event, 0, result)
    output = report.partition("Output: ")[2].removeprefix("(empty)")
    return with_result(event, exit_code, output)


def _recent_compaction(transcript: str) -> str:
    """PreCompress comes before every request, so only the transcript tells. One may precede the last prompt."""
    for record in islice(last_records(transcript, COMPACTION, PROMPT), 2):
        if removed := items(record, "$patch", "removeIds"):
            return str(removed[0])
    return ""
