"""The events that Claude Code would have sent to our hooks, made from a conversation's transcript."""

import json
import re
from fnmatch import fnmatchcase
from pathlib import Path
from statistics import median_low

from kb_recall.hosts.claude import hook_table
from kb_recall.hosts.payload import at, fields, items, text
from kb_recall.hosts.readers.calls import text_of_blocks
from kb_recall.hosts.readers.claude import REFUSED
from kb_recall.hosts.readers.reader import TranscriptReader

HOOKS = hook_table("")
NOT_SUBMITTED = ("<local-command-", "<command-", "<bash-", "[Request interrupted")
NEVER_RAN = ("<tool_use_error>", REFUSED)
NUMBERED_LINE = re.compile(r"^ *(\d+)[→\t](.*)$", re.MULTILINE)
TELLING_LINE_CHARS = 20


class Recording:
    """`recorded_in` is where the conversation was held, and `checkout` where it is replayed."""

    def __init__(self, transcript, recorded_in, checkout):
        self.transcript = transcript
        self.recorded_in = str(recorded_in)
        self.checkout = checkout
        self._records = list(self._with_subagents())
        self._results = {text(block, "tool_use_id"): block for block in self._blocks("tool_result")}
        self._calls = {text(block, "id"): block for block in self._blocks("tool_use")}

    def _with_subagents(self):
        """Each record with the id of its subagent. Older versions keep those among the parent's reports of progress."""
        own_files = sorted(self.transcript.with_suffix("").glob("subagents/*.jsonl"))
        for path in [self.transcript, *own_files]:
            for record in TranscriptReader(str(path)).records():
                if text(record, "data", "type") != "agent_progress":
                    yield record, text(record, "agentId") if record.get("isSidechain") else ""
                elif not own_files:
                    yield (
                        fields(record, "data", "message") | {"cwd": record.get("cwd")},
                        text(record, "data", "agentId"),
                    )

    def _blocks(self, kind):
        blocks = (block for record, _ in self._records for block in items(record, "message", "content"))
        return [block for block in blocks if text(block, "type") == kind]

    def payloads(self):
        """Only those that the hooks which setup installs would get."""
        common = {"session_id": self.transcript.stem, "cwd": str(self.checkout)}
        yield common | {"hook_event_name": "SessionStart", "source": "startup"}
        agents = {""}
        for record, agent in self._records:
            own = common | ({"agent_id": agent} if agent else {})
            if agent not in agents:
                agents.add(agent)
                yield own | {"hook_event_name": "SubagentStart"}
            for event in filter(is_hooked, self._events_in(record, agent)):
                moved = self._moved_to_checkout(event | {"cwd": text(record, "cwd") or self.recorded_in})
                yield own | self._with_todays_lines(moved)

    def _events_in(self, record, agent):
        if record.get("subtype") == "compact_boundary":
            yield {"hook_event_name": "SessionStart", "source": "compact"}
        if not agent and (prompt := _prompt_in(record)):
            yield {"hook_event_name": "UserPromptSubmit", "prompt": prompt}
        for block in items(record, "message", "content"):
            if text(block, "type") == "tool_use":
                yield _about(block) | {"hook_event_name": "PreToolUse"}
            elif call := self._calls.get(text(block, "tool_use_id")):
                output = text_of_blocks(at(block, "content"))
                if not at(block, "is_error"):
                    yield _about(call) | {"hook_event_name": "PostToolUse", "tool_response": {"stdout": output}}
                elif not output.startswith(NEVER_RAN):
                    yield _about(call) | {"hook_event_name": "PostToolUseFailure", "error": output}

    def _moved_to_checkout(self, event):
        """A worktree that is gone is stood for by the checkout too."""
        worktree = re.match(r".*/\.(?:claude/)?worktrees/[^/]+", event["cwd"])
        as_json = json.dumps(event)
        for folder in [*([worktree[0]] if worktree else []), self.recorded_in]:
            as_json = as_json.replace(folder, str(self.checkout))
        moved = json.loads(as_json)
        if not Path(moved["cwd"]).is_dir():
            moved["cwd"] = str(self.checkout)
        return moved

    def _with_todays_lines(self, event):
        """Code has moved since, so a read's offset is shifted to where the lines that it gave stand in the checkout."""
        arguments = fields(event, "tool_input")
        file = Path(text(arguments, "file_path"))
        if event.get("tool_name") != "Read" or not isinstance(arguments.get("offset"), int) or not file.is_file():
            return event
        places = {}
        for number, line in enumerate(file.read_text(errors="replace").split("\n"), 1):
            places.setdefault(line, []).append(number)
        given = NUMBERED_LINE.findall(text_of_blocks(at(self._results.get(event["tool_use_id"]), "content")))
        shifts = [
            places[line][0] - int(number)
            for number, line in given
            if len(line) > TELLING_LINE_CHARS and len(places.get(line, ())) == 1
        ]
        offset = max(arguments["offset"] + median_low(shifts or [0]), 1)
        return event | {"tool_input": arguments | {"offset": offset}}


def _prompt_in(record):
    if record.get("type") != "user" or record.get("isMeta") or record.get("isCompactSummary"):
        return ""
    said = text_of_blocks(at(record, "message", "content"))
    return "" if said.lstrip().startswith(NOT_SUBMITTED) else said


def _about(call):
    return {"tool_name": text(call, "name"), "tool_input": fields(call, "input"), "tool_use_id": text(call, "id")}


def is_hooked(event):
    """Whether one of the installed hooks has a matcher and a condition that fit."""
    tool = event.get("tool_name", "")
    commands = [each.strip() for each in re.split(r"&&|[;|\n]", text(event, "tool_input", "command"))]
    for group in HOOKS[event["hook_event_name"]]:
        if tool and not re.fullmatch(group.get("matcher", ".*"), tool):
            continue
        for handler in group["hooks"]:
            if "if" not in handler or any(fnmatchcase(f"{tool}({each})", handler["if"]) for each in commands):
                return True
    return False
