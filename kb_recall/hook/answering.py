"""Answering an event, in this order: work out the reply, print it, record it as sent, and only then do upkeep."""

from __future__ import annotations

from kb_recall.delivery.conversation import Context, Conversation
from kb_recall.errors import RefusedError
from kb_recall.hook import open_indexes
from kb_recall.hook.outlet import Outlet
from kb_recall.hook.responder import STARTS, Responder
from kb_recall.hosts.protocol import PROMPT, START, Event, Host, Reply
from kb_recall.index import which_kb
from kb_recall.index.database import Index
from kb_recall.safe_text import inert
from kb_recall.store import marks, usage
from kb_recall.store.project import Project, doubt_about

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def answer(project: Project | None, visited: list[Project], host: Host, event: Event, outlet: Outlet) -> None:
    """`project` is the agent's own, and `visited` are the others that its tool call reaches into."""
    for other in visited:
        _guard_visited(other, host, event, outlet)
        if outlet.has_printed:
            return
    if project:
        _answer_in(project, host, event, outlet)


def tell_of_displacement(registered: Project, host: Host, event: Event, outlet: Outlet) -> None:
    """The code at a registered path may be another project's, so it gets no notes. The person is told why, once."""
    doubt = doubt_about(registered)
    if doubt not in marks.read(registered, "doubts"):
        notice = Reply(notice=inert(f"recall: no notes here. {doubt}"))
        outlet.prepare(host.printed(event, notice), lambda: marks.add(registered, "doubts", doubt))


def _guard_visited(project: Project, host: Host, event: Event, outlet: Outlet) -> None:
    """A project that the agent only reaches into tells it nothing but its guards."""
    try:
        responder = _responder(project, host, event)
    except RefusedError:
        return  # a KB that cannot be read must not silence the agent's own
    if responder.matching_guards:
        _send(responder, outlet, only_guards=True)
    _finish_index(responder.index)


def _answer_in(project: Project, host: Host, event: Event, outlet: Outlet) -> None:
    responder = _responder(project, host, event)
    if event.is_trial:
        outlet.prepare(host.printed(event, responder.reply(Context())))
        return
    _send(responder, outlet)
    _finish_index(responder.index)
    if event.kind == PROMPT and not host.names_calls:
        from kb_recall.delivery import calls

        calls.withdraw(project.home, event.session)
    if event.kind == START or (event.kind == PROMPT and responder.opening):
        from kb_recall.hook import upkeep

        upkeep.after_start(responder.index)


def _finish_index(index: Index) -> None:
    if not index.complete:
        from kb_recall.hook import upkeep

        upkeep.finish_index(index)


def _responder(project: Project, host: Host, event: Event) -> Responder:
    index = open_indexes.index_of(project, hurried=True)
    if event.kind not in STARTS:
        return Responder(index, which_kb.refreshed_kb(index), host, event)
    index.refresh()
    return Responder(index, which_kb.current_kb(index), host, event)


def _send(responder: Responder, outlet: Outlet, *, only_guards: bool = False) -> None:
    home = responder.project.home
    event = responder.event
    if responder.matching_guards:  # many parallel calls can keep this one from its turn until the deadline
        denial = responder.denial(responder.matching_guards)
        outlet.prepare(responder.host.printed(event, Reply(deny=denial.text)))
    conversation = Conversation(home, event.session, event.agent)
    with conversation as kept_context:
        context = kept_context or Context()
        reply = responder.guard(context)
        if not reply.deny:
            outlet.prepare("")
            if only_guards:
                conversation.save()
                return
            reply = responder.reply(context)
        if conversation.draft():
            _print_with_news(responder, reply, outlet, conversation.keep, responder.record_offer)
        else:
            usage.log_fault(home, f"a hook could not write {conversation.path}, so only openings are delivered")
            if event.kind not in STARTS:
                outlet.prepare("")  # with no record of what was sent, a note or a guard would come at every event
                return
            _print_with_news(responder, reply, outlet, responder.record_offer)
    responder.log(reply)


def _print_with_news(responder: Responder, reply: Reply, outlet: Outlet, *records: Callable[[], object]) -> None:
    """If looking for news fails or runs late, the reply goes out without."""
    host = responder.host
    event = responder.event
    outlet.prepare(host.printed(event, reply), *records)
    try:
        if event.kind in (START, PROMPT) and host.shows_notices and not reply.block:
            from kb_recall.hook import upkeep

            news = upkeep.News(responder.index, at_start=event.kind == START)
            reply.notice = "\n".join([*reply.notice.splitlines(), *news.lines])
            outlet.prepare(host.printed(event, reply), *records, news.record_as_told)
    finally:
        outlet.send()
