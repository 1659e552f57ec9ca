"""Letting a conversation start where the last one on the same work stopped."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from kb_recall.history import consent, trail
from kb_recall.history.trail import Footprint, LastConversation, Stretch
from kb_recall.hosts import HOSTS
from kb_recall.hosts.event import Event
from kb_recall.hosts.protocol import Host
from kb_recall.hosts.readers import HOSTS_WITH_READERS
from kb_recall.index import which_kb
from kb_recall.index.database import Index
from kb_recall.index.records import Tier
from kb_recall.index.work import Work
from kb_recall.quantities import DAY, MINUTE, duration, seconds_since
from kb_recall.safe_text import clipped, inert, size, wrapped
from kb_recall.store import files, reflogs
from kb_recall.store.checkout import file_stamp
from kb_recall.store.home import read_small
from kb_recall.store.project import PROJECT_KB

if TYPE_CHECKING:  # only an opening reads a transcript
    from kb_recall.history.last_exchange import LastExchange

MOST_CHARS = 1000
FEWEST_CHARS = 450  # in less room, it is only pointed to
OPENING_SHARE = 0.3
LONGEST_ID = 80
HOSTS_THAT_TELL_OF_SCRIPTS = ("claude", "codex")
_SLASH_COMMAND = r"[/$][A-Za-z][\w:-]*(?:\s|$)"  # and not a path


class LastConversationHere:
    def __init__(self, index: Index, host: Host, event: Event) -> None:
        self._index = index
        self._project = index.project
        self._host = host
        self._event = event

    def _is_wanted(self) -> bool:
        home = self._project.home
        return not self._event.agent and home.setting("last_conversation") and consent.may_read_conversations(home)

    # Leaving a trail

    def record_prompt(self, slug: str) -> None:
        if not self._is_wanted():
            return
        offset = 0
        with suppress(OSError):  # at the first prompt there may be no transcript yet
            offset = os.path.getsize(self._event.transcript)
        is_request = not _is_slash_command(self._event.prompt.text.lstrip())
        self._leave(Footprint(self._place_of(slug), offset, time.time(), is_request), is_scripted=self._is_scripted())

    def _is_scripted(self) -> bool:
        if self._event.prompt.is_attended or all(HOSTS[name] is not self._host for name in HOSTS_THAT_TELL_OF_SCRIPTS):
            return False
        return not trail.footprints(self._project.home, self._event.session)

    def record_move(self, slug: str) -> None:
        """A request belongs to the branch that the agent makes for it, or goes to from the trunk."""
        if not self._is_wanted() or slug == PROJECT_KB:
            return
        place = self._place_of(slug)
        for last in trail.footprints(self._project.home, self._event.session)[-1:]:
            was_on_trunk = last.place == self._place_of(PROJECT_KB)
            if last.place != place and (was_on_trunk or self._was_branch_made_since(last.time)):
                self._leave(last._replace(place=place), is_scripted=False)

    def _was_branch_made_since(self, moment: float) -> bool:
        checkout = self._project.checkout
        birth = reflogs.of_branch(checkout, checkout.branch()).birth if checkout else None
        return birth is not None and birth.time >= int(moment)

    def _leave(self, footprint: Footprint, *, is_scripted: bool) -> None:
        own = self._own_conversation()
        if own and not self._event.is_trial:
            with suppress(OSError):
                own = own._replace(process=self._host.agent_process(os.environ), is_scripted=is_scripted)
                trail.leave(self._project, own, footprint)

    def _own_conversation(self) -> LastConversation | None:
        """None where its transcript cannot be read."""
        for name in HOSTS_WITH_READERS:
            if HOSTS[name] is self._host and self._event.session and self._event.transcript:
                return LastConversation(self._event.session, name, self._event.transcript)
        return None

    def _place_of(self, slug: str) -> str:
        if slug:
            return trail.place_of_kb(self._project, slug)
        return trail.place_of_branch(self._project, which_kb.current_work(self._index).branch)

    # Following it

    def recap(self, opening_budget: int, *, is_first: bool, was_emptied: bool) -> str:
        """For the opening. Empty if there is nothing to say."""
        if not self._is_wanted():
            return ""
        if is_first and trail.footprints(self._project.home, self._event.session):
            return ""  # after a compaction, the last conversation is this one
        work = which_kb.current_work(self._index)
        room = min(MOST_CHARS, int(opening_budget * OPENING_SHARE))
        was_cleared = was_emptied and is_first
        is_only_pointed_to = work.slug == PROJECT_KB or was_cleared or room < FEWEST_CHARS
        try:
            text = self._recap_of(work, room, is_only_pointed_to=is_only_pointed_to)
        except OSError:
            return ""  # a transcript that has been deleted is forgotten
        return text if size(text) <= room else ""

    def _recap_of(self, work: Work, room: int, *, is_only_pointed_to: bool) -> str:
        for last, stretch in self._candidates(work):
            if last.id == self._event.session:
                return ""
            if not os.path.exists(last.transcript):
                continue
            from kb_recall.history.last_exchange import last_exchange

            if exchange := last_exchange(self._project, last, stretch):
                if self._has_handoff_since(work, exchange.request.time):
                    return ""
                return self._worded(last, exchange, room, is_only_pointed_to=is_only_pointed_to)
        return ""

    def _candidates(self, work: Work) -> Iterator[tuple[LastConversation, Stretch]]:
        """The best first. A feature's KB may have been created after the last prompt on its branch."""
        places = [self._place_of(work.slug)]
        if work.slug and work.branch:
            places.append(trail.place_of_branch(self._project, work.branch))
        for place in places:
            yield from sorted(self._followed_by_hooks(work, place), key=_precedence, reverse=True)
        for conversation in self._unseen_by_hooks():
            yield conversation, Stretch()

    def _followed_by_hooks(self, work: Work, place: str) -> Iterator[tuple[LastConversation, Stretch]]:
        conversations = trail.latest_at(self._project, place)
        if not conversations or self._was_for_earlier_work(work, place):
            return
        for conversation in conversations:
            if stretch := trail.last_stretch(trail.footprints(self._project.home, conversation.id), place):
                yield conversation, stretch

    def _was_for_earlier_work(self, work: Work, place: str) -> bool:
        """Whether the branch's name has since served another feature."""
        if not work.branch or place != trail.place_of_branch(self._project, work.branch):
            return False
        spoke_at = os.path.getmtime(trail.place_path(self._project, place))
        others = [feature for feature in self._index.features.with_branch(work.branch) if feature.slug != work.slug]
        return any(_is_after(feature.activity, spoke_at) for feature in others)

    def _unseen_by_hooks(self) -> list[LastConversation]:
        """The answer is kept until the folder changes. From its first prompt on, a place no longer needs it."""
        own = self._own_conversation()
        branch = self._project.branch()
        if not (own and self._host.has_folder_for_each_project):
            return []
        place = f"{trail.place_of_branch(self._project, branch)}-unseen"
        stamp_path = trail.place_path(self._project, f"{place}-stamp")
        stamp = file_stamp(os.path.dirname(own.transcript))
        if stamp != read_small(stamp_path):
            from kb_recall.history.last_exchange import unseen_by_hooks

            found = unseen_by_hooks(self._project, own, branch)
            trail.name_latest(self._project, place, [found] if found else [])
            files.write_bytes(stamp_path, stamp.encode(), durable=False)
        named = trail.latest_at(self._project, place)
        return [each for each in named if not trail.footprints(self._project.home, each.id)]

    def _has_handoff_since(self, work: Work, moment: float) -> bool:
        handoffs = self._index.notes.newest_in_tier(work.slug, Tier.HANDOFF, most=1)
        return any(_is_after(handoff.time, moment) for handoff in handoffs)

    def _worded(self, last: LastConversation, exchange: LastExchange, room: int, *, is_only_pointed_to: bool) -> str:
        host = HOSTS[last.host]
        seconds = time.time() - exchange.time
        age = duration(seconds) if seconds >= MINUTE else "a moment"
        call = f"search_history(show={json.dumps(clipped(inert(last.id), LONGEST_ID) + ':end')})"
        is_running = not is_only_pointed_to and host.is_running(last.id, last.process, os.environ)
        if is_running:
            return wrapped(f"Another conversation is open here, in {host.title}; it spoke {age} ago: {call}")
        if is_only_pointed_to or host is not self._host:
            return wrapped(f"The last conversation here was {age} ago, in {host.title}. If it matters: {call}")
        from kb_recall.history import recap  # masking secrets is slow to load

        heading = f"## Where the last conversation stopped, {age} ago\nOld talk, and not today's request. More: {call}"
        return recap.in_full(self._project, heading, exchange, room, last.transcript)


def may_change_branch(command: str) -> bool:
    return "switch" in command or "checkout" in command


def _precedence(candidate: tuple[LastConversation, Stretch]) -> float:
    """A scripted call, as for a commit's message, does not displace what a person did in the day before it."""
    conversation, stretch = candidate
    if conversation.is_scripted:
        return stretch.asked_at - DAY
    return stretch.asked_at


def _is_slash_command(text: str) -> bool:
    """The first test spares most prompts the compiling of the pattern."""
    return text.startswith(("/", "$")) and bool(re.match(_SLASH_COMMAND, text))


def _is_after(iso_time: str, moment: float) -> bool:
    age = seconds_since(iso_time)
    return age is not None and time.time() - age > moment
