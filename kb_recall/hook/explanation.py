"""For `recall explain`: the hook's own code, run on a context that is thrown away."""

from copy import copy
from typing import NamedTuple

from kb_recall.delivery.conversation import Context
from kb_recall.delivery.opening import Opening
from kb_recall.delivery.triggered_notes import Delivery
from kb_recall.hook.responder import Responder
from kb_recall.hosts import HOSTS
from kb_recall.hosts.event import Event
from kb_recall.hosts.reply import Verdict
from kb_recall.index import which_kb
from kb_recall.index.database import Index
from kb_recall.index.records import Entry
from kb_recall.index.work import Work


class Considered(NamedTuple):
    entry: Entry
    why: str
    chars: int = 0  # spent on a note that a trigger brought


class Explanation:
    def __init__(self, work: Work) -> None:
        self.work = work
        self.slug = work.slug
        self.text = ""  # what the model would get
        self.budget = 0
        self.left_out = 0
        self.delivered: list[Considered] = []
        self.dropped: list[Considered] = []
        self.spent: dict[str, int] = {}  # by the heading of each part of an opening

    def add_opening(self, opening: Opening) -> None:
        self.budget = opening.budget
        self.left_out = opening.left_out
        for heading, part in opening.parts.items():
            name = heading.lstrip("# ")
            self.spent[name] = part.size
            self.delivered += [Considered(entry, name.partition(" (")[0]) for entry in part.whole.values()]
            self.dropped += [Considered(entry, "over the budget: title only") for entry in part.titled.values()]
        self.dropped += [Considered(entry, "muted") for entry in opening.muted()]
        self.dropped += [Considered(entry, why) for entry, why in opening.held_back()]

    def add_delivery(self, delivery: Delivery) -> None:
        self.budget = delivery.budget
        self.left_out = len(delivery.hidden)
        for match, chars in delivery.sent:
            self.delivered.append(Considered(match.entry, f"{match.kind}: {match.cause}", chars))
        delivered_ids = {each.entry.id for each in self.delivered if each.entry.id}
        for match, why in delivery.dropped:
            if match.entry.id not in delivered_ids:
                self.dropped.append(Considered(match.entry, f"{why} ({match.kind}: {match.cause})"))


def explain(index: Index, event: Event, host_name: str = "claude") -> Explanation:
    """A call that a guard stops is tried a second time, to show what that brings too."""
    host = copy(HOSTS[host_name])
    host.silent_events = ()  # what it cannot take at one event, it gets at the next
    explanation = Explanation(which_kb.current_work(index))
    context = Context()
    if not event.is_start:  # as after the opening
        context.project = index.project.name
        context.slug = explanation.slug
    responder = Responder(index, explanation.slug, host, event)
    reply = responder.reply(context)
    explanation.text = reply.context
    if reply.verdict is Verdict.DENY:
        explanation.delivered += [Considered(guard, "guard: stops this once") for guard in responder.guards]
        context.lift_guards(list(context.denied))
        responder = Responder(index, explanation.slug, host, event)
        explanation.text = f"{reply.reason}\n{responder.reply(context).context}".rstrip("\n")
    if responder.opener.opening:
        explanation.add_opening(responder.opener.opening)
    if responder.delivery:
        explanation.add_delivery(responder.delivery)
    return explanation
