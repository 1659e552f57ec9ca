"""Codex's transcripts: `sessions/<year>/<month>/<day>/rollout-*.jsonl`. A subagent has a file of its own."""

import os
import re
import shlex
from collections.abc import Iterator

from kb_recall.delivery.conversation import checksum
from kb_recall.hosts.machine_text import persons_words
from kb_recall.hosts.payload import JsonObject, at, fields, items, number, parse_object, text
from kb_recall.hosts.readers import calls
from kb_recall.hosts.readers.reader import TranscriptReader, files_under
from kb_recall.hosts.readers.turns import Turn, TurnKind

SHELL_TOOLS = ("exec_command", "shell", "shell_command", "container.exec")
# Parts of a message that Codex adds. Releases that say who wrote a message need no such list.
_ADDED_PART = re.compile(r"\s*<(?:skill|recall|/?image)\b")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)


class CodexReader(TranscriptReader):
    @staticmethod
    def transcripts_in(folder: str) -> Iterator[str]:
        for name in ("sessions", "archived_sessions"):
            yield from files_under(os.path.join(folder, name), 3, (".jsonl",))

    def turns_in(self, record: JsonObject) -> list[Turn]:
        time = self.set_time(text(record, "timestamp"))
        kind = text(record, "type")
        payload = fields(record, "payload")
        if kind == "session_meta" and not self.scene.conversation:  # a later one is a copy of its parent's
            self._start(payload, time)
        elif kind == "turn_context":
            self.scene = self.scene._replace(cwd=text(payload, "cwd") or self.scene.cwd)
        elif kind == "response_item":
            return self._from_response(payload)
        elif text(payload, "type") == "item_completed":
            return self._from_item(fields(payload, "item"))
        return []

    def _start(self, meta: JsonObject, time: float) -> None:
        thread = text(meta, "id")
        parent = text(meta, "source", "subagent", "thread_spawn", "parent_thread_id")
        is_subagent = bool(at(meta, "source", "subagent"))
        self.scene = self.scene._replace(
            conversation=text(meta, "session_id") or parent or thread,
            agent=thread if is_subagent else "",
            cwd=text(meta, "cwd"),
            branch=text(meta, "git", "branch"),
            branch_time=time,
            commit=text(meta, "git", "commit_hash"),
        )

    def _from_response(self, item: JsonObject) -> list[Turn]:
        kind = text(item, "type")
        if kind == "message":
            return self._from_message(item)
        if kind in ("function_call", "custom_tool_call") and not text(item, "namespace").startswith("mcp__"):
            return self._from_call(item)
        if kind in ("function_call_output", "custom_tool_call_output"):
            return self._from_output(item)
        return []

    def _from_message(self, message: JsonObject) -> list[Turn]:
        role = text(message, "role")
        if role == "assistant":
            said = calls.text_of_blocks(message.get("content"))
            return self.said(TurnKind.REPLY, self._key_of(message, said), said)
        if role != "user":
            return []
        said = _typed_text(message)
        return self.prompt(self._key_of(message, said), said, is_typed=not said.startswith("$"))

    def _key_of(self, message: JsonObject, said: str) -> str:
        """Older releases give a message no id, and its copy a new time."""
        return text(message, "id") or f"{self.scene.cwd}:{len(said)}:{checksum(said)}"

    def _from_call(self, item: JsonObject) -> list[Turn]:
        call = text(item, "call_id")
        tool = text(item, "name")
        arguments = parse_object(text(item, "arguments"))
        if tool == "update_plan":
            return self.said(TurnKind.PLAN, call, f"{text(arguments, 'explanation')}\n{calls.steps_of_plan(arguments)}")
        blank = self.turn(TurnKind.COMMAND, call)
        if tool == "apply_patch":
            self.await_result(call, calls.edits_in_patch(text(item, "input") or text(arguments, "input"), blank))
        elif tool in SHELL_TOOLS:
            command = text(arguments, "cmd") or _command_line(arguments.get("command"))
            self.await_result(call, calls.edits_in_patch(command, blank) or [blank._replace(text=command)])
        return []

    def _from_output(self, item: JsonObject) -> list[Turn]:
        """For releases that write no record of a finished item."""
        turns = self.take_awaited(text(item, "call_id"))
        if not turns:
            return []
        result = calls.text_of_blocks(item.get("output"))
        if structured := parse_object(result):
            has_failed = number(structured, "metadata", "exit_code") != 0
            return calls.with_outcome(turns, text(structured, "output"), has_failed=has_failed)
        heading, _, output = result.partition("Output:\n")
        if exit_code := _EXIT_CODE.search(heading):
            return calls.with_outcome(turns, output, has_failed=int(exit_code[1]) != 0)
        if result.startswith("Success."):
            return turns
        return []  # it was refused, or is still running

    def _from_item(self, item: JsonObject) -> list[Turn]:
        """In code mode, this is all that is written of a command or an edit."""
        kind = text(item, "type")
        call = text(item, "id")
        if kind == "Plan":
            return self.said(TurnKind.PLAN, call, text(item, "text"))
        if kind not in ("CommandExecution", "FileChange"):
            return []
        self.take_awaited(call)
        status = text(item, "status")
        if status == "declined":
            return [self.turn(TurnKind.REFUSAL, call)._replace(is_typed=True)]
        blank = self.turn(TurnKind.COMMAND, call)
        if kind == "FileChange":
            turns = [_edit(path, change, blank) for path, change in fields(item, "changes").items()]
        else:
            turns = [blank._replace(text=_command_line(item.get("command")))]
        has_failed = status == "failed" or number(item, "exit_code") != 0
        return calls.with_outcome(turns, text(item, "aggregated_output"), has_failed=has_failed)


def _typed_text(message: JsonObject) -> str:
    kinds = items(message, "internal_chat_message_metadata_passthrough", "content_item_kinds")
    if kinds and not any(str(kind).startswith(("user.", "unknown")) for kind in kinds):
        return ""
    parts = [text(block, "text") for block in items(message, "content")]
    return "\n".join(filter(None, (persons_words(part) for part in parts if not _ADDED_PART.match(part))))


def _command_line(command: object) -> str:
    """As it was written, without the shell that ran it."""
    if isinstance(command, str):
        return command
    words = [str(word) for word in items(command)]
    if len(words) >= 3 and words[-2] in ("-c", "-lc", "-Command"):
        return words[-1]
    return shlex.join(words)


def _edit(path: str, change: object, blank: Turn) -> Turn:
    edit = calls.edit_in_diff(text(change, "move_path") or path, text(change, "unified_diff"), blank)
    if text(change, "type") == "add":
        return edit._replace(added=text(change, "content"))
    return edit
