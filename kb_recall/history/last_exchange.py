"""The last request in a stretch of a transcript, and what was replied. The cost does not depend on its size."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from kb_recall.history import stays, trail
from kb_recall.history.trail import LastConversation, Stretch
from kb_recall.hosts.payload import parse_object
from kb_recall.hosts.readers import reader_of
from kb_recall.hosts.readers.turns import Turn, TurnKind
from kb_recall.hosts.transcript import lines_backwards
from kb_recall.store.project import Project

WINDOW_BYTES = 1_500_000  # is read before a stretch's end and, after a longer turn, as much around its request
WRITING_SECONDS = 60  # from a hook to the line of its prompt
NEWEST_TRANSCRIPTS = 10
SHORT_REQUEST_CHARS = 30  # such as "yes, go on", which says nothing without what came before
MOST_EARLIER_TURNS = 30
MOST_REQUESTS_ELSEWHERE = 10  # after more, the conversation has moved on from this work
COMMAND_SIGNS = ("/", "$")


class LastExchange(NamedTuple):
    request: Turn
    replies: list[Turn]  # newest first
    earlier: list[Turn]  # what led up to the request, newest first

    @property
    def time(self) -> float:
        return max(turn.time for turn in [self.request, *self.replies])


def last_exchange(project: Project, conversation: LastConversation, stretch: Stretch) -> LastExchange | None:
    """Raises OSError."""
    end = os.path.getsize(conversation.transcript)
    if stretch.end is not None:
        end = min(end, stretch.end)
    window_start = max(stretch.start, end - WINDOW_BYTES)
    replies: list[Turn] = []
    said = _said_backwards(conversation, window_start, end)
    requests_elsewhere = 0
    for turn in said:
        if _is_request(turn):
            if _was_made_here(project, turn, stretch):
                return LastExchange(turn, replies, _lead_up(project, turn, said, stretch))
            requests_elsewhere += 1
            if requests_elsewhere > MOST_REQUESTS_ELSEWHERE:
                return None
        if turn.kind is TurnKind.REPLY:
            replies.append(turn)
        else:
            replies = []  # they answered a slash command, or a request about something else
    if window_start == stretch.start:
        return None
    replies = [reply for reply in replies if not _names_another_folder(project, reply)]
    around_request = _said_backwards(conversation, stretch.last_request, min(stretch.last_request + WINDOW_BYTES, end))
    for request in filter(_is_request, around_request):
        if _was_made_here(project, request, stretch):
            return LastExchange(request, replies, _lead_up(project, request, around_request, stretch))
        replies = []
    return None


def is_short(request: Turn) -> bool:
    return len(request.text) <= SHORT_REQUEST_CHARS


def _lead_up(project: Project, request: Turn, before: Iterator[Turn], stretch: Stretch) -> list[Turn]:
    """Back to the reply before the last request that is not short."""
    earlier: list[Turn] = []
    for turn in islice(before, MOST_EARLIER_TURNS):
        is_prompt = turn.kind is TurnKind.PROMPT
        if not _was_made_here(project, turn, stretch):
            break
        if is_prompt and not _is_request(turn):
            return []  # the replies were to a slash command
        earlier.append(turn)
        if not is_short(request):
            break
        if is_prompt:
            request = turn
    return earlier


def _is_request(turn: Turn) -> bool:
    """A plan that the person has approved is one too, though they did not type it."""
    return turn.kind is TurnKind.PROMPT and (turn.is_typed or not turn.text.startswith(COMMAND_SIGNS))


def _was_made_here(project: Project, request: Turn, stretch: Stretch) -> bool:
    """The conversation may have been resumed in a folder that is no project's, where hooks leave no trail."""
    if request.scene.cwd:
        return not _names_another_folder(project, request)
    return request.time < stretch.asked_at + WRITING_SECONDS


def _names_another_folder(project: Project, turn: Turn) -> bool:
    return bool(turn.scene.cwd) and not project.relative("any file", turn.scene.cwd)


def _said_backwards(conversation: LastConversation, start: int, end: int) -> Iterator[Turn]:
    """Prompts and replies, without a subagent's."""
    reader_type = reader_of(conversation.host)
    for line in lines_backwards(conversation.transcript, start, end):
        reader = reader_type(conversation.transcript)  # a reader remembers, and what it would remember came later
        if not reader.is_worth_parsing(line):
            continue
        turns = reader.turns_in(parse_object(line.decode(errors="replace")))
        if reader.scene.is_in_our_command and not turns:  # one with no arguments has no turn of its own
            yield reader.turn(TurnKind.PROMPT, "", COMMAND_SIGNS[0])
        for turn in reversed(turns):
            if turn.kind in (TurnKind.PROMPT, TurnKind.REPLY) and not turn.scene.agent:
                yield turn


def unseen_by_hooks(project: Project, own: LastConversation, branch: str) -> LastConversation | None:
    """The latest on this branch among the newest transcripts beside `own`, such as one from before recall was set up.

    Only for a host that has a folder for each project, and names the branch on every line. Raises OSError.
    """
    stay = stays.last_at(stays.look_at(project.home, [project.root]), project.root)
    arrival = stay.since if stay else 0  # older ones may be another project's
    with os.scandir(os.path.dirname(own.transcript)) as entries:
        statuses = {each.path: each.stat() for each in entries if each.name.endswith(".jsonl")}
    times = {path: status.st_mtime for path, status in statuses.items() if stays.changed_at(status) >= arrival}
    times.pop(own.transcript, None)
    for path in sorted(times, key=lambda path: -times[path])[:NEWEST_TRANSCRIPTS]:
        candidate = LastConversation("", own.host, path)
        exchange = last_exchange(project, candidate, Stretch())
        if exchange is None:
            continue
        scene = exchange.request.scene
        if scene.branch == branch and not trail.footprints(project.home, scene.conversation):
            return candidate._replace(id=scene.conversation)
    return None
