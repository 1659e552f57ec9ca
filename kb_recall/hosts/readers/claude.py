"""Claude Code's transcripts: `projects/<folder>/<id>.jsonl`, and a subagent's in `<id>/subagents/`."""

import os
import re
from collections.abc import Iterator

from kb_recall.hosts.claude import ACTIONS, OUR_PREFIX
from kb_recall.hosts.machine_text import persons_words, without_blocks
from kb_recall.hosts.payload import JsonObject, at, fields, items, text
from kb_recall.hosts.readers import calls
from kb_recall.hosts.readers.reader import TranscriptReader, files_under
from kb_recall.hosts.readers.turns import Scene, Turn, TurnKind
from kb_recall.hosts.tool_calls import read_call

FOLDERS_DOWN = 5  # a workflow's subagents are the deepest
HEAD_BYTES = 1000  # a record's own type, and the call that it answers, are named before anything long
QUEUE = "queue"
SUBAGENT_TOOLS = ("Task", "Agent")
REFUSED = "The user doesn't want to proceed with this tool use."
BEFORE_PLAN = "Implement the following plan:"
AFTER_PLAN = "If you need specific details from before exiting plan mode"
PLAN_FEEDBACK = "User feedback on this plan:"
_WORDS_OF_REFUSAL = re.compile(r"(?:the user said|reason for the rejection):\s*(.*)", re.DOTALL)
_ANSWERS = re.compile(r'"(.*)"', re.DOTALL)
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code \d+\n?")
_PROGRESS = re.compile(rb'\{[^{]*"type":"(?:progress|api-request[\w-]*|file-history-snapshot)"')
_FIRST_RESULT = re.compile(rb'"content":\[\{"tool_use_id":"([\w-]+)"')
_SLASH_COMMAND = re.compile(r"<command-name>(.{1,200}?)</command-name>")
_SHELL_INPUT = re.compile(r"<bash-input>(.*)</bash-input>", re.DOTALL)


class ClaudeReader(TranscriptReader):
    _queued: tuple[str, ...] = ()  # what the person typed while the agent was at work

    @staticmethod
    def transcripts_in(folder: str) -> Iterator[str]:
        return files_under(os.path.join(folder, "projects"), FOLDERS_DOWN, (".jsonl",))

    def is_worth_parsing(self, line: bytes) -> bool:
        """Most of a transcript's bytes are reports of progress, copies of files and thinking."""
        if line.find(b'"content":[{"type":"thinking"', 0, HEAD_BYTES) > 0:
            return b'},{"type":' in line or _has_another_record(line)
        result = _FIRST_RESULT.search(line, 0, HEAD_BYTES)
        is_unwanted_result = result and not self.is_awaited(result[1].decode())
        if is_unwanted_result or _PROGRESS.match(line, 0, HEAD_BYTES):
            return _has_another_record(line)
        return True

    def turns_in(self, record: JsonObject) -> list[Turn]:
        kind = text(record, "type")
        if kind == "queue-operation":
            return self._from_queue(record)
        if kind not in ("user", "assistant", "attachment"):
            return []
        self._enter_scene(record)
        if kind == "attachment":
            return self._from_attachment(record)
        if any(record.get(flag) for flag in ("isMeta", "isCompactSummary", "isApiErrorMessage")):
            return []
        if kind == "assistant":
            return self._from_assistant(record)
        return self._from_user(record)

    def _enter_scene(self, record: JsonObject) -> None:
        agent = ""
        if record.get("isSidechain"):
            agent = text(record, "agentId") or "subagent"
        branch = text(record, "gitBranch")
        self.scene = Scene(
            is_in_our_command=self.scene.is_in_our_command,
            conversation=text(record, "sessionId") or self.scene.conversation,
            agent=agent,
            cwd=text(record, "cwd") or self.scene.cwd,
            branch="" if branch == "HEAD" else branch,
            branch_time=self.set_time(text(record, "timestamp")),
        )

    def _from_queue(self, record: JsonObject) -> list[Turn]:
        """A prompt that is handed to the model in mid-turn is removed from the queue, and has no `user` record."""
        self.set_time(text(record, "timestamp"))
        operation = text(record, "operation")
        if operation == "enqueue":
            if not self._queued:
                self.hold_bookmark(QUEUE)
            self._queued += (text(record, "content"),)
            return []
        if operation == "popAll":
            self._queued = ()
        typed = text(record, "content") or "".join(self._queued[:1])
        self._queued = self._queued[1:]
        if not self._queued:
            self.take_awaited(QUEUE)
        if operation != "remove":
            return []
        return self._queued_prompt(typed)

    def _from_attachment(self, record: JsonObject) -> list[Turn]:
        if text(record, "attachment", "type") != "queued_command":
            return []
        return self._queued_prompt(calls.text_of_blocks(at(record, "attachment", "prompt")))

    def _queued_prompt(self, typed: str) -> list[Turn]:
        return self.prompt(f"{self.scene.conversation}:{typed}", persons_words(typed))

    def _from_assistant(self, record: JsonObject) -> list[Turn]:
        if text(record, "message", "model") == "<synthetic>":
            return []
        content = at(record, "message", "content")
        turns = self.said(TurnKind.REPLY, text(record, "uuid"), calls.text_of_blocks(content))
        for block in items(content):
            if text(block, "type") == "tool_use":
                turns += self._from_call(text(block, "id"), text(block, "name"), fields(block, "input"))
        return turns

    def _from_call(self, call: str, tool: str, arguments: JsonObject) -> list[Turn]:
        if tool == "TodoWrite":
            return self.said(TurnKind.PLAN, call, calls.steps_of_plan(arguments))
        if tool == "TaskCreate":
            return self.said(TurnKind.PLAN, call, f"{text(arguments, 'subject')}\n{text(arguments, 'description')}")
        if tool == "ExitPlanMode":
            self.await_result(call, [self.turn(TurnKind.PLAN, call, text(arguments, "plan"))])
            return self.said(TurnKind.PLAN, call, text(arguments, "plan"))
        if tool == "AskUserQuestion":
            self.await_result(call, [self.turn(TurnKind.PROMPT, call)])
            return []
        if tool in SUBAGENT_TOOLS:
            report = self.turn(TurnKind.REPLY, call)
            self.await_result(call, [report._replace(scene=self.scene._replace(agent=call))])
            return []
        known = read_call(tool, arguments, ACTIONS, OUR_PREFIX)
        turns = calls.turns_of_call(known, self.turn(TurnKind.COMMAND, call))
        if tool == "Read":  # its result is long, and says nothing more
            return turns
        self.await_result(call, turns)
        return []

    def _from_user(self, record: JsonObject) -> list[Turn]:
        content = at(record, "message", "content")
        turns = []
        words = [content] if isinstance(content, str) else []
        for block in items(content):
            if text(block, "type") == "tool_result":
                turns += self._from_result(block, record)
            else:
                words.append(text(block, "text"))
        said = "\n".join(filter(None, map(persons_words, words)))
        if said.startswith(BEFORE_PLAN) and ("planContent" in record or AFTER_PLAN in said):
            return turns + self._from_approved_plan(text(record, "uuid"), said)
        return turns + self._from_prompt(text(record, "uuid"), said)

    def _from_approved_plan(self, key: str, said: str) -> list[Turn]:
        """The host sends the model's plan back in the user's name. Only the approval and any feedback are theirs."""
        rest, _, feedback = said.removeprefix(BEFORE_PLAN).partition(PLAN_FEEDBACK)
        plan = rest.partition(AFTER_PLAN)[0].strip()
        title = plan.partition("\n")[0].lstrip("# ")
        approval = self.prompt(key, f"(Approved the agent's plan) {title}\n{feedback.strip()}", is_typed=False)
        return approval + self.said(TurnKind.PLAN, key, plan)

    def _from_prompt(self, key: str, said: str) -> list[Turn]:
        if typed := _SHELL_INPUT.match(said):
            return self.said(TurnKind.COMMAND, key, typed[1])
        if not said.lstrip().startswith("<command-"):
            return self.prompt(key, said)
        name = _SLASH_COMMAND.search(said)
        arguments = said.partition("<command-args>")[2].partition("</command-args>")[0]
        turns = self.prompt(key, f"{name[1] if name else ''} {arguments}", is_typed=False)
        return turns if arguments.strip() else []

    def _from_result(self, block: object, record: JsonObject) -> list[Turn]:
        call = text(block, "tool_use_id")
        turns = self.take_awaited(call)
        output = calls.text_of_blocks(at(block, "content"))
        has_failed = bool(at(block, "is_error"))
        if has_failed and output.startswith(REFUSED):
            return [self._refusal(call, output)]
        if not turns:
            return []
        first = turns[0]
        if first.kind is TurnKind.PLAN:  # it was given with the call, unless only the result has it
            return [] if first.text else self.said(TurnKind.PLAN, call, text(record, "toolUseResult", "plan"))
        if first.kind is TurnKind.PROMPT:
            answers = _ANSWERS.search(output)
            return [first._replace(text=answers[0])] if answers and not has_failed else []
        if first.kind is TurnKind.REPLY:
            report = calls.text_of_blocks(at(record, "toolUseResult", "content")).strip()
            return [first._replace(text=report)] if report else []
        if exit_code := _EXIT_CODE.match(output):
            output = output[exit_code.end() :]
        return calls.with_outcome(turns, without_blocks(output), has_failed=has_failed)

    def _refusal(self, call: str, output: str) -> Turn:
        found = _WORDS_OF_REFUSAL.search(output)
        words = found[1].strip() if found else ""
        if words.startswith("The user wants to clarify"):  # the host's own words
            words = ""
        return self.turn(TurnKind.REFUSAL, f"{call}:refused", words)._replace(is_typed=True)


def _has_another_record(line: bytes) -> bool:
    return line.rfind(b'{"parentUuid"') > 0
