"""Gemini CLI's transcripts: `tmp/<project>/chats/session-*.jsonl`, and a subagent's in `chats/<parent's id>/`.

A message is written again each time that it changes. Older releases keep one JSON document, in a `.json` file.
"""

import os
import re
from collections.abc import Iterator

from kb_recall.hosts.gemini import ACTIONS, OUR_PREFIX
from kb_recall.hosts.machine_text import persons_words, without_blocks
from kb_recall.hosts.payload import JsonObject, at, fields, items, parse_object, text
from kb_recall.hosts.readers import calls
from kb_recall.hosts.readers.reader import MAX_RECORD_BYTES, TranscriptReader, files_under, names_in
from kb_recall.hosts.readers.turns import Turn, TurnKind
from kb_recall.hosts.tool_calls import read_call, split_exit_code
from kb_recall.store.home import read_small

MAX_DOCUMENT_BYTES = 2 * MAX_RECORD_BYTES
REFERENCED_FILES = "--- Content from referenced files ---"
_AROUND_OUTPUT = re.compile(r"^(?:</?untrusted_context>|Process Group PGID: .*)$", re.MULTILINE)


class GeminiReader(TranscriptReader):
    @staticmethod
    def transcripts_in(folder: str) -> Iterator[str]:
        projects = os.path.join(folder, "tmp")
        for name in names_in(projects):
            yield from files_under(os.path.join(projects, name, "chats"), 1, (".jsonl", ".json"))

    def records(self) -> Iterator[JsonObject]:
        if self.path.endswith(".jsonl"):
            yield from super().records()
        elif os.path.getsize(self.path) <= MAX_DOCUMENT_BYTES:
            yield parse_object(read_small(self.path))

    def turns_in(self, record: JsonObject) -> list[Turn]:
        if "sessionId" in record:
            self._start(record)
        messages = [record, *items(record, "messages"), *items(record, "$set", "messages")]
        return [turn for message in messages for turn in self._from_message(fields(message))]

    def _start(self, header: JsonObject) -> None:
        """The transcript names no folder. A file beside `chats` does; older releases give only the folder's hash."""
        own_id = text(header, "sessionId")
        folder = os.path.dirname(self.path)
        if os.path.basename(folder) == "chats":
            self.scene = self.scene._replace(conversation=own_id)
        else:
            self.scene = self.scene._replace(conversation=os.path.basename(folder), agent=own_id)
            folder = os.path.dirname(folder)
        root = read_small(os.path.join(os.path.dirname(folder), ".project_root"))
        self.scene = self.scene._replace(cwd=root, cwd_hash=text(header, "projectHash"))

    def _from_message(self, message: JsonObject) -> list[Turn]:
        kind = text(message, "type")
        if kind not in ("user", "gemini"):
            return []
        self.set_time(text(message, "timestamp"))
        key = text(message, "id")
        if kind == "user":
            said = _typed_text(message.get("displayContent") or message.get("content"))
            return self.prompt(key, said, is_typed=not said.startswith("/"))
        turns = self.said(TurnKind.REPLY, key, _spoken_text(message.get("content")))
        for call in items(message, "toolCalls"):
            turns += self._from_call(fields(call))
        return turns

    def _from_call(self, call: JsonObject) -> list[Turn]:
        key = text(call, "id")
        tool = text(call, "name")
        status = text(call, "status")
        arguments = fields(call, "args")
        if status == "cancelled":
            return [self.turn(TurnKind.REFUSAL, key)._replace(is_typed=True)]
        if status not in ("success", "error"):
            return []
        if tool == "write_todos":
            return self.said(TurnKind.PLAN, key, calls.steps_of_plan(arguments))
        if tool == "complete_task":
            return self.said(TurnKind.REPLY, key, text(arguments, "result") or text(arguments, "result", "response"))
        turns = calls.turns_of_call(read_call(tool, arguments, ACTIONS, OUR_PREFIX), self.turn(TurnKind.COMMAND, key))
        responses = [text(part, "functionResponse", "response", "output") for part in items(call, "result")]
        exit_code, report = 0, ""
        if tool == "run_shell_command":
            exit_code, report = split_exit_code(without_blocks("\n".join(responses)), "Exit Code: ")
        output = _AROUND_OUTPUT.sub("", report.partition("Output: ")[2]).removeprefix("(empty)").strip()
        return calls.with_outcome(turns, output, has_failed=status == "error" or exit_code != 0)


def _typed_text(content: object) -> str:
    parts = [content] if isinstance(content, str) else [text(part, "text") for part in items(content)]
    said = "\n".join(filter(None, map(persons_words, parts)))
    return said.partition(REFERENCED_FILES)[0].strip()


def _spoken_text(content: object) -> str:
    if isinstance(content, str):
        return content
    return calls.text_of_blocks([part for part in items(content) if not at(part, "thought")])
