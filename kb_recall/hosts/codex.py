"""Codex CLI. Its hooks follow Claude Code's, but cannot put a call to the person and do not report failures."""

from __future__ import annotations

from kb_recall.hosts import claude, protocol
from kb_recall.hosts.protocol import Event, Host, ModelReply, Reply, at, number, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from kb_recall.delivery.cost_guard import Usage
    from kb_recall.setup.site import Site

ACTIONS = {"Bash": protocol.COMMAND, "apply_patch": protocol.EDIT}
PARALLEL_COMMANDS = 16
CACHE_SECONDS = 3600  # the provider's choice, and not in the transcript
TRUST = "Start `codex` and trust recall's hooks when it asks, or with /hooks. Until then it skips them."


class Codex(Host):
    title = "Codex"
    programs = ("codex",)
    opening_event = "SessionStart"
    command_prefix = "$recall-"
    steps_left = (TRUST,)  # a changed hook has to be trusted anew
    names_calls = True
    context_cap = 25_000  # in any script, under the limit in tokens that `install` sets

    def read(self, payload: dict[str, Any], name: str, environment: Mapping[str, str]) -> Event | None:
        if event := claude.read_event(payload, name, ACTIONS):
            event.turn, event.is_automatic = text(payload, "turn_id"), bool(event.agent)
            event.is_attended = event.kind == protocol.PROMPT and _is_typed_prompt(event)
            if event.kind == protocol.AFTER_TOOL and event.action == protocol.COMMAND:
                event.take_result(_exit_code(event), text(payload, "tool_response"))
        return event

    def write(self, event: Event, reply: Reply) -> dict[str, Any]:
        return protocol.nested(event, reply)

    def usage(self, event: Event) -> Usage | None:
        from kb_recall.delivery.cost_guard import Usage
        from kb_recall.hosts.transcript import last_records

        for record in last_records(event.transcript, b'"token_count"', b'"compacted"'):
            if record.get("type") == "compacted":
                return None
            if tokens := number(record, "payload", "info", "last_token_usage", "total_tokens"):
                return Usage(tokens, text(record, "timestamp"), CACHE_SECONDS)
        return None

    def last_reply(self, event: Event) -> ModelReply | None:
        """A reply's calls stand together: their outputs are written once it has ended."""
        from kb_recall.hosts.transcript import last_records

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
        return ModelReply(text(calls[-1], "timestamp"), ids)

    def folder(self, environment: Mapping[str, str]) -> str:
        return protocol.settings_folder(environment.get("CODEX_HOME"), ".codex")

    def install(self, site: Site) -> None:
        handler = {"type": "command", "command": site.hook_command(), "timeout": 10, "additionalContextLimit": 20_000}
        ours = f"{claude.OUR_TOOLS}.*"
        hooks = {name: [site.group(handler)] for name in ("SessionStart", "SubagentStart", "UserPromptSubmit")} | {
            "PreToolUse": [site.group(handler, *ACTIONS, ours)],
            "PostToolUse": [site.group(handler, "Bash", ours)],
        }
        site.hooks("hooks.json", hooks)
        site.server("config.toml", {"default_tools_approval_mode": "approve"}, table="mcp_servers", result_chars=12_000)
        # Not in ~/.agents/skills, which Gemini would list in every request.
        for command in site.slash_commands:
            skill = f"skills/recall-{command.name}"
            site.command(f"{skill}/SKILL.md", command.as_skill(substitutes=False))
            site.command(f"{skill}/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n")

    def obstacle(self, site: Site) -> str:
        """Trust is recorded by a handler's place in hooks.json, such as `<file>:session_start:0:0`."""
        trusted = at(site.settings("config.toml"), "hooks", "state")
        states = {
            key.rpartition("hooks.json:")[2].replace("_", ""): state
            for key, state in (trusted.items() if isinstance(trusted, dict) else ())
        }
        ours = [
            states.get(f"{event.lower()}:{group}:{position}") for event, (group, position), _ in site.installed_hooks()
        ]
        is_trusted = all(at(state, "trusted_hash") and at(state, "enabled") is not False for state in ours)
        ignored = site.comments("hooks.json") or site.switch("config.toml", ["features", "hooks"], off=False)
        return ignored or ("" if is_trusted else TRUST)


def _is_typed_prompt(event: Event) -> bool:
    """Not one from `codex exec` or a goal, and not a skill, which stands for a slash command."""
    from kb_recall.hosts.transcript import last_records

    turn = at(next(last_records(event.transcript, b'"task_started"'), None), "payload", "turn_attribution")
    is_typed = text(turn, "turn_id") == event.turn and text(turn, "turn_trigger") == "user"
    return is_typed and not event.prompt.lstrip().startswith("$")


def _exit_code(event: Event) -> int:
    """Only the transcript has it."""
    from kb_recall.hosts.transcript import last_records

    records = last_records(event.transcript, b'"CommandExecution"')
    for _, record in zip(range(PARALLEL_COMMANDS), records, strict=False):
        if text(record, "payload", "item", "id") == event.call:
            return number(record, "payload", "item", "exit_code")
    return 0


HOST = Codex()
