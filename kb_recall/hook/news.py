"""For the user, once: what background jobs left, features that were merged, new guards, and a team to join."""

import os
from contextlib import suppress

from kb_recall.hook import invitation
from kb_recall.hook.upkeep import GIT_SECONDS, Chore
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.safe_text import clipped, inert
from kb_recall.store import background, marks
from kb_recall.store.checkout import Checkout, file_stamp
from kb_recall.store.project import PRIVATE_KBS, Project

MOST_GUARDS_NAMED = 3


class News:
    def __init__(self, index: Index, *, at_start: bool) -> None:
        self._project = index.project
        if at_start:
            with suppress(OSError):
                _look_for_merged(index)
        self._left = sorted(marks.read(self._project, "news"))
        self._guards = _new_guards(index)
        self._invites = at_start and _has_a_team_to_join(self._project)
        lines = list(self._left)
        if self._invites:
            lines.append(invitation.NOTICE)
        for guard in self._guards[:MOST_GUARDS_NAMED]:
            lines.append(f"recall: new guard from {guard.writers}: [id:{guard.id}] {clipped(guard.title, 100)}")
        if len(self._guards) > MOST_GUARDS_NAMED:
            lines.append(f"recall: and {len(self._guards) - MOST_GUARDS_NAMED} more new guards.")
        self.lines = [inert(line) for line in lines]

    def record_as_told(self) -> None:
        with suppress(OSError):
            if self._guards:
                marks.append(self._project.state("guards"), "".join(f"{guard.id}\n" for guard in self._guards))
            if self._invites and self._project.checkout:
                invitation.record_if_seen(self._project.home, self._project.checkout)
            for line in self._left:
                marks.remove(self._project, "news", line)


def _has_a_team_to_join(project: Project) -> bool:
    """As a project has that was set up before a teammate shared theirs."""
    if not project.checkout or project.is_shared:
        return False
    return invitation.is_due(project.home, project.checkout)


def _look_for_merged(index: Index) -> None:
    """Git is asked only when a trunk branch has moved. What it finds waits with the news until it has been told."""
    project = index.project
    if not (project.checkout and project.home.setting("offers") and index.complete and index.on_disk):
        return
    chore = Chore(project, "trunks", _state_of_trunks(project, project.checkout))
    if not (index.features.is_any_under_way() and chore.is_due()):
        return
    from kb_recall.sharing import branches  # slow to import, and rarely needed

    is_complete = branches.announce_merged(index, seconds=GIT_SECONDS)
    if not is_complete:
        background.start(project, "merged")
    chore.record_as_done()


def _state_of_trunks(project: Project, checkout: Checkout) -> str:
    trunks = [*project.home.setting("trunk_branches"), project.remote_default()]
    refs = [f"refs/{place}/{trunk}" for place in ("heads", "remotes/origin") for trunk in trunks if trunk]
    refs.append("reftable/tables.list")
    return "/".join(file_stamp(os.path.join(checkout.common_dir, ref)) for ref in refs)


def _new_guards(index: Index) -> list[Note]:
    ids_by_row = index.notes.guard_rows()
    if not (ids_by_row and index.project.home.setting("guards")):
        return []
    known = marks.read(index.project, "guards")
    new = index.notes.at(row for row, guard_id in ids_by_row.items() if guard_id not in known)
    return [guard for guard in new if guard.slug not in PRIVATE_KBS]
