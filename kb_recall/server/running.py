"""Running one tool call: a read is answered, and a change is previewed or applied."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

import apsw

from kb_recall.changes import applying, confirmation
from kb_recall.changes.confirmation import Review
from kb_recall.delivery import reminders
from kb_recall.delivery.conversation import Conversation
from kb_recall.errors import RefusedError
from kb_recall.hook import open_indexes
from kb_recall.safe_text import clipped
from kb_recall.server.call import Call
from kb_recall.sharing import waiting
from kb_recall.store import arrivals, background, files
from kb_recall.store.registry import chosen_projects
from kb_recall.tools.arguments import with_project_of_files
from kb_recall.tools.tool import Answer, Proposal, Tool

REPLY_SECONDS = 0.02  # by when a reply has left


def run(tool: Tool, call: Call, arguments: Mapping[str, object]) -> str:
    arguments = with_project_of_files(call.home, call.caller.cwd, tool, arguments)
    _wait_for_arrivals(call, str(arguments.get("project") or ""))
    if tool.only_reads:
        answer = tool.function(call, **arguments)
        assert isinstance(answer, Answer)
        _record_as_seen(call, answer.shown)
        return answer.text
    with files.locked(call.home.lock_path):
        proposal = tool.function(call, **arguments)
        assert isinstance(proposal, Proposal)
        if tool.previews and (preview := _preview(call, proposal, is_confirmed=bool(arguments.get("confirm")))):
            return preview
        applying.apply(proposal.project_index, proposal.plan)
        reply = proposal.receipt()
    if proposal.saved_key:
        _record_as_seen(call, [proposal.saved_key], is_save=True)
    return reply


def _wait_for_arrivals(call: Call, named_projects: str) -> None:
    with suppress(RefusedError):  # the tool itself says what is wrong with the name
        for project in chosen_projects(call.home, call.caller.cwd, named_projects):
            arrivals.wait_for(call.caller.view_of(project))


async def once_sent(reply: str) -> str:
    """The reply to the call that has just run, once an unattended write is on the remote. Other calls go on."""
    asyncio.get_running_loop().call_later(REPLY_SECONDS, open_indexes.start_watching)
    projects = background.take_unsent()
    if projects and (failure := await asyncio.to_thread(waiting.send, projects)):
        return f"{reply}\n{failure}"
    return reply


def _preview(call: Call, proposal: Proposal, *, is_confirmed: bool) -> str:
    """Empty if the plan may be written: it needs no yes, or this call confirms a preview of that very change."""
    project = proposal.project_index.project
    review = confirmation.review_of(proposal.project_index, proposal.plan)
    if not review.needs_yes:
        return ""
    if is_confirmed and confirmation.take_preview(project, review):
        return ""
    confirmation.record_preview(project, review)
    return _worded_preview(call, review, is_confirmed=is_confirmed)


def _worded_preview(call: Call, review: Review, *, is_confirmed: bool) -> str:
    if is_confirmed:
        state = "Nothing was written: this change was not previewed, or the text has changed."
    else:
        state = "Not written yet."
    if call.caller.will_ask or not call.home.setting("ask_before_rewrites"):
        step = "To write it, call again with confirm=true; any asking is done for you, so do not ask in the chat."
    else:
        step = "Show the user this diff, and on their yes call again with confirm=true."
    text = f"{state} {review.reasons()} {step}\n{review.details()}"
    return clipped(text, call.result_chars, "\n[the rest of the diff is cut]")


def _record_as_seen(call: Call, keys: Sequence[str], *, is_save: bool = False) -> None:
    """What the model has just written or loaded is not delivered to it again."""
    if not (keys and call.caller.session):
        return
    conversation = Conversation(call.home, call.caller.session, call.caller.agent)
    with suppress(apsw.BusyError), conversation as context:  # the call has succeeded all the same
        if context is None:
            return
        context.seen = list(dict.fromkeys([*context.seen, *keys]))
        context.cut = {key: marks for key, marks in context.cut.items() if key not in keys}
        if is_save:
            reminders.note_save(context)
        conversation.save()
