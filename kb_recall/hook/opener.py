"""The part of a reply that gives a context its KB: the opening, or word that the work has changed."""

from functools import cached_property
from typing import TYPE_CHECKING

from kb_recall.delivery import inheritance, reasoning
from kb_recall.delivery.conversation import Context
from kb_recall.delivery.held_back import HeldBack, HostsCopy
from kb_recall.delivery.triggered_notes import record_cuts
from kb_recall.hook import offers
from kb_recall.hook.last_conversation import LastConversationHere
from kb_recall.hosts.event import Event, Origin
from kb_recall.hosts.protocol import Host
from kb_recall.index import which_kb
from kb_recall.index.database import Index
from kb_recall.index.queries.imported import SourceInKb
from kb_recall.safe_text import inert, size, wrapped
from kb_recall.store import choices
from kb_recall.store.project import PROJECT_KB

if TYPE_CHECKING:
    from kb_recall.delivery.opening import Opening
    from kb_recall.hook.loaded_files import LoadedFiles

FORK_HAS_NO_CHOICE = "A fork keeps no feature that was chosen before it; /recall:link-feature chooses one again."


class Opener:
    """`slug` may change as it opens, since it then compares every KB with the index."""

    context: Context

    def __init__(self, index: Index, slug: str, host: Host, event: Event) -> None:
        self.index = index
        self.slug = slug
        self.host = host
        self.event = event
        self.project = index.project
        self.setting = index.project.home.setting
        self.last_conversation = LastConversationHere(index, host, event)
        self.held_back = HeldBack(index, host.title, self._hosts_copy)
        self.opening: Opening | None = None
        self.texts: list[str] = []  # for the model
        self.notices: list[str] = []  # for the person
        self._has_offered = False

    def _hosts_copy(self, source: SourceInKb) -> HostsCopy:
        return self._loaded_files.copy_of(source)

    @cached_property
    def _loaded_files(self) -> "LoadedFiles":
        from kb_recall.hook.loaded_files import LoadedFiles  # only where something was imported

        return LoadedFiles(self.project, self.host, self.event)

    def on_start(self) -> None:
        origin = self.event.origin
        if origin in (Origin.EMPTIED, Origin.COMPACTING):
            self.context.reset()
            self.context.was_emptied = True
        if self.event.kind not in self.host.silent_events and origin is not Origin.COMPACTING:
            self.open()
        if origin is Origin.FORKED:  # it has its parent's history, the opening included
            self.texts = []
            self.opening = None
            self._has_offered = False
            if self.slug == PROJECT_KB and choices.has_any_been_made(self.project):
                self._tell_of_move(FORK_HAS_NO_CHOICE)

    def open(self) -> None:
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
        self.texts.append(offer)
        context.project = self.project.name
        context.slug = self.slug

    def is_due_at_tool(self) -> bool:
        """After a compaction, or when the agent has changed branch or project itself."""
        if self.event.agent:
            return False
        if self.context.slug is None:
            return self.host.opens_at_tools
        return not self._is_context_here()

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
        self.opening = Opening(
            self.index, self.slug, budget, set(context.seen), self.held_back, first=is_first, subagent=is_subagent
        )
        self.texts += [self.opening.text, recap]
        context.seen += [entry.key for entry in self.opening.delivered]
        record_cuts(context, self.opening.delivered, self.opening.text)
        context.opened_in.setdefault(self.project.name, []).append(self.slug)
        if not self.slug:
            context.opened_in[self.project.name] += map(_as_ancestor, inheritance.ancestors(self.index, self.slug))
        catch_up_with_index(context, self.index)
        self._show_status(self.opening.status_line() + unsent.remark(self.index))

    def _tell_of_move(self, move: str) -> None:
        now = f"Its KB is {self.slug}." if self.slug else "This branch has no KB."
        self.texts.append(wrapped(inert(f"{move} {now}")))
        self._show_status(inert(f"recall: {reasoning.kb_in_use(self.project.name, which_kb.current_work(self.index))}"))

    def _show_status(self, line: str) -> None:
        if self.setting("status_line") and not self.event.agent:
            self.notices.append(line)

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


def catch_up_with_index(context: Context, index: Index) -> int:
    """Returns the row past which entries were new to this context. From now on, none is."""
    epoch = index.epoch()
    last_row = index.entries.last_row()
    last_known_row = context.last_row if context.epoch == epoch else last_row
    context.epoch = epoch if index.complete else ""
    context.last_row = last_row
    return last_known_row


def _as_ancestor(slug: str) -> str:
    """Among the KBs that a context has had: one of which it has had only what is inherited."""
    return f"{slug}/inherited"
