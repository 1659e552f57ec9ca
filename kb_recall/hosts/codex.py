"""Codex CLI. Its hooks follow Claude Code's, but cannot put a call to the person and do not report failures."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice

from kb_recall.delivery.cost_guard import TokenUse
from kb_recall.delivery.guards import ModelReply
from kb_recall.hosts.claude import OUR_PREFIX, read_claude_payload
from kb_recall.hosts.event import Action, Event, EventKind
from kb_recall.hosts.installer import Installer, group, settings_folder
from kb_recall.hosts.payload import JsonObject, at, fields, number, parse_object, text
from kb_recall.hosts.processes import AgentProcess, is_locked
from kb_recall.hosts.protocol import Host
from kb_recall.hosts.reply import Reply, in_claude_form
from kb_recall.hosts.tool_calls import with_result
from kb_recall.hosts.transcript import MAX_LINE_BYTES, last_records
from kb_recall.index.note_details import texts
from kb_recall.store import ci, unattended
from kb_recall.store.home import read_small

ACTIONS = {"Bash": Action.COMMAND, "apply_patch": Action.EDIT}
PARALLEL_COMMANDS = 16
TRUST = "Start `codex` and trust recall's hooks when it asks, or with /hooks. Until then it skips them."
INSTRUCTIONS = ("AGENTS.override.md", "AGENTS.md")
FALLBACKS_KEY = "project_doc_fallback_filenames"
MOST_BYTES_KEY = "project_doc_max_bytes"
DEFAULT_MOST_BYTES = 32 * 1024


class Codex(Host):
    title = "Codex"
    programs = ("codex",)
    opening_event = "SessionStart"
    command_prefix = "$recall-"
    steps_left = (TRUST,)  # a changed hook has to be trusted anew
    names_calls = True
    context_cap = 25_000  # in any script, under the limit in tokens that `install` sets

    def read(self, payload: JsonObject, name: str, environment: Mapping[str, str]) -> Event | None:
        event = read_claude_payload(payload, name, ACTIONS)
        if event is None:
            return None
        event = event._replace(turn=text(payload, "turn_id"))
        if event.kind is EventKind.PROMPT:
            prompt = event.prompt._replace(is_attended=_is_typed_prompt(event), is_automatic=bool(event.agent))
            return event._replace(prompt=prompt)
        if event.kind is EventKind.AFTER_TOOL and event.call.action is Action.COMMAND:
            return with_result(event, _exit_code(event), text(payload, "tool_response"))
        return event

    def write(self, event: Event, reply: Reply) -> JsonObject:
        return in_claude_form(event, reply)

    def token_use(self, event: Event) -> TokenUse | None:
        for record in last_records(event.transcript, b'"token_count"', b'"compacted"'):
            if record.get("type") == "compacted":
                return None
            if tokens := number(record, "payload", "info", "last_token_usage", "total_tokens"):
                return TokenUse(tokens, text(record, "timestamp"))
        return None

    def last_reply(self, event: Event, asked_since: float) -> ModelReply | None:
        """A reply's calls stand together: their outputs are written once it has ended."""
        calls = []
        for record in last_records(event.transcript, b'"response_item"'):
            kind = text(record, "payload", "type")
            if kind.endswith("_call"):
                calls.append(record)
            elif calls and (kind.endswith("_output") or text(record, "payload", "role") == "user"):
                break
        if not calls:
            return None
        ids = [text(call, "payload", "call_id") for call in calls]
        return ModelReply.begun_at(text(calls[-1], "timestamp"), ids)

    def is_unattended(self, event: Event) -> bool:
        with suppress(OSError), open(event.transcript, encoding="utf-8", errors="replace") as transcript:
            about_the_session = parse_object(transcript.readline(MAX_LINE_BYTES))
            return text(about_the_session, "payload", "originator") == "codex_exec"
        return False

    def is_running(self, session: str, process: AgentProcess, environment: Mapping[str, str]) -> bool:
        """Its process may be a daemon that outlives the conversation."""
        return is_locked(os.path.join(self.folder(environment), "thread-writer-locks", f"{session}.lock"))

    def folder(self, environment: Mapping[str, str]) -> str:
        return settings_folder(environment.get("CODEX_HOME"), ".codex")

    def instructions_in(self, folder: str, event: Event, environment: Mapping[str, str]) -> list[str]:
        """Only the first that is there."""
        fallbacks = texts(_setting(self.folder(environment), FALLBACKS_KEY))
        return _first_in(folder, [*INSTRUCTIONS, *fallbacks])

    def most_instruction_bytes(self, root: str, environment: Mapping[str, str]) -> int:
        """The project's setting holds only where it is trusted, so the lower one counts."""
        own = _setting(self.folder(environment), MOST_BYTES_KEY)
        most = own if isinstance(own, int) else DEFAULT_MOST_BYTES
        of_project = _setting(os.path.join(root, ".codex"), MOST_BYTES_KEY)
        return min(most, of_project) if isinstance(of_project, int) else most

    def personal_instructions(self, event: Event, environment: Mapping[str, str]) -> list[str]:
        folder = self.folder(environment)
        return [os.path.join(folder, name) for name in _first_in(folder, INSTRUCTIONS)]

    def install(self, installer: Installer) -> None:
        handler = {
            "type": "command",
            "command": installer.hook_command(),
            "timeout": 10,
            "additionalContextLimit": 20_000,
        }
        our_tools = f"{OUR_PREFIX}.*"
        hooks = {
            "SessionStart": [group(handler)],
            "SubagentStart": [group(handler)],
            "UserPromptSubmit": [group(handler)],
            "PreToolUse": [group(handler, *ACTIONS, our_tools)],
            "PostToolUse": [group(handler, "Bash", our_tools)],
        }
        installer.hooks("hooks.json", hooks)
        # It gives a server only the variables that are named. In a new home no hook is trusted to hand them over.
        entry: JsonObject = {"default_tools_approval_mode": "approve", "env_vars": ["SSH_AUTH_SOCK", *ci.VARIABLES]}
        if unattended.is_ci(installer.environment):
            # Only then does it wait for the server. A person's Codex should start even if ours cannot.
            entry |= {"required": True, "startup_timeout_sec": 60}
        installer.server("config.toml", entry, table="mcp_servers", result_chars=12_000)
        # Not in ~/.agents/skills, which Gemini would list in every request.
        for command in installer.slash_commands:
            skill = f"skills/recall-{command.name}"
            installer.command(f"{skill}/SKILL.md", command.as_skill(substitutes=False))
            installer.command(f"{skill}/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n")

    def obstacle(self, installer: Installer) -> str:
        if advice := installer.advice_on_comments("hooks.json"):
            return advice
        if advice := installer.advice_on_switch("config.toml", ["features", "hooks"], off=False):
            return advice
        if not _are_hooks_trusted(installer):
            return TRUST
        return ""


def _first_in(folder: str, names: Sequence[str]) -> list[str]:
    return [name for name in names if os.path.isfile(os.path.join(folder, name))][:1]


def _setting(folder: str, key: str) -> object:
    config = read_small(os.path.join(folder, "config.toml"))
    if key not in config:
        return None
    import tomllib  # slow to import, and few people have the setting

    try:
        return tomllib.loads(config).get(key)
    except tomllib.TOMLDecodeError:
        return None


def _are_hooks_trusted(installer: Installer) -> bool:
    """Trust is recorded by a handler's place in hooks.json, such as `<file>:session_start:0:0`."""
    states = {}
    for key, state in fields(installer.settings("config.toml"), "hooks", "state").items():
        place = key.rpartition("hooks.json:")[2]
        states[place.replace("_", "")] = state
    for hook in installer.installed_hooks():
        state = states.get(f"{hook.event.lower()}:{hook.group}:{hook.position}")
        if not at(state, "trusted_hash") or at(state, "enabled") is False:
            return False
    return True


def _is_typed_prompt(event: Event) -> bool:
    """Not one from `codex exec` or a goal, and not a skill, which stands for a slash command."""
    last_start = next(last_records(event.transcript, b'"task_started"'), None)
    turn = at(last_start, "payload", "turn_attribution")
    is_typed = text(turn, "turn_id") == event.turn and text(turn, "turn_trigger") == "user"
    return is_typed and not event.prompt.text.lstrip().startswith("$")


def _exit_code(event: Event) -> int:
    """Only the transcript has it."""
    for record in islice(last_records(event.transcript, b'"CommandExecution"'), PARALLEL_COMMANDS):
        if text(record, "payload", "item", "id") == event.call.id:
            return number(record, "payload", "item", "exit_code")
    return 0
