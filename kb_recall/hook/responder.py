"""Deciding what one event in a registered project calls for."""

import time
from functools import cached_property, partial
from typing import TYPE_CHECKING

from kb_recall import shell
from kb_recall.delivery import cost_guard, failures, guards, inheritance, reasoning, reminders
from kb_recall.delivery.conversation import Context
from kb_recall.delivery.presenter import Presenter
from kb_recall.delivery.selection import Selection
from kb_recall.delivery.triggered_notes import EVENT_CHARS, Delivery
from kb_recall.hook import offers
from kb_recall.hook.last_conversation import LastConversationHere, may_change_branch
from kb_recall.hosts.event import Action, Event, EventKind, Origin
from kb_recall.hosts.protocol import Host
from kb_recall.hosts.reply import SILENCE, Reply, Verdict
from kb_recall.hosts.tool_calls import fingerprint
from kb_recall.index import which_kb
from kb_recall.index.database import Index
from kb_recall.index.records import Entry, MatchKind
from kb_recall.safe_text import clipped, inert, size, wrapped
from kb_recall.store import choices, marks, usage
from kb_recall.store.project import PROJECT_KB

if TYPE_CHECKING:
    from kb_recall.delivery.opening import Opening

MAX_REMARK_CHARS = 500
OUR_COMMANDS = ("/recall", "$recall")
FORK_HAS_NO_CHOICE = "A fork keeps no feature that was chosen before it; /recall:link-feature chooses one again."
READ_AGAIN = "This failed the same way twice. Read the notes above again."


class Responder:
    """Works out one reply. `recall explain` runs it on a context of its own."""

    context: Context

    def __init__(self, index: Index, slug: str, host: Host, event: Event) -> None:
        """Matches a tool call at once, since parallel hooks have to take turns for whatever needs the context."""
        self.index = index
        self.slug = slug
        self.host = host
        self.event = event
        self.project = index.project
        self.setting = index.project.home.setting
        self._started_at = time.monotonic()
        self.covering = self._covering()
        self.matching_guards = self._matching_guards()
        self.last_conversation = LastConversationHere(index, host, event)
        self.opening: Opening | None = None
        self.delivery: Delivery | None = None
        self.guards: list[Entry] = []  # those that stopped the call
        self._unhelpful: list[str] = []
        self._blocked_tokens = 0
        self._has_offered = False
        self._texts: list[str] = []
        self._notices: list[str] = []

    def reply(self, context: Context) -> Reply:
        """Updates `context` as if the reply had been sent."""
        self.context = context
        if self.event.is_start:
            self._on_start()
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
        return Reply(context="\n".join(text for text in self._texts if text), notice="\n".join(self._notices))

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
        selection = Selection(self.index, self.slug)
        call = self.event.call
        if call.action is Action.COMMAND:
            return selection.for_command(call.command, self.event.call_folder)
        return selection.for_files(list(call.paths), self.event.call_folder)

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

    # Openings

    def _on_start(self) -> None:
        origin = self.event.origin
        if origin in (Origin.EMPTIED, Origin.COMPACTING):
            self.context.reset()
            self.context.was_emptied = True
        if self.event.kind not in self.host.silent_events and origin is not Origin.COMPACTING:
            self._open()
        if origin is Origin.FORKED:  # it has its parent's history, the opening included
            self._texts = []
            self.opening = None
            self._has_offered = False
            if self.slug == PROJECT_KB and choices.has_any_been_made(self.project):
                self._tell_of_move(FORK_HAS_NO_CHOICE)

    def _open(self) -> None:
        """Give the branch's KB to a context that has not had it."""
        context = self.context
        is_wanted = self.setting("subagent_opening" if self.event.agent else "opening")
        if self._is_context_here() or not is_wanted:
            return
        if not self.event.is_start:
            self.index.refresh()
            self.slug = which_kb.current_kb(self.index)
        offer = self._offer()
        opened = context.opened_in.get(self.project.name)
        if opened is None or self._has_kb_besides(opened):
            self._give_opening(is_first=opened is None, reserved=size(offer) + 1)
        elif context.project != self.project.name:
            self._tell_of_move(f"This is the project {self.project.name} again.")
        elif context.slug != self.slug:
            self._tell_of_move("The work has changed.")
        self._texts.append(offer)
        context.project = self.project.name
        context.slug = self.slug

    def _has_kb_besides(self, opened: list[str]) -> bool:
        """A branch with no KB of its own may inherit some."""
        if self.slug:
            return self.slug not in (PROJECT_KB, *opened)
        ancestors = inheritance.ancestors(self.index, self.slug)
        return any(slug not in opened and _as_ancestor(slug) not in opened for slug in ancestors)

    def _is_context_here(self) -> bool:
        """Whether the KB that the model last heard of is the one that applies."""
        if self.context.project != self.project.name or self.context.slug != self.slug:
            return False
        return bool(self.slug) or not self._has_kb_besides(self.context.opened_in.get(self.project.name, []))

    def _give_opening(self, is_first: bool, reserved: int) -> None:
        from kb_recall.delivery.opening import SUBAGENT_CHARS, Opening  # once in a conversation
        from kb_recall.hook import unsent

        context = self.context
        is_subagent = bool(self.event.agent)
        wanted = SUBAGENT_CHARS if is_subagent else self.setting("opening_chars")
        budget = min(wanted, self.host.context_cap) - reserved
        recap = self.last_conversation.recap(budget, is_first=is_first, was_emptied=context.was_emptied)
        if recap:
            budget -= size(recap) + 1
        self.opening = Opening(self.index, self.slug, budget, set(context.seen), first=is_first, subagent=is_subagent)
        self._texts += [self.opening.text, recap]
        context.seen += [entry.key for entry in self.opening.delivered]
        context.opened_in.setdefault(self.project.name, []).append(self.slug)
        if not self.slug:
            context.opened_in[self.project.name] += map(_as_ancestor, inheritance.ancestors(self.index, self.slug))
        self._catch_up_with_index()
        self._show_status(self.opening.status_line() + unsent.remark(self.index))

    def _tell_of_move(self, move: str) -> None:
        now = f"Its KB is {self.slug}." if self.slug else "This branch has no KB."
        self._texts.append(wrapped(inert(f"{move} {now}")))
        self._show_status(inert(f"recall: {reasoning.kb_in_use(self.project.name, which_kb.current_work(self.index))}"))

    def _show_status(self, line: str) -> None:
        if self.setting("status_line") and not self.event.agent:
            self._notices.append(line)

    def _offer(self) -> str:
        """To create a KB for a branch that has none."""
        if self.slug not in ("", PROJECT_KB) or self.event.agent or self.event.is_trial:
            return ""
        if not (self.setting("offers") and self.index.complete):
            return ""
        offer = offers.offer_kb(self.index)
        self._has_offered = bool(offer)
        return offer

    def record_offer(self) -> None:
        if self._has_offered:
            offers.record(self.index)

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
        self._open()
        if prompt.is_automatic:
            return
        self.last_conversation.record_prompt(self.slug)
        selection = Selection(self.index, self.slug)
        last_known_row = self._catch_up_with_index()
        if not prompt.text.lstrip().startswith(OUR_COMMANDS):
            selection.for_prompt(prompt.text, self.event.cwd)
        if self.setting("arrivals") and last_known_row < self.context.last_row:
            selection.for_arrivals(last_known_row)
        self._deliver(selection, reminders.after_prompt(self.project, self.context))

    def _catch_up_with_index(self) -> int:
        """Returns the row past which entries were new to this context. From now on, none is."""
        context = self.context
        epoch = self.index.epoch()
        last_row = self.index.entries.last_row()
        last_known_row = context.last_row if context.epoch == epoch else last_row
        context.epoch = epoch if self.index.complete else ""
        context.last_row = last_row
        return last_known_row

    # Tool calls

    def _on_tool(self) -> None:
        if self.event.kind in self.host.silent_events:
            return
        if self._is_opening_due_at_tool():
            self._open()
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

    def _is_opening_due_at_tool(self) -> bool:
        """After a compaction, or when the agent has changed branch or project itself."""
        if self.event.agent:
            return False
        if self.context.slug is None:
            return self.host.opens_at_tools
        return not self._is_context_here()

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
        self.covering.for_error(call.output)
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
        if selection.matches or selection.key_files or self.event.is_trial:
            room = min(EVENT_CHARS, self._room_left()) - size(remark) - 1
            self.delivery = Delivery(selection, self.context, room, repeat=repeat)
            self._texts.append(self.delivery.text)
        refers_to_nothing = repeat and not self._delivered()
        if size(remark) <= self._room_left() and not refers_to_nothing:
            self._texts.append(remark)

    def _room_left(self) -> int:
        return self.host.context_cap - sum(size(text) + 1 for text in self._texts)

    def _delivered(self) -> list[Entry]:
        if self.delivery is None:
            return []
        return [match.entry for match, _ in self.delivery.sent]

    def log(self, reply: Reply) -> None:
        log = partial(usage.log, self.project.home, project=self.project.name, kb=self.slug, on=self.event.kind)
        if self.opening:
            log("opening", ids=_ids(self.opening.delivered), chars=len(self.opening.text))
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


def _as_ancestor(slug: str) -> str:
    """Among the KBs that a context has had: one of which it has had only what is inherited."""
    return f"{slug}/inherited"


def _ids(entries: list[Entry]) -> list[str]:
    return [entry.id for entry in entries if entry.id]
