"""An agent that was started in a folder above several projects gets the notes of each file that it comes to."""

from collections.abc import Sequence

from kb_recall.delivery.conversation import Context
from kb_recall.delivery.triggered_notes import EVENT_CHARS, Delivery
from kb_recall.hook.responder import Responder
from kb_recall.hosts.event import Action, EventKind
from kb_recall.hosts.reply import Reply
from kb_recall.safe_text import size


def with_notes(reply: Reply, responders: Sequence[Responder], context: Context) -> Reply:
    """`responders` are those of the projects that the event reaches. All of them share one event's budget."""
    if reply.verdict:
        return reply
    texts = [reply.context]
    for responder in responders:
        if responder.event.kind in responder.host.silent_events:
            continue
        _match_the_rest(responder)
        room = EVENT_CHARS - sum(size(text) + 1 for text in texts if text)
        responder.delivery = Delivery(
            responder.covering, context, room, responder.find_focus, label=responder.project.name
        )
        texts.append(responder.delivery.text)
    return reply._replace(context="\n".join(text for text in texts if text))


def _match_the_rest(responder: Responder) -> None:
    """A responder has matched the tool call already."""
    event = responder.event
    is_failed_action = event.kind is EventKind.FAILURE and event.call.action is not Action.READ
    if event.kind is EventKind.PROMPT:
        responder.covering.for_files_named_in(event.prompt.text, event.cwd)
    elif is_failed_action and responder.setting("match_failures"):
        responder.covering.for_error(event.call.output, event.call.command, event.call_folder)
