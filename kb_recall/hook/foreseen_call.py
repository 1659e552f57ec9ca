"""A call that our server is about to get. The tool runs here too, which gives its plan and writes nothing."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from kb_recall.delivery import calls
from kb_recall.delivery.calls import Caller
from kb_recall.errors import RefusedError
from kb_recall.hook import open_indexes
from kb_recall.hosts.event import Event
from kb_recall.hosts.payload import items, text
from kb_recall.hosts.protocol import Host
from kb_recall.index.database import Index
from kb_recall.store import ci, unattended
from kb_recall.store.home import Home
from kb_recall.store.project import Project
from kb_recall.store.registry import chosen_projects, require_project
from kb_recall.tools import arguments
from kb_recall.tools.table import TOOLS
from kb_recall.tools.tool import Proposal

if TYPE_CHECKING:  # a call that only reads never loads the code of changes
    from kb_recall.changes.confirmation import Review


class ForeseenCall:
    def __init__(self, home: Home, host: Host, event: Event) -> None:
        self.home = home
        self.tool = TOOLS[event.call.tool]
        self.arguments = arguments.as_meant(self.tool, event.call.arguments)
        self.caller = Caller(
            event.cwd,
            event.session,
            agent=event.agent,
            call=event.call.id if host.names_calls else "",
            will_ask=host.can_ask and bool(home.setting("ask_before_rewrites")),
            starts_server_elsewhere=host.starts_server_elsewhere,
            ci_variables=_ci_variables(host, event),
        )

    @cached_property
    def _placed_arguments(self) -> dict[str, object]:
        return arguments.with_project_of_files(self.home, self.caller.cwd, self.tool, self.arguments)

    @property
    def named_project(self) -> str:
        return text(self._placed_arguments, "project")

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(each for each in items(self._placed_arguments, "files") if isinstance(each, str))

    @property
    def is_confirmed(self) -> bool:
        return bool(self.arguments.get("confirm"))

    @property
    def may_write_unasked(self) -> bool:
        """A tool that previews writes nothing that needs a yes, until it is confirmed."""
        if self.tool.only_reads:
            return False
        return self.is_confirmed or not self.tool.previews

    def projects(self) -> list[Project]:
        """Those that the call will read or change."""
        if self.tool.spans_projects:
            return chosen_projects(self.home, self.caller.cwd, self.named_project)
        return [require_project(self.home, self.caller.cwd, self.named_project.strip())]

    def index(self, project: str) -> Index:
        named = require_project(self.home, self.caller.cwd, project.strip())
        return open_indexes.index_of(self.caller.view_of(named), hurried=True)

    def announce(self) -> None:
        with suppress(OSError):
            calls.announce(self.home, self.tool.name, self.arguments, self.caller)

    def review(self) -> Review | None:
        """None if the tool refuses the call."""
        from kb_recall.changes import confirmation

        try:
            given = arguments.for_running(self.tool, self._placed_arguments)
            if given is None:
                return None
            proposal = self.tool.function(self, **given)
            assert isinstance(proposal, Proposal)
            return confirmation.review_of(proposal.project_index, proposal.plan)
        except RefusedError:
            return None


def _ci_variables(host: Host, event: Event) -> dict[str, str]:
    variables = ci.variables_in(os.environ)
    if unattended.is_ci(variables) or host.is_unattended(event):
        variables.setdefault(unattended.AGENT, host.title)
    return variables
