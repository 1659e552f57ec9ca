"""Before one of our own MCP tools runs: telling the server who is calling, and getting the person's yes."""

from __future__ import annotations

from kb_recall.delivery.conversation import Conversation
from kb_recall.errors import RefusedError
from kb_recall.hook.foreseen_call import ForeseenCall
from kb_recall.hook.outlet import Outlet
from kb_recall.hook.projects import projects_below
from kb_recall.hosts.event import Event
from kb_recall.hosts.protocol import Host
from kb_recall.hosts.reply import SILENCE, Reply, Verdict
from kb_recall.index.database import Index
from kb_recall.safe_text import clipped, inert
from kb_recall.store import unattended
from kb_recall.store.home import Home
from kb_recall.store.project import Project
from kb_recall.store.registry import find_project
from kb_recall.tools.table import TOOLS

MAX_QUESTION_CHARS = 9000
END_YOUR_TURN = "recall: not written. Show the user this diff and end your turn. Confirm it once they have said yes."
NOBODY_TO_ASK = "\nWith nobody here to agree, nothing is written."
PLAIN_NOTES_PASS = " A plain note, with no guard or always, needs no yes."


def answer(home: Home, host: Host, event: Event, outlet: Outlet) -> None:
    if event.call.tool not in TOOLS:
        return
    call = ForeseenCall(home, host, event)
    if call.caller.will_ask:
        _Dialog(call, host, event, outlet).prepare()
    elif denial := _denial_if_confirmed_unasked(call, event):
        outlet.prepare(host.printed(event, Reply(Verdict.DENY, denial)))
    else:
        call.announce()


class _Dialog:
    """A question is staged, and sent at the end. Each stands until a better one is known, so a hook that fails or
    runs late still asks.
    """

    def __init__(self, call: ForeseenCall, host: Host, event: Event, outlet: Outlet) -> None:
        self.call = call
        self.host = host
        self.event = event
        self.outlet = outlet
        self.about_reach = ""

    def prepare(self) -> None:
        self._stage_by_flags()
        self.call.announce()
        try:
            self.about_reach = _question_about_reach(self.call, self.event)
        except RefusedError:
            self._stage_no_question()  # the server refuses an unknown project too
            return
        if self.call.may_write_unasked:
            self._stage_by_effects()
        else:
            self._stage_no_question()

    def _stage_by_effects(self) -> None:
        index = self.call.index(self.call.named_project)
        self._stage_by_stakes(index)  # in case the refresh runs late
        index.refresh()
        self._stage_by_stakes(index)  # it may have found a new guard, and planning may run late too
        review = self.call.review()
        if review and review.needs_yes:
            question = f"recall: change the KB of {index.project.name} like this? {review.reasons()}"
            self._stage(question, review.details())
        elif not index.complete:
            self._stage_blind_question()  # the server, which waits for the whole index, may come to another plan
        elif review is None:
            self._stage_by_flags()
        else:
            self._stage_no_question()

    def _stage_by_stakes(self, index: Index) -> None:
        """Until its plan is known, any change might disarm a guard."""
        if not index.complete or index.notes.has_any_imposed():
            self._stage_blind_question()
        else:
            self._stage_by_flags()

    def _stage_by_flags(self) -> None:
        if any(self.call.arguments.get(flag) for flag in ("confirm", "guard", "always")):
            self._stage_blind_question()
        else:
            self._stage_no_question()

    def _stage_blind_question(self) -> None:
        self._stage(f"recall could not work out what this {self.call.tool.name} call would change. Allow it?")

    def _stage_no_question(self) -> None:
        """None about the change, that is. Reaching another project is still asked about."""
        self._stage()

    def _stage(self, *paragraphs: str) -> None:
        """With nothing to ask, and no other project reached, the reply is silence."""
        question = inert("\n".join([self.about_reach, *paragraphs]).strip())
        question = clipped(question, MAX_QUESTION_CHARS, "\n… and more, too long to show here.")
        if question and unattended.is_unattended(self.call.caller.ci_variables or {}):
            question += NOBODY_TO_ASK
            if not self.about_reach:
                question += PLAIN_NOTES_PASS
        reply = Reply(Verdict.ASK, question) if question else SILENCE
        self.outlet.prepare(self.host.printed(self.event, reply))


def _question_about_reach(call: ForeseenCall, event: Event) -> str:
    """Empty if the call stays in the caller's own project."""
    own = find_project(call.home, call.caller.cwd)
    at_hand = [own] if own else _projects_of_files_below(call, event)
    names_at_hand = {project.name for project in at_hand}
    others = [project.name for project in call.projects() if project.name not in names_at_hand]
    if call.named_project.strip() == "all":
        others = ["every project"]
    if not others:
        return ""
    if not own:
        return f"recall: {call.tool.name} reaches into {', '.join(others)}, from outside any project."
    return f"recall: {call.tool.name} reaches outside this project, into {', '.join(others)}."


def _projects_of_files_below(call: ForeseenCall, event: Event) -> list[Project]:
    """An agent that was started above a project gets the notes on its files, and so may save one."""
    if call.tool.name != "save_memory":
        return []
    as_if_read = event._replace(call=event.call._replace(paths=call.files))
    return projects_below(call.home, as_if_read, None)


def _denial_if_confirmed_unasked(call: ForeseenCall, event: Event) -> str:
    """Where the host has no dialog, the yes comes in the chat: the turn that proposes a rewrite cannot confirm it."""
    if not (call.tool.previews and event.turn and call.home.setting("ask_before_rewrites")):
        return ""
    review = call.review()
    if review is None or not review.needs_yes:
        return ""
    conversation = Conversation(call.home, event.session, event.agent)
    with conversation as context:
        if context is None:
            return ""
        proposed_in = context.proposed_in.setdefault(review.token(), event.turn)
        conversation.save()
    if call.is_confirmed and proposed_in == event.turn:
        return clipped(f"{END_YOUR_TURN} {review.reasons()}\n{review.details()}", MAX_QUESTION_CHARS)
    return ""
