"""Claude Code."""

import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress

from kb_recall.delivery.cost_guard import TokenUse
from kb_recall.delivery.guards import ModelReply
from kb_recall.errors import RefusedError
from kb_recall.hosts import claude_plugin
from kb_recall.hosts.event import Action, Event, EventKind, Origin, Prompt
from kb_recall.hosts.installer import Installer, group, settings_folder
from kb_recall.hosts.payload import JsonObject, at, items, number, text
from kb_recall.hosts.processes import AgentProcess
from kb_recall.hosts.protocol import Host
from kb_recall.hosts.reply import Reply, Verdict, in_claude_form
from kb_recall.hosts.results import joined_streams
from kb_recall.hosts.tool_calls import read_call
from kb_recall.hosts.transcript import last_records
from kb_recall.index.note_details import texts
from kb_recall.shell import printed
from kb_recall.store.checkout import ancestors
from kb_recall.store.home import read_json_object
from kb_recall.store.unattended import is_ci, is_claude_attended

EVENTS = {
    "SessionStart": EventKind.START,
    "SubagentStart": EventKind.SUBAGENT,
    "UserPromptSubmit": EventKind.PROMPT,
    "PreToolUse": EventKind.BEFORE_TOOL,
    "PostToolUse": EventKind.AFTER_TOOL,
    "PostToolUseFailure": EventKind.FAILURE,
}
ORIGINS = {"resume": Origin.RESUMED, "fork": Origin.FORKED, "clear": Origin.EMPTIED, "compact": Origin.EMPTIED}
SHELLS = {"Bash": Action.COMMAND, "PowerShell": Action.COMMAND}
CHANGING = SHELLS | {
    "Edit": Action.EDIT,
    "Write": Action.EDIT,
    "MultiEdit": Action.EDIT,
    "NotebookEdit": Action.EDIT,
}
ACTIONS = {"Read": Action.READ} | CHANGING
OUR_PREFIX = "mcp__recall__"
PLUGIN_PREFIX = f"{claude_plugin.SERVER}__"
OWN_INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
SUBAGENTS_WITHOUT_INSTRUCTIONS = ("Explore", "Plan")
DIALOG_LINES = 8
TRANSCRIPT_LAG_SECONDS = 0.35  # it is written about ten times a second
TOKEN_FIELDS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
CACHE_SECONDS = {"5m": 300, "1h": 3600}


class Claude(Host):
    title = "Claude Code"
    programs = ("claude",)
    opening_event = "SessionStart"
    has_bash_on_windows = True
    can_ask = True
    names_calls = True
    has_folder_for_each_project = True
    reads_nested_instructions = True
    follows_includes = True

    def read(self, payload: JsonObject, name: str, environment: Mapping[str, str]) -> Event | None:
        event = read_claude_payload(payload, name, ACTIONS)
        if event is None:
            return None
        prompt = event.prompt._replace(is_attended=is_claude_attended(environment))
        return event._replace(prompt=prompt, launch_folder=environment.get("CLAUDE_PROJECT_DIR", ""))

    def needs_no_answer(self, event: Event) -> bool:
        """A command's notes went out before it ran. Only a commit, a diff or a change of branch adds to them."""
        is_finished_command = event.kind is EventKind.AFTER_TOOL and event.call.action is Action.COMMAND
        return is_finished_command and not re.search(r"\b(?:git|gh|glab)\b", event.call.command)

    def write(self, event: Event, reply: Reply) -> JsonObject:
        if reply.verdict is Verdict.ASK:
            reply = reply._replace(reason=_for_dialog(reply.reason))
        return in_claude_form(event, reply)

    def token_use(self, event: Event) -> TokenUse | None:
        for record in last_records(event.transcript, b'"usage"', b'"compact_boundary"'):
            if record.get("subtype") == "compact_boundary":
                return None
            if record.get("type") != "assistant" or record.get("isSidechain"):
                continue
            tokens = sum(number(record, "message", "usage", field) for field in TOKEN_FIELDS)
            if tokens:  # an API error's line has none
                return TokenUse(tokens, text(record, "timestamp"), _cache_seconds(record))
        return None

    def last_reply(self, event: Event, asked_since: float) -> ModelReply | None:
        if not (event.call.id and os.path.isfile(event.transcript)):
            return None
        while True:
            reply = _last_written_reply(event)
            has_waited = time.monotonic() - asked_since > TRANSCRIPT_LAG_SECONDS
            if has_waited or (reply and event.call.id in reply.calls):
                return reply
            time.sleep(0.02)

    def agent_process(self, environment: Mapping[str, str]) -> AgentProcess:
        """A shell stands between it and the hook, but it gives its id."""
        process_id = environment.get("CLAUDE_PID", "")
        return AgentProcess.with_id(int(process_id)) if process_id.isdecimal() else AgentProcess()

    def folder(self, environment: Mapping[str, str]) -> str:
        return settings_folder(environment.get("CLAUDE_CONFIG_DIR"), ".claude")

    def instructions_in(self, folder: str, event: Event, environment: Mapping[str, str]) -> list[str]:
        if event.agent_type in SUBAGENTS_WITHOUT_INSTRUCTIONS:
            return []
        names = [*OWN_INSTRUCTIONS, ".claude/rules"]
        if event.agent_type:
            names.append(f".claude/agent-memory/{event.agent_type}/MEMORY.md")
        if self._falls_back_on_agents_md(folder, environment):
            names.append("AGENTS.md")
        return names

    def _falls_back_on_agents_md(self, folder: str, environment: Mapping[str, str]) -> bool:
        """It does where it has no instructions of its own, in the folder or above. The person's do not count."""
        if not os.path.exists(os.path.join(folder, "AGENTS.md")):
            return False
        personal = os.path.join(self.folder(environment), "CLAUDE.md")
        own = [os.path.normpath(os.path.join(above, name)) for above in ancestors(folder) for name in OWN_INSTRUCTIONS]
        return not any(os.path.exists(path) for path in own if path != personal)

    def personal_instructions(self, event: Event, environment: Mapping[str, str]) -> list[str]:
        if event.agent_type in SUBAGENTS_WITHOUT_INSTRUCTIONS:
            return []
        folder = self.folder(environment)
        return [os.path.join(folder, "CLAUDE.md"), os.path.join(folder, "rules"), settings_folder(None, "CLAUDE.md")]

    def excluded_instructions(self, root: str, event: Event, environment: Mapping[str, str]) -> list[str]:
        folders = {
            self.folder(environment),
            *(os.path.join(each, ".claude") for each in (root, event.launch_folder or root)),
        }
        excluded = []
        for folder in folders:
            for name in ("settings.json", "settings.local.json"):
                with suppress(OSError, RefusedError):
                    excluded += texts(read_json_object(os.path.join(folder, name)).get("claudeMdExcludes"))
        return excluded

    def loads_auto_memory(self, event: Event, environment: Mapping[str, str]) -> bool:
        is_off = environment.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY") == "1"
        return not is_off and event.agent_type not in SUBAGENTS_WITHOUT_INSTRUCTIONS

    def install(self, installer: Installer) -> None:
        installer.hooks("settings.json", hook_table(installer.hook_command()))
        installer.permission("settings.json", ["permissions", "allow"], "mcp__recall")
        claude_plugin.allow_tools(installer)
        beside = settings_folder(installer.environment.get("CLAUDE_CONFIG_DIR"), "")
        entry: JsonObject = {"type": "stdio"}
        if is_ci(installer.environment):
            entry["alwaysLoad"] = True  # only then does it wait for the server, and a job may be over in one reply
        installer.server(os.path.join(beside, ".claude.json"), entry)
        for command in installer.slash_commands:
            installer.command(f"commands/recall/{command.name}.md", command.as_markdown())

    def loads_plugin(self, installer: Installer) -> bool:
        return claude_plugin.is_loaded_everywhere(installer)

    def left_after_uninstall(self, installer: Installer) -> str:
        return claude_plugin.advice_on_removal(installer)

    def obstacle(self, installer: Installer) -> str:
        if advice := installer.advice_on_comments("settings.json"):
            return advice
        return installer.advice_on_switch("settings.json", ["disableAllHooks"], off=True)


def hook_table(command: str) -> dict[str, list[JsonObject]]:
    """By event, the hooks that setup and the plugin install."""
    handler = {"type": "command", "command": command, "timeout": 10}
    for_our_tools = group(handler, f"{OUR_PREFIX}.*", f"{PLUGIN_PREFIX}.*")
    return {
        "SessionStart": [group(handler)],
        "SubagentStart": [group(handler)],
        "UserPromptSubmit": [group(handler)],
        "PreToolUse": [group(handler, *ACTIONS), for_our_tools],
        "PostToolUse": [group(handler, *SHELLS)],
        "PostToolUseFailure": [group(handler, *CHANGING)],
    }


def read_claude_payload(payload: JsonObject, name: str, actions: Mapping[str, Action]) -> Event | None:
    """What Claude Code's payloads and Codex's have in common."""
    name = text(payload, "hook_event_name") or name
    if name not in EVENTS or payload.get("is_interrupt"):
        return None
    tool = text(payload, "tool_name").replace(PLUGIN_PREFIX, OUR_PREFIX)
    call = read_call(tool, payload.get("tool_input"), actions, OUR_PREFIX)
    output = text(payload, "error") or _whole_output(payload.get("tool_response"))
    return Event(
        kind=EVENTS[name],
        name=name,
        session=text(payload, "session_id"),
        cwd=text(payload, "cwd"),
        agent=text(payload, "agent_id"),
        agent_type=text(payload, "agent_type"),
        transcript=text(payload, "transcript_path"),
        origin=ORIGINS.get(text(payload, "source"), Origin.NEW),
        prompt=Prompt(text(payload, "prompt")),
        call=call._replace(id=text(payload, "tool_use_id"), output=output),
    )


def _whole_output(result: object) -> str:
    """Of a long one the payload has only the start, and a runner's verdict is at the end."""
    return printed.kept_in(text(result, "persistedOutputPath")) or joined_streams(result)


def _cache_seconds(record: JsonObject) -> int:
    if requested := text(record, "promptCacheRequested"):
        return CACHE_SECONDS.get(requested, CACHE_SECONDS["5m"])
    if number(record, "message", "usage", "cache_creation", "ephemeral_1h_input_tokens"):
        return CACHE_SECONDS["1h"]
    return CACHE_SECONDS["5m"]


def _for_dialog(question: str) -> str:
    """The dialog shows only a reason's first lines, so a long diff gives up its context and says where the rest is."""
    asked, diff_start, diff = question.partition("\n--- a/")
    if not diff_start or question.count("\n") < DIALOG_LINES:
        return question
    changed = [line for line in (diff_start + diff).split("\n") if line and not line.startswith((" ", "@@"))]
    if asked.count("\n") + len(changed) >= DIALOG_LINES:
        asked += " (ctrl+o shows the whole diff, in the preview.)"
    return "\n".join([asked, *changed])


def _last_written_reply(event: Event) -> ModelReply | None:
    """Each block of a reply has a line of its own, and they share the message's id."""
    transcript = event.transcript
    if event.agent:
        transcript = os.path.join(transcript.removesuffix(".jsonl"), "subagents", f"agent-{event.agent}.jsonl")
    lines: list[JsonObject] = []
    for record in last_records(transcript, b'"assistant"'):
        is_another_agents = record.get("isSidechain") and not event.agent
        if record.get("type") != "assistant" or is_another_agents:
            continue
        if lines and at(record, "message", "id") != at(lines[0], "message", "id"):
            break
        lines.append(record)
    if not lines:
        return None
    calls = [text(block, "id") for line in lines for block in items(line, "message", "content")]
    return ModelReply.begun_at(text(lines[-1], "timestamp"), calls)
