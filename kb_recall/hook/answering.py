"""Answering an event, in this order: work out the reply, print it, record it as sent, and only then do upkeep."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from kb_recall.delivery.conversation import Context, Conversation
from kb_recall.errors import RefusedError
from kb_recall.hook import from_above, open_indexes, upkeep
from kb_recall.hook.history_notice import HistoryNotice
from kb_recall.hook.news import News
from kb_recall.hook.outlet import Outlet
from kb_recall.hook.responder import Responder
from kb_recall.hosts.event import Event, EventKind
from kb_recall.hosts.protocol import Host
from kb_recall.hosts.reply import SILENCE, Reply, Verdict
from kb_recall.index import which_kb
from kb_recall.safe_text import inert
from kb_recall.store import branch_commands, marks, scratch, usage
from kb_recall.store.project import Project
from kb_recall.store.registry import doubt_about

ONLY_OPENINGS = "recall: nothing can be written, so guards and triggered notes are off. Run `recall doctor`."


def answer_in(project: Project, host: Host, event: Event, outlet: Outlet, below: list[Project]) -> None:
    """`project` is the agent's own. `below` are the others that the event reaches, if it was started above them."""
    upkeep.wait_for_arrivals(project, event, outlet.closes_at)
    responder = _responder(project, host, event)
    if event.is_trial:
        outlet.prepare(host.printed(event, responder.reply(Context())))
        return
    if not event.agent:
        scratch.note_whereabouts(project)
    if event.kind is EventKind.BEFORE_TOOL:
        branch_commands.note_start(project, event.call.command)
    elif event.kind in (EventKind.AFTER_TOOL, EventKind.FAILURE):
        branch_commands.note_end(project, event.call.command)
    others = _readable(below, host, event)
    _send(responder, outlet, others)
    _finish_visits(others)
    upkeep.finish_index(responder.index)
    if event.kind is EventKind.PROMPT and not host.names_calls:
        from kb_recall.delivery import calls

        calls.withdraw(project.home, event.session)
    if event.kind is EventKind.START or (event.kind is EventKind.PROMPT and responder.opener.opening):
        upkeep.after_start(responder.index)


def answer_above(below: list[Project], host: Host, event: Event, outlet: Outlet) -> None:
    """For an agent that stands in no project, but above those that the event reaches."""
    responders = _readable(below, host, event)
    conversation = Conversation(below[0].home, event.session, event.agent)
    with conversation as context:
        if context is None:
            return
        reply = from_above.with_notes(SILENCE, responders, context)
        if not conversation.draft():
            return
        outlet.prepare(host.printed(event, reply), conversation.keep)
        outlet.send()
    _finish_visits(responders)


def guard_visited(project: Project, host: Host, event: Event, outlet: Outlet) -> None:
    """A project's guards hold for any call that reaches into it."""
    for responder in _readable([project], host, event):
        if responder.matching_guards:
            _send(responder, outlet, only_guards=True)
        upkeep.finish_index(responder.index)


def _readable(visited: list[Project], host: Host, event: Event) -> list[Responder]:
    """A KB that cannot be read must not silence the others."""
    responders = []
    for project in visited:
        with suppress(RefusedError):
            responders.append(_responder(project, host, event))
    return responders


def _finish_visits(responders: list[Responder]) -> None:
    for responder in responders:
        if responder.delivery:
            responder.log(Reply(context=responder.delivery.text))
        upkeep.finish_index(responder.index)


def tell_of_displacement(registered: Project, host: Host, event: Event, outlet: Outlet) -> None:
    """The code at a registered path may be another project's, so it gets no notes. The person is told why, once."""
    doubt = doubt_about(registered)
    if doubt not in marks.read(registered, "doubts"):
        notice = Reply(notice=inert(f"recall: no notes here. {doubt}"))
        outlet.prepare(host.printed(event, notice), lambda: marks.add(registered, "doubts", doubt))


def _responder(project: Project, host: Host, event: Event) -> Responder:
    project.session = event.session
    project.agent = event.agent
    index = open_indexes.index_of(project, hurried=True)
    if event.is_start:
        index.refresh()
        slug = which_kb.current_kb(index)
    else:
        slug = index.refresh_for_branch()
    return Responder(index, slug, host, event)


def _send(responder: Responder, outlet: Outlet, below: Sequence[Responder] = (), *, only_guards: bool = False) -> None:
    event = responder.event
    if responder.matching_guards:  # many parallel calls can keep this one from its turn until the deadline
        denial = responder.denial(responder.matching_guards)
        outlet.prepare(responder.host.printed(event, Reply(Verdict.DENY, denial.text)))
    conversation = Conversation(responder.project.home, event.session, event.agent)
    with conversation as kept_context:
        context = kept_context or Context()
        reply = responder.guard(context)
        if reply.verdict is not Verdict.DENY:
            outlet.discard()
            if only_guards:
                conversation.save()
                return
            reply = from_above.with_notes(responder.reply(context), below, context)
        if not _print_and_record(responder, reply, outlet, conversation):
            return
    responder.log(reply)


def _print_and_record(responder: Responder, reply: Reply, outlet: Outlet, conversation: Conversation) -> bool:
    """Returns whether the reply went out."""
    can_be_recorded = conversation.draft()
    if can_be_recorded:
        _print_with_news(responder, reply, outlet, conversation.keep, responder.opener.record_offer)
        return True
    fault = f"a hook could not write {conversation.path}, so only openings are delivered"
    usage.log_fault(responder.project.home, fault)
    if not responder.event.is_start:
        outlet.discard()  # with no record of what was sent, a note or a guard would come at every event
        return False
    _print_with_news(responder, _with_notices(reply, [ONLY_OPENINGS]), outlet, responder.opener.record_offer)
    return True


def _print_with_news(responder: Responder, reply: Reply, outlet: Outlet, *records: Callable[[], object]) -> None:
    """If looking for news fails or runs late, the reply goes out without."""
    host = responder.host
    event = responder.event
    outlet.prepare(host.printed(event, reply), *records)
    is_time_for_news = event.kind in (EventKind.START, EventKind.PROMPT) and reply.verdict is not Verdict.BLOCK
    try:
        if is_time_for_news and host.shows_notices:
            news = News(responder.index, at_start=event.kind is EventKind.START)
            history = HistoryNotice(responder.project.home, event)
            reply = _with_notices(reply, [*news.lines, *history.lines])
            outlet.prepare(host.printed(event, reply), *records, news.record_as_told, history.record_as_told)
    finally:
        outlet.send()


def _with_notices(reply: Reply, lines: list[str]) -> Reply:
    return reply._replace(notice="\n".join([*reply.notice.splitlines(), *lines]))
