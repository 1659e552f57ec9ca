"""Copilot CLI's transcripts: `session-state/<id>/events.jsonl`, which holds the subagents' events too."""

import os
from collections.abc import Iterator

from kb_recall.hosts.copilot import ACTIONS, OUR_PREFIX, OUR_SKILL, Copilot
from kb_recall.hosts.machine_text import persons_words
from kb_recall.hosts.payload import JsonObject, at, fields, text
from kb_recall.hosts.readers import calls
from kb_recall.hosts.readers.reader import TranscriptReader, names_in
from kb_recall.hosts.readers.turns import Turn, TurnKind
from kb_recall.hosts.tool_calls import read_call, split_exit_code


class CopilotReader(TranscriptReader):
    @staticmethod
    def transcripts_in(folder: str) -> Iterator[str]:
        sessions = os.path.join(folder, "session-state")
        paths = (os.path.join(sessions, name, "events.jsonl") for name in names_in(sessions))
        return filter(os.path.isfile, paths)

    def turns_in(self, record: JsonObject) -> list[Turn]:
        time = self.set_time(text(record, "timestamp"))
        kind = text(record, "type")
        key = text(record, "id")
        data = fields(record, "data")
        self.scene = self.scene._replace(agent=text(record, "agentId") or text(data, "parentToolCallId"))
        if kind == "session.start":
            self.scene = self.scene._replace(conversation=text(data, "sessionId"))
        if kind in ("session.start", "session.resume", "session.context_changed"):
            self._move(fields(data, "context") or data, time)
        elif kind == "user.message":
            return self._from_user(key, data)
        elif kind == "assistant.message":
            return self.said(TurnKind.REPLY, key, text(data, "content"))
        elif kind == "tool.execution_start":
            return self._from_call(data)
        elif kind == "tool.execution_complete":
            return self._from_result(data)
        return []

    def _move(self, context: JsonObject, time: float) -> None:
        if cwd := text(context, "cwd"):
            branch = text(context, "branch")
            commit = text(context, "headCommit")
            self.scene = self.scene._replace(cwd=cwd, branch=branch, branch_time=time, commit=commit)

    def _from_user(self, key: str, message: JsonObject) -> list[Turn]:
        said = persons_words(text(message, "content"))
        if said.startswith(OUR_SKILL):
            said = Copilot.command_prefix + said.removeprefix(OUR_SKILL)
        elif text(message, "source").startswith(("skill", "system")):
            return []
        return self.prompt(key, said, is_typed=not said.startswith("/"))

    def _from_call(self, start: JsonObject) -> list[Turn]:
        call = text(start, "toolCallId")
        tool = text(start, "toolName")
        if tool == "update_todo":
            return self.said(TurnKind.PLAN, call, text(start, "arguments", "todos"))
        if tool in ("exit_plan_mode", "task_complete"):
            kind = TurnKind.PLAN if tool == "exit_plan_mode" else TurnKind.REPLY
            return self.said(kind, call, text(start, "arguments", "summary"))
        known = read_call(tool, start.get("arguments"), ACTIONS, OUR_PREFIX)
        self.await_result(call, calls.turns_of_call(known, self.turn(TurnKind.COMMAND, call)))
        return []

    def _from_result(self, result: JsonObject) -> list[Turn]:
        call = text(result, "toolCallId")
        turns = self.take_awaited(call)
        if text(result, "error", "code") == "rejected":
            words = text(result, "error", "message").partition("feedback: ")[2]
            return [self.turn(TurnKind.REFUSAL, call, words)._replace(is_typed=True)]
        if not turns or turns[0].kind is not TurnKind.COMMAND:
            return calls.with_outcome(turns, "", has_failed=at(result, "success") is False)
        exit_code, output = split_exit_code(text(result, "result", "content"), " with exit code ")
        return calls.with_outcome(turns, output, has_failed=exit_code != 0 or at(result, "success") is False)
