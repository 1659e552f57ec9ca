"""What a finished command printed, and whether that tells of a failure."""

from kb_recall.hosts.event import Action, Event, EventKind
from kb_recall.hosts.payload import text


def joined_streams(result: object) -> str:
    streams = [text(result, name) for name in ("output", "stdout", "stderr")]
    return "\n".join(stream for stream in streams if stream)


def with_hidden_failure(event: Event) -> Event:
    """A host knows only the status of a line's last command, which is often `tail`."""
    call = event.call
    if event.kind is not EventKind.AFTER_TOOL or call.action is not Action.COMMAND or not call.output:
        return event
    from kb_recall.shell import hidden_failure  # no other event needs it

    if hidden_failure.is_shown(call.command, call.output, event.call_folder):
        return event._replace(kind=EventKind.FAILURE)
    return event
