"""Deciding what one event in a registered project calls for."""

from __future__ import annotations

from kb_recall import shell
from kb_recall.delivery import reminders
from kb_recall.delivery.conversation import Context
from kb_recall.delivery.selection import Selection
from kb_recall.hosts import protocol
from kb_recall.hosts.protocol import Event, Host, Reply
from kb_recall.index import which_kb
from kb_recall.index.database import Index
from kb_recall.index.records import MatchKind
from kb_recall.safe_text import clipped, inert, size, wrapped
from kb_recall.store import marks, usage
from kb_recall.store.project import PROJECT_KB

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kb_recall.delivery.guards import Denial
    from kb_recall.delivery.opening import Opening
    from kb_recall.delivery.triggered_notes import Delivery
    from kb_recall.index.records import Entry

STARTS = (protocol.START, protocol.SUBAGENT)


class Responder:
    """Works out one reply. `recall explain` runs it on a context of its own."""

    context: Context

    def __init__(self, index: Index, kb: str, host: Host, event: Event) -> None:
        """Matches a tool call at once, since parallel hooks have to take turns for whatever needs the context."""
        self.index = index
        self.kb = kb
        self.host = host
        self.event = event
        self.project = index.project
        self.setting = index.project.home.setting
        self.covering = self._covering()
        self.matching_guards = self._matching_guards()
        self.opening: Opening | None = None
        self.delivery: Delivery | None = None
        self.guards: list[Entry] = []  # those that stopped the call
        self.unhelpful: list[str] = []
        self.blocked_tokens = 0
        self._has_offered = False
        self._texts: list[str] = []
        self._notices: list[str] = []

    def reply(self, context: Context) -> Reply:
        """Updates `context` as if the reply had been sent."""
        self.context = context
        kind = self.event.kind
        if self.event.compaction not in ("", context.compaction):
            context.reset()
            context.compaction = self.event.compaction
        if kind in STARTS:
            self._start()
        elif kind == protocol.PROMPT:
            context.lift_guards(list(context.denied))
            if block := self._cost_guard():
                return Reply(block=block)
            self._prompt()
        elif kind == protocol.FAILURE:
            self._failure()
        elif (stop := self.guard(context)).deny:
            return stop
        else:
            self._tool()
        return Reply(context="\n".join(text for text in self._texts if text), notice="\n".join(self._notices))

    def guard(self, context: Context) -> Reply:
        """A denial if the call matches a guard that the model has not read, and otherwise silence."""
        if not self.matching_guards:
            return Reply()
        from kb_recall.delivery import guards

        unread = guards.unread(self.matching_guards, context, self.host, self.event)
        if not unread:
            return Reply()
        denial = self.denial(unread)
        denial.record(context, self.event)
        self.guards = denial.guards
        return Reply(deny=denial.text)

    def denial(self, guards: list[Entry]) -> Denial:
        from kb_recall.delivery.guards import Denial
        from kb_recall.delivery.presenter import Presenter

        return Denial(Presenter(self.index), guards)

    def _start(self) -> None:
        if self.event.origin in (protocol.EMPTIED, protocol.COMPACTING):
            self.context.reset()
        if self.event.kind not in self.host.silent_events and self.event.origin != protocol.COMPACTING:
            self._open()
        if self.event.origin == protocol.FORKED:  # it has its parent's history, the opening included
            self._texts = []
            self.opening = None
            self._has_offered = False

    def _open(self) -> None:
        """Give the branch's KB to a context that has not had it."""
        context, is_subagent = self.context, bool(self.event.agent)
        if context.kb == self.kb or not self.setting("subagent_opening" if is_subagent else "opening"):
            return
        if self.event.kind not in STARTS:
            self.index.refresh()
            self.kb = which_kb.current_kb(self.index)
        offer = "" if self.kb or is_subagent or self.event.is_trial else self._offer()
        is_first, before = context.kb is None, context.kb
        if is_first or (self.kb and self.kb not in (*context.opened, PROJECT_KB)):
            self._give_opening(is_first, reserved=size(offer) + 1)
        elif before != self.kb:
            now = f"This branch's KB is {self.kb}." if self.kb else "This branch has no KB."
            self._texts.append(wrapped(inert(f"The branch has changed. {now}")))
        self._texts.append(offer)
        context.kb = self.kb

    def _give_opening(self, is_first: bool, reserved: int) -> None:
        from kb_recall.delivery.opening import SUBAGENT_CHARS, Opening

        context, is_subagent = self.context, bool(self.event.agent)
        budget = min(SUBAGENT_CHARS if is_subagent else self.setting("opening_chars"), self.host.context_cap) - reserved
        self.opening = Opening(self.index, self.kb, budget, set(context.seen), first=is_first, subagent=is_subagent)
        self._texts.append(self.opening.text)
        context.seen += [entry.key for entry in self.opening.delivered]
        context.opened.append(self.kb)
        self._arrivals_since()
        if self.setting("status_line") and not is_subagent:
            self._notices.append(self.opening.status_line())

    def _offer(self) -> str:
        if not (self.setting("offers") and self.index.complete):
            return ""
        from kb_recall.hook import upkeep

        offer = upkeep.offer_kb(self.index)
        self._has_offered = bool(offer)
        return offer

    def record_offer(self) -> None:
        if self._has_offered:
            from kb_recall.hook import upkeep

            upkeep.record_offer(self.project)

    def _arrivals_since(self) -> int:
        """The row past which entries are new to this context."""
        context, epoch, last_row = self.context, self.index.epoch(), self.index.entries.last_row()
        since = context.last_row if context.epoch == epoch else last_row
        context.epoch, context.last_row = epoch if self.index.complete else "", last_row
        return since

    def _cost_guard(self) -> str:
        spent = self.host.usage(self.event) if self.event.transcript and not self.event.is_automatic else None
        if not spent:
            return ""
        from kb_recall.delivery import cost_guard

        block, warning = cost_guard.check(
            self.project.home, self.context, spent, self.event.prompt, may_block=self.event.is_attended
        )
        self.blocked_tokens = spent.tokens if block else 0
        self._notices += filter(None, [warning])
        return block

    def _prompt(self) -> None:
        if protocol.PROMPT in self.host.silent_events:
            return
        self._open()
        if self.event.is_automatic:
            return
        selection, since = Selection(self.index, self.kb), self._arrivals_since()
        if not self.event.prompt.lstrip().startswith(("/recall", "$recall")):
            selection.for_prompt(self.event.prompt, self.event.cwd)
        if self.setting("arrivals") and since < self.context.last_row:
            selection.for_arrivals(since)
        self._deliver(selection, reminders.after_prompt(self.project, self.context))

    def _covering(self) -> Selection:
        """The notes that this tool call triggers."""
        selection, event = Selection(self.index, self.kb), self.event
        if event.action == protocol.COMMAND:
            return selection.for_command(event.command, event.call_folder)
        return selection.for_files(event.paths, event.call_folder)

    def _matching_guards(self) -> list[Entry]:
        if not (self.event.is_about_to_change and self.setting("guards")):
            return []
        guards = {
            match.entry.key: match.entry
            for match in self.covering.matches
            if match.entry.flags.guard and match.is_direct and match.kind != MatchKind.MENTION
        }
        if not guards:
            return []
        muted = marks.read(self.project.home, "muted")
        return [guard for guard in guards.values() if guard.id not in muted]

    def _tool(self) -> None:
        event = self.event
        if event.kind in self.host.silent_events:
            return
        is_unopened = self.context.kb is None and self.host.opens_at_tools
        if (is_unopened or self.context.kb not in (None, self.kb)) and not event.agent:
            self._open()  # after a compaction, or the agent has switched branches itself
        nudges = [] if event.agent else reminders.after_tool_call(self.project, self.context, event.kind)
        if event.kind == protocol.AFTER_TOOL and "commit" in event.command and not event.agent:
            nudges = nudges or reminders.after_command(self.project, self.context, shell.commands(event.command))
        self._deliver(self.covering, nudges)
        if event.kind == protocol.BEFORE_TOOL:
            self.context.unread = [match.entry.id for match, _ in self.delivery.sent] if self.delivery else []

    def _failure(self) -> None:
        from kb_recall.delivery import failures

        event, covering = self.event, self.covering
        self.unhelpful = failures.unhelpful(covering, self.context)
        if protocol.FAILURE in self.host.silent_events:
            return
        if event.action == protocol.READ or not self.setting("match_failures"):
            self._deliver(covering, [])
            return
        is_second = failures.count(self.context, event.command or " ".join(event.paths), event.output) == 2
        covering.for_error(event.output)
        covers = [match for match in covering.matches if match.kind != MatchKind.MENTION]
        if is_second and covers:
            covering.matches = covers
            self._deliver(covering, ["This failed the same way twice. Read the notes above again."], repeat=True)
        elif is_second:
            path = self.project.relative(event.paths[0], event.cwd) if event.paths else ""
            command = event.command if event.action == protocol.COMMAND else ""
            self._deliver(covering, list(filter(None, [failures.suggestion(self.context, command, path)])))
        else:
            self._deliver(covering, [])

    def _deliver(self, selection: Selection, remarks: list[str], *, repeat: bool = False) -> None:
        remark = wrapped(clipped("\n".join(remarks), 500)) if remarks else ""
        if selection.matches or selection.key_files or self.event.is_trial:
            from kb_recall.delivery.triggered_notes import EVENT_CHARS, Delivery

            left_by_opening = self.host.context_cap - sum(size(text) + 1 for text in self._texts)
            room = min(EVENT_CHARS, left_by_opening) - size(remark) - 1
            self.delivery = Delivery(selection, self.context, room, repeat=repeat)
            self._texts.append(self.delivery.text)
            remark = "" if repeat and not self.delivery.sent else remark
        if sum(size(text) + 1 for text in self._texts) + size(remark) <= self.host.context_cap:
            self._texts.append(remark)

    def log(self, reply: Reply) -> None:
        home, where = self.project.home, {"project": self.project.name, "kb": self.kb, "on": self.event.kind}
        sent = [match.entry for match, _ in self.delivery.sent] if self.delivery else []
        if self.opening:
            ids = [entry.id for entry in self.opening.delivered if entry.id]
            usage.log(home, "opening", **where, ids=ids, chars=len(self.opening.text))
        if self.delivery and self.delivery.text:
            usage.log(
                home, "delivery", **where, ids=[each.id for each in sent if each.id], chars=len(self.delivery.text)
            )
        if self.guards:
            usage.log(home, "guard", **where, ids=[entry.id for entry in self.guards], chars=len(reply.deny))
        if self.unhelpful:
            usage.log(home, "failure", **where, ids=self.unhelpful)
        if self.blocked_tokens:
            usage.log(home, "block", **where, tokens=self.blocked_tokens)
        if not (reply.context or reply.deny or reply.block):
            usage.count_silence(self.project)
