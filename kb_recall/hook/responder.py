"""Deciding what one event in a registered project calls for."""

import time
from functools import cached_property, partial
from typing import TYPE_CHECKING

from kb_recall import shell
from kb_recall.delivery import cost_guard, failures, guards, reminders
from kb_recall.delivery.conversation import Context
from kb_recall.delivery.presenter import Presenter
from kb_recall.delivery.selection import Selection
from kb_recall.delivery.triggered_notes import EVENT_CHARS, Delivery
from kb_recall.hook.last_conversation import may_change_branch
from kb_recall.hook.opener import Opener, catch_up_with_index
from kb_recall.hosts.event import Action, Event, EventKind
from kb_recall.hosts.protocol import Host
from kb_recall.hosts.reply import SILENCE, Reply, Verdict
from kb_recall.hosts.tool_calls import fingerprint
from kb_recall.index.database import Index
from kb_recall.index.records import Entry, MatchKind
from kb_recall.safe_text import clipped, size, wrapped
from kb_recall.store import marks, usage

if TYPE_CHECKING:
    from kb_recall.delivery.focus import Focus

MAX_REMARK_CHARS = 500
OUR_COMMANDS = ("/recall", "$recall")
READ_AGAIN = "This failed the same way twice. Read the notes above again."


class Responder:
    """Works out one reply. `recall explain` runs it on a context of its own."""

    context: Context

    def __init__(self, index: Index, slug: str, host: Host, event: Event) -> None:
        """Matches a tool call at once, since parallel hooks have to take turns for whatever needs the context."""
        self.index = index
        self.opener = Opener(index, slug, host, event)
        self.host = host
        self.event = event
        self.project = index.project
        self.setting = index.project.home.setting
        self._started_at = time.monotonic()
        self.covering = self._covering()
        self.matching_guards = self._matching_guards()
        self.last_conversation = self.opener.last_conversation
        self.delivery: Delivery | None = None
        self.guards: list[Entry] = []  # those that stopped the call
        self._unhelpful: list[str] = []
        self._blocked_tokens = 0
        self._texts: list[str] = []
        self._notices: list[str] = []

    @property
    def slug(self) -> str:
        return self.opener.slug

    def reply(self, context: Context) -> Reply:
        """Updates `context` as if the reply had been sent."""
        self.context = context
        self.opener.context = context
        if self.event.is_start:
            self.opener.on_start()
        elif self.event.kind is EventKind.PROMPT:
            self._notice_compaction()
            context.lift_guards(list(context.denied))
            if reason := self._check_cost():
                return Reply(Verdict.BLOCK, reason)
            self._on_prompt()
        elif self.event.kind is EventKind.FAILURE:
            self._on_failure()
        else:
            denial = self.guard(context)
            if denial.verdict is Verdict.DENY:
                return denial
            self._on_tool()
        texts = [text for text in (*self.opener.texts, *self._texts) if text]
        return Reply(context="\n".join(texts), notice="\n".join([*self._notices, *self.opener.notices]))

    # Guards

    def guard(self, context: Context) -> Reply:
        """A denial if the call matches a guard that the model has not read, and otherwise silence."""
        if not self.matching_guards:
            return SILENCE
        unread = guards.unread(self.matching_guards, context, self._attempt)
        if not unread:
            return SILENCE
        denial = self.denial(unread)
        denial.record(context, self._attempt)
        self.guards = denial.guards
        return Reply(Verdict.DENY, denial.text)

    def denial(self, stopping: list[Entry]) -> guards.Denial:
        return guards.Denial(Presenter(self.index), stopping)

    @cached_property
    def _attempt(self) -> guards.Attempt:
        event = self.event
        find_last_reply = partial(self.host.last_reply, event, self._started_at)
        return guards.Attempt(event.call.id, event.turn, fingerprint(event), find_last_reply)

    def _covering(self) -> Selection:
        """The notes that this tool call triggers."""
        selection = Selection(self.index, self.slug, self.opener.held_back)
        call = self.event.call
        if call.action is Action.COMMAND:
            return selection.for_command(call.command, self.event.call_folder)
        return selection.for_files(list(call.paths), self.event.call_folder)

    def find_focus(self) -> "Focus":
        from kb_recall.hook import focusing  # most events have no note to send

        return focusing.focus_of(self.event, self.project.root)

    def _matching_guards(self) -> list[Entry]:
        if not (self.event.is_about_to_change and self.setting("guards")):
            return []
        by_key = {}
        for match in self.covering.matches:
            if match.entry.flags.guard and match.is_direct and match.kind != MatchKind.MENTION:
                by_key[match.entry.key] = match.entry
        if not by_key:
            return []
        muted = marks.read(self.project.home, "muted")
        return [guard for guard in by_key.values() if guard.id not in muted]

    # Prompts

    def _notice_compaction(self) -> None:
        compaction = self.event.prompt.compaction
        if compaction and compaction != self.context.compaction:
            self.context.reset()
            self.context.compaction = compaction

    def _check_cost(self) -> str:
        """Returns the reason to block the prompt, if there is one. A warning goes with the notices."""
        prompt = self.event.prompt
        if prompt.is_automatic or not self.event.transcript:
            return ""
        use = self.host.token_use(self.event)
        if use is None:
            return ""
        home = self.project.home
        if prompt.is_attended and (reason := cost_guard.reason_to_block(home, self.context, use, prompt.text)):
            self._blocked_tokens = use.tokens
            return reason
        if warning := cost_guard.warning(home, self.context, use):
            self._notices.append(warning)
        return ""

    def _on_prompt(self) -> None:
        prompt = self.event.prompt
        if EventKind.PROMPT in self.host.silent_events:
            return
        self.opener.open()
        if prompt.is_automatic:
            return
        self.last_conversation.record_prompt(self.slug)
        selection = Selection(self.index, self.slug, self.opener.held_back)
        last_known_row = catch_up_with_index(self.context, self.index)
        if not prompt.text.lstrip().startswith(OUR_COMMANDS):
            selection.for_prompt(prompt.text, self.event.cwd)
        if self.setting("arrivals") and last_known_row < self.context.last_row:
            selection.for_arrivals(last_known_row)
        self._deliver(selection, reminders.after_prompt(self.project, self.context))

    # Tool calls

    def _on_tool(self) -> None:
        if self.event.kind in self.host.silent_events:
            return
        if self.opener.is_due_at_tool():
            self.opener.open()
            self.last_conversation.record_move(self.slug)
        elif self.event.kind is EventKind.AFTER_TOOL and may_change_branch(self.event.call.command):
            self.last_conversation.record_move(self.slug)  # between two branches that have no KB, no opening is due
        if self.event.call.action is Action.COMMAND:
            self._cover_diff()
        self._deliver(self.covering, self._reminders_at_tool())
        if self.event.kind is EventKind.BEFORE_TOOL:
            self.context.unread = [entry.id for entry in self._delivered()]

    def _cover_diff(self) -> None:
        """This comes after the guards have had their say, since reading a diff changes nothing."""
        from kb_recall.shell import diff_commands

        seeming = diff_commands.seemingly_in(self.event.call.command)
        has_more_than_own_work = not all(command.is_of_uncommitted_work for command in seeming)
        if seeming and (self.event.call.output or has_more_than_own_work):
            from kb_recall.hook import diffs  # it runs git

            diffs.add_notes(self.covering, self.host, self.event)

    def _reminders_at_tool(self) -> list[str]:
        event = self.event
        if event.agent:
            return []
        if due := reminders.after_tool_call(self.project, self.context, event.kind):
            return due
        if event.kind is EventKind.AFTER_TOOL and "commit" in event.call.command:
            return reminders.after_command(self.project, self.context, shell.commands(event.call.command))
        return []

    def _on_failure(self) -> None:
        call = self.event.call
        self._unhelpful = failures.unhelpful(self.covering, self.context)
        if EventKind.FAILURE in self.host.silent_events:
            return
        if call.action is Action.READ or not self.setting("match_failures"):
            self._deliver(self.covering, [])
            return
        self.covering.for_error(call.output, call.command, self.event.call_folder)
        if failures.count(self.context, call.command or " ".join(call.paths), call.output) == 2:
            self._on_second_failure()
        else:
            self._deliver(self.covering, [])

    def _on_second_failure(self) -> None:
        """Repeat the notes that cover the action, or else invite one."""
        call = self.event.call
        covers = [match for match in self.covering.matches if match.kind != MatchKind.MENTION]
        if covers:
            self.covering.matches = covers
            self._deliver(self.covering, [READ_AGAIN], repeat=True)
            return
        path = self.project.relative(call.paths[0], self.event.cwd) if call.paths else ""
        suggestion = failures.suggestion(self.context, call.command, path)
        self._deliver(self.covering, [suggestion] if suggestion else [])

    # What goes out

    def _deliver(self, selection: Selection, remarks: list[str], *, repeat: bool = False) -> None:
        remark = ""
        if remarks:
            remark = wrapped(clipped("\n".join(remarks), MAX_REMARK_CHARS))
        if selection.matches or selection.hints or selection.key_files or self.event.is_trial:
            room = min(EVENT_CHARS, self._room_left()) - size(remark) - 1
            self.delivery = Delivery(selection, self.context, room, self.find_focus, repeat=repeat)
            self._texts.append(self.delivery.text)
        refers_to_nothing = repeat and not self._delivered()
        if size(remark) <= self._room_left() and not refers_to_nothing:
            self._texts.append(remark)

    def _room_left(self) -> int:
        return self.host.context_cap - sum(size(text) + 1 for text in (*self.opener.texts, *self._texts))

    def _delivered(self) -> list[Entry]:
        if self.delivery is None:
            return []
        return [match.entry for match, _ in self.delivery.sent]

    def log(self, reply: Reply) -> None:
        log = partial(usage.log, self.project.home, project=self.project.name, kb=self.slug, on=self.event.kind)
        if opening := self.opener.opening:
            log("opening", ids=_ids(opening.delivered), chars=len(opening.text))
        if self.delivery and self.delivery.text:
            log("delivery", ids=_ids(self._delivered()), chars=len(self.delivery.text))
        if self.guards:
            log("guard", ids=_ids(self.guards), chars=len(reply.reason))
        if self._unhelpful:
            log("failure", ids=self._unhelpful)
        if self._blocked_tokens:
            log("block", tokens=self._blocked_tokens)
        if not (reply.context or reply.verdict):
            usage.count_silence(self.project)


def _ids(entries: list[Entry]) -> list[str]:
    return [entry.id for entry in entries if entry.id]
